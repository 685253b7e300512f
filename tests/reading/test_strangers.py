"""Lines on the ratings' own scale that are neither products nor assessors, under names that say nothing."""

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.files.questions import Question

BREADS = ["Rye", "Oat", "Spelt", "Wheat", "Barley"]
NAMES = [first + last for first in ("An", "Bo", "Ca", "Du", "El", "Fi") for last in "bdfgklmnrs"]


def panel(seed=0, products=BREADS, scale=(1, 9), people=None):
    rng = np.random.default_rng(seed)
    liking = rng.normal(0.6, 0.08, len(products)) + rng.normal(0, 0.1, (60, 1))
    marks = scale[0] + np.ptp(scale) * rng.normal(liking, 0.2).clip(0, 1)
    index = pd.Index(people or [f"C{each}" for each in range(60)], name="Consumer")
    return pd.DataFrame(marks.round(), index, products)


def is_right(ratings, clean):
    found = set(zip(ratings["assessor"], ratings["product"], ratings["rating"], strict=True))
    return found == {(*key, mark) for key, mark in clean.stack().dropna().items()}


def is_settled(table, clean):
    """Read rightly, at once or by the first choice that is offered."""
    try:
        return is_right(panelsim.read_ratings(table), clean)
    except Question as question:
        return is_right(panelsim.read_ratings(table, **question.choices[0].options), clean)


COLUMNS = {
    "a group": (BREADS, (1, 9), lambda rng, clean: rng.choice([1, 2, 3], 60, p=[0.5, 0.35, 0.15])),
    "an age": (BREADS, (0, 100), lambda rng, clean: rng.integers(18, 66, 60)),
    "a question beside codes": (
        ["317", "582", "940"],
        (1, 9),
        lambda rng, clean: rng.binomial(8, 0.5, 60) + 1,
    ),
    "any": (BREADS, (0, 1), lambda rng, clean: clean.max(axis=1)),
    "all": (BREADS, (0, 1), lambda rng, clean: clean.min(axis=1)),
    "none": (BREADS, (0, 1), lambda rng, clean: 1 - clean.max(axis=1)),
    "different marks": (BREADS, (1, 5), lambda rng, clean: clean.nunique(axis=1)),
    "a quartile": (BREADS, (1, 9), lambda rng, clean: clean.quantile(0.75, axis=1)),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_that_is_no_product_is_not_read_as_one(kind):
    products, scale, make = COLUMNS[kind]
    for seed in range(4):
        clean = panel(seed, products, scale)
        assert is_settled(clean.assign(Muu=make(np.random.default_rng(seed + 50), clean)), clean)


@pytest.mark.parametrize("products", [BREADS, ["Control", "A", "B", "C"], ["Hovis", "P1", "P2", "P3"]])
@pytest.mark.parametrize("scale", [(1, 5), (1, 9), (0, 100)])
def test_clean_tables_are_not_questioned(products, scale):
    for seed in range(3):
        assert is_right(panelsim.read_ratings(clean := panel(seed, products, scale)), clean)


def test_a_product_that_is_headed_unlike_the_rest_is_pointed_out():
    account = panelsim.read_ratings(panel(0, ["Hovis", "P1", "P2", "P3"])).attrs["read_as"]
    assert 'names: "Hovis"' in account and "--ignore-column" in account
    assert "Unlike" not in panelsim.read_ratings(panel()).attrs["read_as"]


def test_an_answer_from_everyone_beside_incomplete_blocks_is_questioned():
    rng = np.random.default_rng(1)
    clean = panel().mask(rng.random((60, 5)).argsort(axis=1) > 2)
    assert is_settled(clean.assign(Muu=rng.integers(1, 10, 60)), clean)


def test_any_is_questioned_beside_a_product_that_gets_nearly_every_yes():
    clean = panel(scale=(0, 1))[:20].assign(Oat=[0.0] + [1.0] * 19)
    assert is_settled(clean.assign(Muu=clean.max(axis=1)), clean)
    control = clean.rename(columns={"Barley": "Control"}).assign(Control=1.0)
    assert is_right(panelsim.read_ratings(control), control)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("shares", "method", "decimals"),
    [([0.25, 0.75], "weibull", 2), ([0.9], "linear", 0), ([0.2], "hazen", 1), ([1 / 3], "inverted_cdf", 0)],
)
def test_any_percentile_by_any_rule_is_a_summary(shares, method, decimals, turned):
    clean = panel(1, [*BREADS, "Teff", "Corn"], (0, 100), NAMES)
    lines = clean.T if turned else clean
    more = np.quantile(lines, shares, axis=0, method=method).round(decimals)
    table = pd.concat([lines, pd.DataFrame(more, ["Ala", "Ylä"][: len(shares)], lines.columns)])
    ratings = panelsim.read_ratings((table.T if turned else table).rename_axis("Consumer"))
    assert is_right(ratings, clean) and "Ala" in str(ratings.attrs["left_out"])


