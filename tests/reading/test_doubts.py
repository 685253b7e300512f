"""Sheets that would give a wrong answer if read at face value. The right choice gives the right ratings."""

from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.files.questions import Question
from panelsim.reading.phrases import HEDONIC

BREADS = ["Rye", "Oat", "Spelt", "Wheat", "Barley"]


def panel(seed=0, people=40, products=BREADS, level=0.9):
    rng = np.random.default_rng(seed)
    marks = 5.7 + rng.normal(0, level, (people, 1)) + rng.normal(0, 1.4, (people, len(products)))
    index = pd.Index([f"C{each:02}" for each in range(people)], name="Consumer")
    return pd.DataFrame(marks.round().clip(1, 9), index, products)


CLEAN = panel()
ORDER = pd.DataFrame(np.random.default_rng(2).random(CLEAN.shape), CLEAN.index, BREADS).rank(axis=1)


def long(table):
    return table.rename_axis(columns="Product").stack().rename("Liking").reset_index()


def read(table, **options):
    named = isinstance(table, pd.DataFrame) and table.index.name
    return panelsim.read_ratings(table.reset_index() if named else table, **options)


def same(ratings, table):
    found = {name: sorted(marks) for name, marks in ratings.groupby("product", observed=True)["rating"]}
    return found == {name: sorted(marks.dropna()) for name, marks in table.items()}


def answered(table, match, choice=0):
    with pytest.raises(Question, match=match) as asked:
        read(table)
    return read(table, **asked.value.choices[choice].options)


def written(folder, *header_rows, table):
    head = pd.DataFrame(header_rows).to_csv(index=False, header=False)
    (folder / "r.csv").write_text(head + table.to_csv(header=False))
    return folder / "r.csv"


