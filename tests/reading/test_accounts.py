"""Everything that is left out is said, and a question is data that a page can show."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.files.questions import Question
from panelsim.reading.options import ReadOptions
from panelsim.reading.people import match_people, read_people, traits_of
from panelsim.reading.profile import read_profile
from panelsim.reading.read import read_with

INPUTS = Path(__file__).parents[1] / "inputs"
CLEAN = pd.read_csv(INPUTS / "clean.csv")
PEOPLE = CLEAN[["Consumer"]].assign(
    Age=np.arange(24.0) + 20, Diet=["None", "vegan", "Vegan"] * 8, Email=CLEAN["Consumer"] + "@example.org"
)


def test_what_is_left_out_is_on_screen_and_in_the_report_and_the_summary(command, tmp_path):
    recipes = ("--products", INPUTS / "recipes_code.csv")
    said = command("model", INPUTS / "summary_columns.csv", *recipes, "--out", tmp_path).out
    for text in (said, (tmp_path / "report.html").read_text()):
        assert all(each in text for each in ("Spelt", "the maximum of others", "Blinding code"))
    ratings, recipes = json.loads((tmp_path / "summary.json").read_text())["files_read"]
    assert [name for each in ratings["left_out"] for name in each["columns"]] == ["Mean", "SD", "Min", "Max"]
    assert recipes["left_out"] == [{"columns": ["Blinding code"], "reason": "a code or an order"}]


def test_each_row_and_column_has_its_role_or_reason():
    reading = read_with(INPUTS / "summary_rows.csv", ReadOptions.parse(ignore_column="Rye"))
    assert list(reading.account.columns()["role"]) == [
        "assessor",
        "product",
        "left out",
        "product",
        "product",
    ]
    assert list(reading.account.rows_left_out()["row"]) == [26, 27, 28]
    assert reading.account.cells().loc[28, 1] == "Rank"
    assert ["Rank"] in [each.get("labels") for each in reading.ratings.attrs["left_out"]]


def test_a_question_brings_the_sheet_and_choices_that_settle_it():
    with pytest.raises(Question) as asked:
        panelsim.read_ratings(INPUTS / "typo.csv")
    assert list(asked.value.account.columns()["role"]) == ["assessor", "product", "rating"]
    answers = (panelsim.read_ratings(INPUTS / "typo.csv", **each.options) for each in asked.value.choices)
    assert [each["product"].nunique() for each in answers] == [4, 5]


def test_levels_in_words_stop_a_recipe_file_and_other_columns_are_listed():
    with pytest.raises(panelsim.InputError, match="sugar"):
        panelsim.read_products(INPUTS / "recipes_levels.csv")
    recipes = pd.DataFrame({"product": list("ABCD"), "salt": [1, 2, 3, 5], "fat": [9, 4, 7, 2]})
    extras = {"Summa": [10, 6, 10, 7], "Run order": [2, 4, 1, 3], "Maker": ["Al", "Bo", "Cy", "Di"]}
    read = panelsim.read_products(recipes.assign(**extras))
    assert list(read) == list(recipes) and all(name in read.attrs["read_as"] for name in extras)
    with pytest.raises(panelsim.InputError, match="blinding codes"):
        panelsim.read_products(recipes.assign(Tunnus=[317, 582, 904, 146]))


def test_a_trained_panels_sheet_is_averaged_by_product():
    plan = pd.MultiIndex.from_product(
        [range(1, 6), (1, 2), list("XYZ")], names=["Maistaja", "Rep", "Product"]
    )
    raw = pd.DataFrame(np.random.default_rng(0).integers(0, 11, (30, 2)), plan, ["sweet", "sour"])
    profile = read_profile(raw.reset_index())
    assert profile.set_index("product").to_dict() == raw.groupby("Product").mean().to_dict()
    assert profile.attrs["left_out"][0]["columns"] == ["Maistaja", "Rep"]


@pytest.mark.parametrize(
    ("file", "shape"),
    {
        "chocolates/sensochoc.csv": (6, 14),
        "perfume_ideal/perfume_ideal.csv": (14, 21),
        "cocktail/senso.cocktail.csv": (16, 13),
        "cocktail/compo.cocktail.csv": (16, 4),
        "apples_consumercheck/Apples_descr_analysis.xlsx": (5, 14),
    }.items(),
)
def test_real_profiles(file, shape, real_data):
    assert read_profile(real_data / file).set_index("product").shape == shape


@pytest.mark.parametrize("layout", ["wide", "long", "turned"])
def test_named_traits_come_with_the_ratings_and_no_others(layout):
    table = CLEAN.merge(PEOPLE)
    if layout == "long":
        table = table.melt(list(PEOPLE), var_name="Product", value_name="Liking")
    if layout == "turned":
        table = table.set_index("Consumer").T.rename_axis("Product")
    ratings = panelsim.read_ratings(table, trait=["Age", "Diet"])
    assert len(ratings) == 96 and "example.org" not in ratings.to_csv() + str(ratings.attrs)
    traits = traits_of(ratings)
    assert list(traits["Age"]) == list(PEOPLE["Age"]) and list(traits["Diet"][:3]) == [
        "None",
        "vegan",
        "vegan",
    ]
    with pytest.raises(panelsim.InputError, match="identifies people"):
        panelsim.read_ratings(table, trait="Email")


def test_a_trait_that_changes_within_a_person_is_refused():
    table = CLEAN.melt("Consumer", var_name="Product", value_name="Liking").assign(Age=np.arange(96) + 18)
    with pytest.raises(panelsim.InputError, match="Row 26"):
        panelsim.read_ratings(table, trait="Age")


def test_people_are_matched_however_their_ids_are_typed():
    names = [f"Name{letter} Surname" for letter in "abcdefghijklmnopqrstuvwx"]
    people = read_people(PEOPLE.assign(Nimi=names, Phone=np.arange(24) + 5_550_000))
    assert list(people) == ["assessor", "Age", "Diet"]
    ages = match_people(people, ["c 003", "C1", "C99"])["Age"]
    assert list(ages[:2]) == [22, 20] and np.isnan(ages["C99"])
    for ids in (["C01", "c1"], ["X1", "X2", "C1"]):
        with pytest.raises(panelsim.InputError):
            match_people(people, ids)
