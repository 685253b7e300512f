"""Recipes and profiles that lie the other way round, or that end in a test's results."""

import numpy as np
import pandas as pd
import pytest

import panelsim

BREADS = ["Rye", "Oat", "Spelt", "Wheat", "Barley", "Teff"]
RNG = np.random.default_rng(0)
PROFILE = pd.DataFrame(RNG.uniform(3, 8, (6, 4)).round(1), BREADS, ["Sweet", "Sour", "Soft", "Dark"])
RECIPES = pd.DataFrame({"Sel": [1, 2, 3, 1, 2, 3], "Sucre": [2, 2, 2, 5, 5, 5]}, BREADS, dtype=float)
LSD, F = [0.6, 0.8, 0.5, 0.9], [12.1, 5.3, 40.2, 6.0]


def sheet(table, corner="Product"):
    return table.rename_axis(corner).reset_index()


def with_rows(rows):
    return pd.concat([PROFILE, pd.DataFrame(rows, PROFILE.columns).T])


def same(found, table):
    return found.set_index("product").to_dict() == table.to_dict()


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        {"LSD (5%)": LSD},
        {"F": F, "p-value": ["<0.001", 0.03, "<0.001", "ns"]},
        {
            "Mean": PROFILE.mean().round(2).tolist(),
            "Tukey's HSD": LSD,
            "Merkitsevyys": ["*", "ns", "*", "**"],
        },
    ],
)
def test_a_tests_results_are_no_products(rows, turned):
    found = panelsim.read_profile(sheet(with_rows(rows).T, "Attribute") if turned else sheet(with_rows(rows)))
    assert same(found, PROFILE) and found.attrs["left_out"][0]["labels"] == list(rows)


def test_only_the_ratings_tell_an_unknown_statistic_from_a_blank():
    table = with_rows({"PME": LSD})
    with pytest.raises(panelsim.InputError, match=r"'PME'.*Move a real product to the top"):
        panelsim.read_profile(sheet(table))
    assert same(panelsim.read_profile(sheet(table[::-1])), table)
    assert same(panelsim.read_profile(sheet(table), rated=BREADS), PROFILE)
    assert same(panelsim.read_profile(sheet(table), rated=table.index), table)


def test_a_weak_product_in_a_series_or_a_recipe_without_much_is_kept():
    table = with_rows({"Last": LSD})
    assert same(panelsim.read_products(sheet(table)), table)
    lettered = table[1:].set_axis(list("ABCDEF"))
    assert same(panelsim.read_profile(sheet(lettered)), lettered)


def test_units_or_parts_of_a_whole_show_that_ingredients_are_in_rows():
    weighed, mixture = RECIPES.add_suffix(" (g)"), RECIPES.assign(Farine=100 - RECIPES.sum(axis=1))
    for table in (weighed, mixture):
        assert same(panelsim.read_products(sheet(table.T, "Aines")), table)
        assert same(panelsim.read_products(sheet(table, "Leipä")), table)
    factorial = pd.DataFrame({"Sel": [20, 30, 20, 30], "Sucre": [20, 20, 30, 30]}, BREADS[:4])
    doses = RECIPES.set_axis([f"{dose} g salt" for dose in range(6)])
    for table in (factorial, doses):
        assert same(panelsim.read_products(sheet(table, "Leipä")), table)


@pytest.mark.parametrize("corner", ["Aines", "Produit", ""])
def test_known_names_settle_the_direction(corner):
    for read in (panelsim.read_products, panelsim.read_profile):
        assert same(read(sheet(RECIPES.T, corner), rated=[name.upper() for name in BREADS]), RECIPES)
        assert same(read(sheet(RECIPES.T, corner), quantities=list(RECIPES)), RECIPES)
        assert same(read(sheet(RECIPES, "Ingredient"), rated=BREADS), RECIPES)


def test_model_turns_recipes_by_the_rated_names(command, tmp_path):
    marks = RNG.normal(3 + RECIPES["Sucre"].to_numpy(), 0.7, (20, 6)).round().clip(1, 9)
    sheet(pd.DataFrame(marks, columns=BREADS), "Consumer").to_csv(ratings := tmp_path / "r.csv", index=False)
    sheet(RECIPES.T, "Aines").to_csv(recipes := tmp_path / "p.csv", index=False)
    said = command("model", ratings, "--products", recipes, "--predict", recipes, "--out", tmp_path / "o").out
    assert "turned so that each product is a row" in said and "in 'Sel' and 'Sucre'" in said