@pytest.mark.parametrize(
    ("what", "column"),
    [
        ("maximum", CLEAN.max(axis=1) - (np.arange(40) < 3)),
        ("median", CLEAN.median(axis=1) + (np.arange(40) < 2)),
        ("rounded down", CLEAN.mean(axis=1) // 1),
        ("mode", CLEAN.mode(axis=1).max(axis=1)),
        ("copy", CLEAN["Oat"]),
        ("copy", 10 - CLEAN["Oat"]),
        ("count of high", (CLEAN > 4).sum(axis=1)),
    ],
)
def test_a_column_that_echoes_the_others_is_questioned(what, column):
    table = CLEAN.assign(Zed=column)
    assert same(answered(table, what), CLEAN)
    assert same(answered(table, what, choice=1), table)


def test_the_maximum_of_a_small_panel_is_no_product():
    few = CLEAN[:7]
    assert same(answered(few.assign(Zed=few.max(axis=1)), "maximum"), few)


@pytest.mark.parametrize(
    "row",
    [(CLEAN > 6).mean(), CLEAN.mean() + 1.96 * CLEAN.sem(), [475, 812, 236, 590, 147]],
)
def test_a_row_that_no_assessor_wrote_is_left_out(row):
    table = CLEAN.copy()
    table.loc["Wynik"] = row
    ratings = read(table)
    assert same(ratings, CLEAN) and ratings.attrs["left_out"][0]["labels"] == ["Wynik"]


def test_an_assessor_who_writes_decimals_is_kept():
    table = CLEAN.copy()
    table.iloc[-1] = [6.2, 3.3, 7.8, 5.1, 4.9]
    assert same(read(table), table)


def test_a_row_of_codes_does_not_stretch_the_scale():
    table = CLEAN.copy()
    table.iloc[20] = [475, 812, 236, 590, 147]
    with pytest.raises(Question, match='"C20" holds 812'):
        read(table)


def test_a_product_that_the_user_vouches_for_stays_in_a_long_table():
    table = CLEAN.assign(Zed=CLEAN.max(axis=1))
    assert same(read(long(table)), CLEAN) and same(read(long(table), is_product="Zed"), table)


def test_booths_that_count_round_are_no_product():
    booths = np.arange(40) % 8 + 1
    assert same(read(CLEAN.assign(Booth=booths)), CLEAN)
    assert same(answered(CLEAN.assign(Kabine=booths), "Kabine"), CLEAN)


def test_a_disliked_product_is_no_column_of_codes():
    table = panel(level=1.5)
    table["Oat"] = (table["Oat"] - 3).clip(1, 4)
    assert same(read(table), table)
    assert same(
        answered(CLEAN.assign(Oat=np.random.default_rng(1).integers(1, 5, 40)), "Oat"),
        CLEAN.drop(columns="Oat"),
    )


def test_no_product_is_lost_between_words_and_numbers():
    worded = CLEAN.map(lambda mark: HEDONIC[int(mark) - 1])
    assert same(read(CLEAN.assign(Oat=worded["Oat"])), CLEAN)
    assert same(answered(worded.assign(Oat=CLEAN["Oat"]), "Oat", choice=1), CLEAN)


@pytest.mark.parametrize("ties", ["average", "min"])
def test_ranks_with_many_ties_are_still_ranks(ties):
    with pytest.raises(Question, match="like ranks"):
        read(CLEAN.rank(axis=1, method=ties))


def test_nines_on_a_scale_of_seven_are_questioned():
    table = (CLEAN - 2).clip(1)
    table.iloc[:6, 0] = np.nan
    assert same(answered(table.fillna(9), "--missing 9"), table)


def test_a_serving_order_in_another_language_is_no_rating():
    table = long(CLEAN).assign(order=long(ORDER)["Liking"])
    assert same(read(table.set_axis(["Oceniający", "Próbka", "Ocena", "Kolejność"], axis=1)), CLEAN)


def test_a_lengthened_name_that_few_used_is_questioned():
    table = long(CLEAN)
    table.loc[[0, 5, 10], "Product"] = "Rye bread"
    assert same(answered(table, "Rye bread"), CLEAN)


@pytest.mark.parametrize("forms", [("{}_rep1", "{}_rep2"), ("{}", "{}.1")])
def test_numbered_replicates_are_no_further_products(forms):
    twice = [CLEAN, panel(1)]
    table = pd.concat(
        [each.rename(columns=form.format) for each, form in zip(twice, forms, strict=True)], axis=1
    )
    assert same(answered(table, "replicates"), pd.concat(twice))
    assert same(answered(table, "replicates", choice=1), table)


@pytest.mark.parametrize("levels", [("2019", "2020"), ("light", "regular")])
def test_products_that_differ_in_two_ways_are_no_questions(levels):
    table = panel(products=[f"{kind} {level}" for kind in ("Merlot", "Syrah") for level in levels])
    assert same(read(table), table)


@pytest.mark.parametrize("typed", ["Oat liking", "Oat_Likng"])
def test_a_slip_in_one_heading_keeps_the_products_name(typed):
    table = CLEAN.add_suffix("_Liking").join(panel(1).add_suffix("_Sweet"))
    assert same(answered(table.rename(columns={"Oat_Liking": typed}), typed, choice=1), CLEAN)


@pytest.mark.parametrize("options", [{}, {"rating_column": "Do you like it?"}])
def test_qualtrics_gives_the_order_and_its_previews_are_nobody(options, tmp_path):
    table = CLEAN.add_prefix("Do you like it? - ").join(
        ORDER.add_prefix("Do you like it? - Display Order - ")
    )
    table = table.assign(
        **{"Response Type": ["Survey Preview"] * 2 + ["IP Address"] * 38, "Finished": "True"}
    )
    tags = ["ResponseId", *(f"Q1_{each}" for each in range(10)), "Status", "Finished"]
    file = written(tmp_path, tags, ["Response ID", *table], ['{"ImportId":"x"}'] * 13, table=table)
    ratings = read(file, **options)
    assert same(ratings, CLEAN[2:]) and ratings["position"].tolist() == ORDER[2:].stack().tolist()


def test_a_column_for_each_point_of_the_scale_is_refused(tmp_path):
    columns = {
        (bread, point): CLEAN[bread].where(CLEAN[bread] == point)
        for bread in BREADS
        for point in range(1, 10)
    }
    upper = [f"How much do you like {bread}?" * (point == 1) for bread, point in columns]
    file = written(tmp_path, ["Respondent ID", *upper], ["", *HEDONIC * 5], table=pd.DataFrame(columns))
    with pytest.raises(Question, match="Condensed"):
        read(file)


def test_a_heading_that_comes_several_times_can_be_ignored():
    table = pd.concat([CLEAN, panel(1, products=["Sweetness"] * 5)], axis=1)
    assert same(read(table.reset_index(allow_duplicates=True), ignore_column="Sweetness"), CLEAN)


def test_hidden_rows_of_an_opendocument_sheet_are_read_and_said_to_be(tmp_path):
    with (
        ZipFile(Path(__file__).parents[1] / "inputs" / "clean.ods") as clean,
        ZipFile(tmp_path / "r.ods", "w") as copy,
    ):
        for name in clean.namelist():
            row = b"</table:table-row><table:table-row"
            copy.writestr(name, clean.read(name).replace(row, row + b' table:visibility="collapse"', 1))
    ratings = read(tmp_path / "r.ods")
    assert len(ratings) == 96 and "hidden or filtered rows" in ratings.attrs["read_as"]
    assert "hidden" not in read(Path(clean.filename)).attrs["read_as"]


@pytest.mark.parametrize("alternate", [False, True])
def test_the_places_in_an_order_are_no_products(alternate):
    table = CLEAN.join(ORDER.set_axis([f"Plass{place}" for place in range(5)], axis=1))
    assert same(read(table.iloc[:, [0, 5, 1, 6, 2, 7, 3, 8, 4, 9]] if alternate else table), CLEAN)


@pytest.mark.parametrize(
    "more",
    [
        panel(1).add_suffix(" tuoksu"),
        panel(1)[["Rye"]].add_suffix(" sweetness"),
        panel(1)[["Rye", "Oat"]].assign(Rye=np.arange(40) % 9 // 8 + 1).add_prefix("Top_"),
    ],
)
def test_a_further_answer_about_a_product_is_no_product(more):
    assert same(answered(CLEAN.join(more), more.columns[-1]), CLEAN)


def test_variants_of_every_product_are_products():
    table = CLEAN.join(panel(1).add_suffix(" organic"))
    assert same(read(table), table)


def test_a_key_beside_the_top_rows_is_no_product():
    assert same(answered(CLEAN.assign(Key=["1 = dislike", "9 = like", *[None] * 38]), "Key"), CLEAN)


def test_results_under_an_empty_row_are_no_assessors(tmp_path):
    (tmp_path / "r.csv").write_text(CLEAN.to_csv() + "\nTulos,4,4,5,3,4\n")
    assert same(answered(tmp_path / "r.csv", "Tulos"), CLEAN)


@pytest.mark.parametrize(
    "said", [("gut", "mittel", "schlecht"), ("Satisfied", "OK", "Dissatisfied"), ("Yes", "Maybe", "No")]
)
def test_numbered_labels_that_count_from_the_best(said):
    thirds = (CLEAN + 2) // 3
    assert same(
        answered(long(thirds.map(lambda mark: f"{4 - mark:.0f} - {said[3 - int(mark)]}")), "low numbers"),
        thirds,
    )


@pytest.mark.parametrize("within", ["Product", "Consumer"])
def test_a_mean_beside_each_rating_is_not_the_rating(within):
    table = long(CLEAN)
    table["Mean liking"] = table.groupby(within)["Liking"].transform("mean")
    assert same(read(table), CLEAN)
    with pytest.raises(Question, match="Arvio"):
        read(table.rename(columns={"Liking": "Arvio", "Mean liking": "Score"}))


def test_a_code_with_swapped_digits_is_questioned():
    coded = CLEAN.set_axis(["475", "812", "236", "590", "147"], axis=1)
    table = long(coded)
    table.loc[0, "Product"] = "457"
    assert same(answered(table, "457"), coded)


def test_a_row_of_zeros_is_someone_who_never_came():
    table = panel(level=2)
    table.iloc[5] = 0
    table.iloc[6] = 10
    with pytest.raises(Question, match="--missing 0"):
        read(table)


def test_one_product_that_is_named_like_a_level_hides_no_questions():
    clean = CLEAN.rename(columns={"Rye": "New"})
    table = clean.add_prefix("Maku ").join(panel(1, products=clean.columns).add_prefix("Tuoksu "))
    with pytest.raises(Question, match="--rating-column Maku"):
        read(table)
    assert same(read(table, rating_column="Maku"), clean)


def test_a_closing_fence_is_nobody(tmp_path):
    (tmp_path / "p.csv").write_text("```csv\nassessor,Age,Diet\nC1,20,vegan\nC2,43,mixed\nC3,51,mixed\n```\n")
    assert len(panelsim.read_people(tmp_path / "p.csv")) == 3


@pytest.mark.parametrize("what", ["count", "favourite"])
def test_counts_and_favourites_on_a_short_scale_are_questioned(what):
    five = (CLEAN + 1) // 2
    column = 5 if what == "count" else five.to_numpy().argmax(axis=1) + 1
    assert same(answered(five.assign(Zed=column), what), five)


def test_two_codes_are_questioned_though_one_is_rare():
    assert same(answered(CLEAN.assign(Zed=[2] * 3 + [1] * 37), "Zed"), CLEAN)


@pytest.mark.parametrize("statistics", [["mean"], ["mean", "std", "max"], ["sum"]])
def test_a_profiles_closing_summaries_are_no_products(statistics):
    profile = panel(people=8, products=["Sweet", "Sour", "Soft"]).rename_axis("Product")
    closing = profile.agg(statistics).round(2).rename(index=lambda name: name[::-1].title() + "o")
    found = panelsim.read_profile(pd.concat([profile, closing]).rename_axis("Product").reset_index())
    assert found["product"].tolist() == profile.index.tolist()
    assert found.attrs["left_out"][0]["labels"] == closing.index.tolist()


@pytest.mark.parametrize(
    "rows",
    [
        [(2, 1), (2, 3), (6, 1), (6, 3), (4, 2)],
        [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5), (0.33, 0.33, 0.33)],
    ],
)
def test_a_centre_point_is_a_recipe(rows):
    recipes = pd.DataFrame(rows).add_prefix("Part ").assign(Product=list("ABCDEFG")[: len(rows)])
    assert len(panelsim.read_products(recipes)) == len(rows)


def test_groups_of_uneven_size_are_no_product():
    groups = np.repeat([1, 2, 3, 4, 5], [12, 10, 9, 7, 2])
    assert same(answered(CLEAN.assign(Ryhmä=np.random.default_rng(0).permutation(groups)), "Ryhmä"), CLEAN)


@pytest.mark.parametrize("seed", range(4))
def test_random_ids_that_happen_to_have_no_digit_are_assessors(seed):
    rng = np.random.default_rng(seed)
    ids = ["".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz234567"), 6)) for _ in range(150)]
    table = (panel(seed, 150, BREADS[:3]) / 2).round().clip(1, 5).set_axis(pd.Index(ids, name="Consumer"))
    assert same(read(table), table)


def test_the_mean_liking_beside_named_assessors_does_not_make_a_table_long():
    table = CLEAN.rename(lambda name: "".join(chr(ord(each) + 49) for each in name[1:]) + "son")
    turned = table.T.assign(Liking=table.mean()).rename_axis("Product")
    assert same(read(turned), table)