def test_a_last_row_that_could_be_a_quartile_or_a_person_is_questioned():
    clean = panel(products=BREADS[:4], people=NAMES)
    table = pd.concat([clean, clean.quantile([0.75], interpolation="lower").set_axis(["Ylä"])])
    table = table.rename_axis("Consumer")
    with pytest.raises(Question, match="move it in among the others") as asked:
        panelsim.read_ratings(table)
    assert is_right(panelsim.read_ratings(table, **asked.value.choices[0].options), clean)
    assert is_right(panelsim.read_ratings(table.iloc[np.r_[:30, 60, 30:60]]), table)


@pytest.mark.parametrize("scale", [(0, 1), (1, 5)])
def test_named_people_on_a_short_scale_are_no_percentiles(scale):
    for seed in range(8):
        assert is_right(panelsim.read_ratings(clean := panel(seed, BREADS, scale, NAMES)), clean)


@pytest.mark.parametrize("people", [None, NAMES])
@pytest.mark.parametrize("rows", [{"Q1": 0.25}, {"Ala": 0.25, "Ylä": 0.75}, {"P10": 0.1, "P90": 0.9}])
def test_rows_of_percentiles_are_left_out(rows, people):
    clean = panel(people=people)
    table = pd.concat([clean, clean.quantile(list(rows.values())).set_axis(list(rows))])
    ratings = panelsim.read_ratings(table.rename_axis("Consumer"))
    assert is_right(ratings, clean) and ratings.attrs["left_out"][0]["labels"] == list(rows)


@pytest.mark.parametrize(
    ("amounts", "scale", "tasted"),
    [([3, 8, 1, 4, 4], (0, 100), 5), ([2, 3, 4, 5, 6], (1, 9), 5), ([3, 8, 1, 4, 4], (1, 9), 3)],
)
def test_amounts_beside_named_assessors_are_questioned(amounts, scale, tasted):
    clean = panel(0, BREADS, scale, NAMES).mask(np.random.default_rng(0).random((60, 5)).argsort() >= tasted)
    table = clean.T.assign(Sokeri=amounts).rename_axis("Product")
    assert is_settled(table, clean) and is_settled(table[["Sokeri", *NAMES]], clean)
    moved = table[[*NAMES[:9], "Sokeri", *NAMES[9:]]]  # as is advised for a real assessor
    assert is_right(panelsim.read_ratings(moved), moved.T)


def test_an_initial_is_no_unit():
    clean = panel(people=["Anna L", *NAMES[1:]])
    assert is_right(panelsim.read_ratings(clean.T.rename_axis("Product")), clean)


def test_a_person_called_min_is_no_quartile():
    clean = panel(people=[*NAMES[:30], "Min", *NAMES[31:]])
    clean.loc["Min"] = clean.drop("Min").quantile(0.25, interpolation="lower")
    assert is_right(panelsim.read_ratings(clean), clean)


@pytest.mark.parametrize(
    ("heading", "people"), [("Sokeri", None), ("Sokeri (g)", NAMES), ("Rasva %", NAMES), ("Vesi (dl)", NAMES)]
)
def test_an_ingredient_beside_products_in_rows_is_no_assessor(heading, people):
    clean = panel(people=people)
    assert is_settled(clean.T.assign(**{heading: [2, 4, 6, 8, 3]}).rename_axis("Product"), clean)


def test_a_product_with_one_or_two_marks_is_no_summary_of_a_few_others():
    rng = np.random.default_rng(0)
    adored = rng.integers(1, 10, (60, 12))
    adored[:, 5] = 9
    opposed = rng.integers(2, size=(60, 8))
    opposed[:, 1], opposed[:, 4] = 1, 1 - opposed[:, 2]
    for marks in (adored, opposed):
        wide = pd.DataFrame(marks).add_prefix("P").rename_axis("assessor").reset_index()
        long = wide.melt("assessor", var_name="product", value_name="rating")
        assert len(panelsim.read_ratings(long)) == len(panelsim.read_ratings(wide)) == marks.size
