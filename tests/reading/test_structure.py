"""Long tables in any language, marks that are not ratings, and blinding codes."""

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.files.questions import Question

RNG = np.random.default_rng(1)
BREADS = ["Plain", "Rye", "Seeded", "Spelt"]
LONG = pd.MultiIndex.from_product([range(1, 31), BREADS], names=["assessor", "product"]).to_frame(index=False)
LONG["rating"] = RNG.binomial(8, 0.6, len(LONG)) + 1.0


def rows(table, columns=("assessor", "product", "rating")):
    return sorted(
        table[list(columns)].astype({"rating": float}).astype(str).itertuples(index=False, name=None)
    )


@pytest.mark.parametrize(
    "names", [("Maistaja", "Leipä", "Arvio"), ("ID", "Leipä", "Arvio"), ("Wer", "Probe", "Note")]
)
def test_headings_in_any_language(names):
    table = LONG.set_axis(names, axis=1).assign(Ikä=LONG["assessor"] % 7 + 20).sample(frac=1, random_state=0)
    assert rows(panelsim.read_ratings(table.reset_index(drop=True))) == rows(LONG)


def test_with_no_assessor_column_each_row_is_a_person():
    ratings = panelsim.read_ratings(LONG.drop(columns="assessor"))
    assert ratings["assessor"].nunique() == 120 and "the order of the rows" in ratings.attrs["read_as"]


@pytest.mark.parametrize(("typed", "asks"), [("Seded", 1), ("Seedde", 1), ("seeded!", 1), ("Seeded 2", 0)])
def test_a_misspelt_product_is_questioned(typed, asks):
    table = LONG.copy()
    table.loc[(table["product"] == "Seeded") & (table["assessor"] < 8), "product"] = typed
    if not asks:
        assert panelsim.read_ratings(table)["product"].nunique() == 5
        return
    with pytest.raises(Question) as asked:
        panelsim.read_ratings(table)
    assert rows(panelsim.read_ratings(table, **asked.value.choices[0].options)) == rows(LONG)


def test_real_zeros_and_short_scales_are_not_questioned():
    for top in (1, 4, 10):
        table = LONG.assign(rating=RNG.integers(0, top + 1, len(LONG)))
        assert panelsim.read_ratings(table).attrs["scale"] == (0, top)


def test_zeros_for_one_product_on_a_ten_point_scale_are_questioned():
    table = LONG.assign(rating=RNG.integers(1, 11, len(LONG)))
    table.loc[table["product"] == "Rye", "rating"] = [0] * 8 + [8] * 22
    with pytest.raises(Question, match="--missing 0"):
        panelsim.read_ratings(table)


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """A design's folder, and its servings with the ratings that came back."""
    folder = tmp_path_factory.mktemp("design")
    design = panelsim.design(BREADS, per_assessor=3, assessors=12, replicates=2, sessions=2, warm_up="Rye")
    design.save(folder)
    served = pd.read_csv(folder / "design.csv")
    return folder, served.assign(rating=RNG.integers(1, 10, len(served)))


def in_pairs(served):
    table = served[served["position"] > 0].pivot(index=["assessor", "session"], columns="position")
    table = table[["code", "rating"]].sort_index(axis=1, level=1)
    return table.set_axis([f"{name}_{position}" for name, position in table], axis=1).reset_index()


SHEETS = {
    "long": lambda served: served[["assessor", "code", "rating"]].sample(frac=1).reset_index(drop=True),
    "plain numbers": lambda served: served[["code", "rating"]].assign(Judge=served["assessor"].str[1:]),
    "codes as headings": lambda served: served.pivot(index="assessor", columns="code", values="rating"),
    "a question": lambda served: SHEETS["codes as headings"](served).add_prefix(
        "How much do you like it? - "
    ),
    "pairs": in_pairs,
    "long positions": lambda served: served[["assessor", "session", "position", "rating"]].query(
        "position > 0"
    ),
    "positions": lambda served: in_pairs(served).filter(regex="^[ars]"),
}


@pytest.mark.parametrize("design", ["design.csv", "serving_sheets.csv"])
@pytest.mark.parametrize("sheet", SHEETS)
def test_codes_come_back_as_names_in_serving_order(sheet, design, field):
    folder, served = field
    ratings = panelsim.read_ratings(SHEETS[sheet](served), design=folder / design)
    every = ("session", "position", "product", "rating")
    assert rows(ratings, every) == rows(served[served["position"] > 0], every)


def test_bare_numbers_could_be_positions_or_samples(field):
    table = SHEETS["long positions"](field[1]).rename(columns={"position": "sample"})
    with pytest.raises(panelsim.InputError, match=r"head the column Position.*key\.csv"):
        panelsim.read_ratings(table, design=field[0] / "design.csv")


def test_the_design_of_one_wave_is_named_as_the_cause(field):
    table = field[1][["assessor", "code", "rating"]].copy()
    table.loc[5, ["assessor", "code"]] = "A99", 101
    with pytest.raises(Question, match="after several waves"):
        panelsim.read_ratings(table, design=field[0] / "design.csv")


def test_a_bare_key_gives_names(field):
    served = field[1][field[1]["position"] > 0]
    ratings = panelsim.read_ratings(in_pairs(served), design=served[["product", "code"]].drop_duplicates())
    every = ("assessor", "session", "position", "product", "rating")
    assert rows(ratings, every) == rows(served, every)


@pytest.mark.parametrize(("column", "value"), [("code", 101), ("assessor", "A99")])
def test_what_the_design_does_not_hold_is_refused(column, value, field):
    table = field[1][["assessor", "code", "rating"]].copy()
    table.loc[5, column] = value
    with pytest.raises(panelsim.InputError, match=str(value)):
        panelsim.read_ratings(table, design=field[0] / "design.csv")


@pytest.mark.parametrize("sheet", ["serving_codes.csv", "serving_numbers.csv"])
def test_the_sheets_for_data_collection_come_back_with_their_key(sheet, field):
    folder, served = field[0], field[1][field[1]["position"] > 0]
    filled = pd.read_csv(folder / sheet).merge(in_pairs(served).filter(regex="^[ars]"))
    ratings = panelsim.read_ratings(filled, design=folder / "key.csv")
    every = ("assessor", "session", "position", "product", "rating")
    assert rows(ratings, every) == rows(served, every)


def test_a_slip_among_session_numbers_is_no_new_session():
    with pytest.raises(panelsim.InputError, match="Row 121"):
        panelsim.read_ratings(LONG.assign(session=["1"] * 119 + ["#REF!"]))


def test_accents_and_digits_are_the_same_however_they_are_stored():
    table = LONG.assign(rating=["７"] + ["7"] * 119, product=LONG["product"].replace("Rye", "Crème"))
    table.loc[1, "product"] = "Cre\u0300me"
    ratings = panelsim.read_ratings(table)
    assert set(ratings["rating"]) == {7} and ratings["product"].value_counts()["Crème"] == 30
