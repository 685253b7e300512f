"""Survey tools' exports, words for ratings, and workbooks."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import panelsim
from panelsim.files.questions import Question
from panelsim.reading.phrases import HEDONIC

INPUTS = Path(__file__).parents[1] / "inputs"
CLEAN = pd.read_csv(INPUTS / "clean.csv", index_col=0)
RNG = np.random.default_rng(0)
WORDED = CLEAN.map(lambda rating: HEDONIC[rating - 1].capitalize())
FIVE = (CLEAN + 1) // 2


@pytest.fixture
def read(tmp_path):
    def wide(table, **options):
        text = table if isinstance(table, str) else table.to_csv()
        (tmp_path / "r.csv").write_text(text, encoding="utf-8")
        ratings = panelsim.read_ratings(tmp_path / "r.csv", **options)
        wide = ratings.pivot(index="assessor", columns="product", values="rating")
        return wide.to_dict("list") if wide.index[0] == "1" else wide.loc[CLEAN.index].to_dict("list")

    return wide


def headed(form, table=CLEAN):
    return table.rename(columns=form.format)


def under(*header_rows, table):
    return pd.DataFrame(header_rows).to_csv(index=False, header=False) + table.to_csv(header=False)


def qualtrics(table):
    extras = {"Progress": 100, "Duration (in seconds)": RNG.integers(60, 900, 24), "Finished": 1}
    table = headed("How much do you like each bread? - {}", table).assign(**extras)
    table["How often do you eat bread?"] = RNG.integers(1, 8, 24)
    tags = ["ResponseId", "Q1_1", "Q1_2", "Q1_3", "Q1_4", *extras, "Q2"]
    return under(tags, ["Response ID", *table], [f'{{"ImportId":"{tag}"}}' for tag in tags], table=table)


def google_forms(table):
    times = pd.Index([f"2024/05/01 10:{minute:02}:00" for minute in range(24)], name="Timestamp")
    return table.assign(**{"Your age?": RNG.integers(18, 70, 24), "Any comments?": "fine"}).set_index(times)


def surveymonkey(table):
    upper = [
        "Respondent ID",
        "How much do you like each?",
        "",
        "",
        "",
        "How sweet is each?",
        "",
        "",
        "",
        "Age",
    ]
    return under(upper, ["", *CLEAN, *CLEAN, "Response"], table=pd.concat([table, FIVE, FIVE["Rye"]], axis=1))


EXPORTS = {
    "Qualtrics": qualtrics(CLEAN),
    "Qualtrics in words": qualtrics(WORDED),
    "SurveyMonkey": surveymonkey(CLEAN),
    "SurveyMonkey in words": surveymonkey(WORDED),
    "Google grid": google_forms(headed("How much do you like it? [{}]", WORDED)),
    "remarks in a grid": headed("Liking [{}]", CLEAN.assign(Remarks="fine")),
    "Google scales": google_forms(headed("How much do you like {} overall?")),
    "question first": headed("Liking_{}").join(headed("Sweetness_{}", FIVE)),
    "questions above": pd.concat({"Aroma": FIVE, "Overall": CLEAN}, axis=1),
    "units below": under(["Consumer", *CLEAN], ["", *["1 to 9"] * 4], table=CLEAN),
    "lettered": CLEAN.map(lambda rating: f"{'abcdefghi'[rating - 1]}) {HEDONIC[rating - 1]}"),
    "lettered from the best": CLEAN.map(lambda rating: f"{'IHGFEDCBA'[rating - 1]}. {HEDONIC[rating - 1]}"),
    "ends in words": CLEAN.replace({1: "Dislike extremely", 9: "Like extremely"}),
    "comments": CLEAN.assign(Comment=["dry,\nhard,old,flat,dull,grey,cold", "fine", ""] * 8),
    "figures beside": CLEAN.assign(**{"": ""}, Bread=[*CLEAN, *[""] * 20], Mean=[*CLEAN.mean(), *[""] * 20]),
    "a difference": CLEAN.assign(Ero=CLEAN["Rye"] - CLEAN["Plain"]),
    "top two box": CLEAN.to_csv() + "Mean,4.79,5.79,6.33,6.33\nTop 2 box,8%,17%,25%,21%\nGroup,b,ab,a,a\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_read_as_the_clean_table_with_no_options(name, read):
    assert read(EXPORTS[name]) == CLEAN.to_dict("list")


def test_another_question_can_be_chosen(read):
    assert read(surveymonkey(CLEAN), rating_column="How sweet is each?") == FIVE.to_dict("list")


def test_listing_a_wide_tables_products_is_enough(read):
    assert read(CLEAN, product_column=["Rye", "Spelt"]) == CLEAN[["Rye", "Spelt"]].to_dict("list")


@pytest.mark.parametrize("names", [("A1", "A2", "B1", "B2"), ("Rye low", "Rye high", "Oat low", "Oat high")])
def test_products_that_differ_in_two_ways_are_not_questions(names, read):
    assert tuple(read(CLEAN.set_axis(names, axis=1))) == names


def test_coffee(real_data):
    with pytest.raises(Question) as question:
        panelsim.read_ratings(real_data / "coffee/coffee.csv")
    ratings = panelsim.read_ratings(real_data / "coffee/coffee.csv", **question.value.choices[0].options)
    found = ratings["assessor"].nunique(), len(ratings), round(ratings["rating"].mean(), 4)
    assert found == (3801, 15092, 3.2051) and ratings["product"].cat.categories[0] == "Coffee A"


def test_own_words_need_their_order_and_are_never_offered_as_missing(read):
    words = ["Bad", "Poor", "So, so", "Good", "Great"]
    table = FIVE.map(lambda rating: words[rating - 1])
    with pytest.raises(Question, match="--labels") as question:
        read(table)
    assert "--missing" not in str(question.value) and set(question.value.choices[0].among) <= set(words)
    assert read(table, labels='bad,poor,"so, so",good,great') == FIVE.to_dict("list")
    assert read(table, labels=words, scale="0-4") == (FIVE - 1).to_dict("list")
    with pytest.raises(Question, match="not among --labels"):
        read(table, labels=words[:-1])


def test_lettered_words_take_their_direction_from_their_meaning(read):
    words = ["e) Terrible", "d) Poor", "c) Fair", "b) Good", "a) Excellent"]
    five = FIVE.assign(Plain=[1, *FIVE["Plain"][1:]])
    assert read(five.map(lambda rating: words[rating - 1])) == five.to_dict("list")


def test_numbered_words_that_run_backwards_are_questioned(read):
    table = CLEAN.map(lambda rating: f"{10 - rating} - {HEDONIC[rating - 1]}")
    with pytest.raises(Question, match="--reverse"):
        read(table)


def test_yes_and_no(read):
    table = (CLEAN > 5).replace({True: "Yes", False: "no"}).assign(Age=RNG.integers(18, 70, 24))
    assert read(table) == (CLEAN > 5).astype(float).to_dict("list")


@pytest.mark.parametrize(("typed", "offered"), [("seven", 0), ("7 or 8", 0), ("11", 0), ("DK", 1), ("99", 1)])
def test_missing_is_offered_only_for_what_is_no_answer(typed, offered, read):
    with pytest.raises(panelsim.InputError) as stop:
        read(CLEAN.to_csv() + f"C25,5,{typed},6,7\n")
    assert ("--missing" in str(stop.value)) == offered


def test_the_encoding_is_named_and_can_be_given():
    assert "cp1252" in (said := panelsim.read_ratings(INPUTS / "polish.csv").attrs["read_as"])
    assert "--encoding" in said
    assert "Żytni" in set(panelsim.read_ratings(INPUTS / "polish.csv", encoding="windows-1250")["product"])
    with pytest.raises(panelsim.InputError, match="no encoding"):
        panelsim.read_ratings(INPUTS / "polish.csv", encoding="polish")


def test_hidden_rows_are_mentioned_and_sheet_1_is_the_first_visible(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "r.xlsx") as book:
        for name, table in {"old": FIVE, "R&D": CLEAN, "more": FIVE}.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate([["Consumer", *table], *table.itertuples()]):
                sheet.write_row(row, 0, cells)
        book.worksheets()[1].activate()
        book.worksheets()[0].hide()
        book.worksheets()[1].set_row(3, options={"hidden": True})
    first, second = (panelsim.read_ratings(tmp_path / "r.xlsx", sheet=number) for number in (1, 2))
    assert first["rating"].sum() == CLEAN.sum().sum() and "hidden or filtered rows" in first.attrs["read_as"]
    assert "hidden or" not in second.attrs["read_as"]


def test_a_stray_value_far_away_is_refused_unread(tmp_path):
    with (
        zipfile.ZipFile(INPUTS / "formatted_cell.xlsx") as old,
        zipfile.ZipFile(tmp_path / "r.xlsx", "w") as new,
    ):
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b's="1" t="n" />', b't="n"><v>1</v></c>'))
    with pytest.raises(panelsim.InputError, match="AZ1048576"):
        panelsim.read_ratings(tmp_path / "r.xlsx")


def test_a_quotation_mark_that_swallows_rows_is_still_refused(read):
    text = CLEAN.assign(Comment=["x", "OPEN", "x", "x", "SHUT", "x"] * 4).to_csv()
    with pytest.raises(panelsim.InputError, match="quotation mark"):
        read(text.replace("OPEN", '"so', 1).replace("SHUT", 'dry"', 1))