@pytest.mark.parametrize("corner", ["Attribut", "Atributo", "Descripteur", "Ingrédient", "Ingrediente"])
def test_the_corner_shows_the_direction_in_other_languages(corner):
    assert same(panelsim.read_profile(sheet(PROFILE.T, corner)), PROFILE)
    assert same(panelsim.read_products(sheet(RECIPES.T, corner)), RECIPES)


def test_rows_with_levels_of_their_own_are_questioned_under_an_unknown_corner():
    dough = pd.DataFrame(
        PROFILE.to_numpy() * [100, 60, 8, 1], BREADS, ["Farine", "Eau", "Sucre", "Sel"]
    ).round()
    for table in (dough, PROFILE):
        with pytest.raises(panelsim.InputError, match="Head column 1 Product if the rows are, or Attribute"):
            panelsim.read_profile(sheet(table.T, "Aines"))
        assert same(panelsim.read_profile(sheet(table.T, "Attribute")), table)
        assert same(panelsim.read_profile(sheet(table, "Leipä")), table)


def test_design_turns_a_profile_by_the_listed_products(command, tmp_path):
    sheet(PROFILE.T, "Aines").to_csv(path := tmp_path / "p.csv", index=False)
    sizes = ["--products", ",".join(BREADS), "--assessors", 6, "--kind", "balanced"]
    done = command("design", "--profile", path, *sizes, "--out", tmp_path / "o")
    assert done.status == 0 and "turned so that each product is a row" in done.out


def test_a_profiles_statistics_are_no_attributes():
    spreads = (PROFILE[::-1] / 7).round(2).set_axis(BREADS)
    table = PROFILE.assign(Mean=PROFILE.mean(axis=1).round(1), n=12, **{"Sweet SD": spreads["Sweet"]})
    for decorated in (table, PROFILE.join(spreads.add_suffix(" ET"))):
        assert same(panelsim.read_profile(sheet(decorated)), PROFILE)


@pytest.mark.parametrize("heading", ["Trial", "Std", "Essai", "Lfd. Nr."])
def test_run_numbers_are_no_ingredient(heading):
    for numbers in ([1, 2, 3, 4, 5, 6], [4, 1, 6, 2, 5, 3]):
        assert same(panelsim.read_products(sheet(RECIPES.assign(**{heading: numbers}))), RECIPES)


def test_names_beside_shuffled_run_numbers_or_a_list_of_ingredients_are_the_products():
    table = sheet(RECIPES, "Leipä")
    assert same(panelsim.read_products(table.assign(Koe=[4, 1, 6, 2, 5, 3])[["Koe", *table]]), RECIPES)
    table.insert(1, "Ingredients", [f"{name} and water" for name in BREADS])
    assert same(panelsim.read_products(table), RECIPES)


def test_only_its_place_tells_a_run_number_from_a_dose():
    doses = RECIPES.assign(Koe=[1.0, 2, 3, 4, 5, 6])
    assert same(panelsim.read_products(sheet(doses)), doses)
    assert same(panelsim.read_products(sheet(doses)[["Koe", "Product", *RECIPES]]), RECIPES)


def test_a_total_of_three_recipes_and_a_row_of_costs_are_left_out():
    assert same(panelsim.read_products(sheet(RECIPES[2:5].assign(Suma=RECIPES.sum(axis=1)))), RECIPES[2:5])
    costed = pd.concat([RECIPES, pd.DataFrame({"Sel": 0.4, "Sucre": 1.1}, ["Cost per kg"])])
    assert same(panelsim.read_products(sheet(costed)), RECIPES)
    with pytest.raises(panelsim.InputError, match="unlike the other rows"):
        panelsim.read_products(sheet(costed.rename({"Cost per kg": "Hinta (€)"})))


def test_one_named_product_among_numbered_ones():
    for codes in (["317", "582", "940", "226", "761"], ["10", "20", "30", "40", "50"]):
        table = PROFILE.set_axis([*codes, "Eau"])
        assert same(panelsim.read_profile(sheet(table, "Boisson"), rated=table.index), table)


def test_a_turned_profile_may_group_its_attributes():
    table = sheet(PROFILE.T, "Attribute")
    table.insert(0, "Modality", ["Taste", "Taste", "Texture", "Look"])
    assert same(panelsim.read_profile(table), PROFILE)
    twice = table.assign(Modality=["Aroma", "", "Taste", ""], Attribute=["Sweet", "Sour"] * 2)
    assert list(panelsim.read_profile(twice))[1:] == [
        "Aroma Sweet",
        "Aroma Sour",
        "Taste Sweet",
        "Taste Sour",
    ]
