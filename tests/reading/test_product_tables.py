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
