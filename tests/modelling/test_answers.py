"""What a user reads, against tastes that are known in closed form."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

import panelsim


@pytest.fixture(scope="module")
def models():
    """Liking peaks at salt 1.2, falls by 2 points with lemon and ignores colour."""
    rng = np.random.default_rng(0)
    recipes = pd.DataFrame(rng.random((20, 3)) * 2, columns=["salt", "lemon", "colour"])
    liking = 7.5 - 2.5 * (recipes["salt"] - 1.2) ** 2 - recipes["lemon"]
    rating = (liking.to_numpy() + rng.normal(0, 0.7, (60, 20))).round().clip(1, 9)
    ratings = pd.DataFrame({"assessor": np.arange(60).repeat(20), "product": np.tile(range(20), 60)})
    return panelsim.fit_models(ratings.assign(rating=rating.ravel()), recipes.reset_index(names="product"))


def test_drivers_give_each_assessors_best_level_and_the_strongest_first(models):
    best = models.drivers.groupby("ingredient")["best_level"].median()
    assert best["salt"] == pytest.approx(1.2, abs=0.15) and best["lemon"] < 0.2
    assert set(models.drivers.groupby("assessor")["ingredient"].first()) == {"salt"}


def test_the_best_tested_product_is_the_one_predicted_highest(models):
    means = models.predict().groupby("product")["liking"].mean()
    assert models.best_recipes["best_tested"][0] == means.idxmax()


def test_cross_validation_misses_by_the_noise_in_a_rating(models):
    rmse = models.cross_validation.set_index(["left_out", "predictor"])["rmse"]
    assert rmse["ratings", "formulas"] == pytest.approx(np.sqrt(0.7**2 + 1 / 12), abs=0.05)
    assert rmse["recipes", "own mean"] > 1.2


def test_only_recipes_beyond_the_tested_ranges_are_marked(models):
    predicted = models.predict(pd.DataFrame({"salt": [1, 3], "lemon": 1, "colour": 1}))
    assert predicted["extrapolated"][:2].tolist() == [False, True]


def test_cross_validation_hides_the_ratings_that_it_asks_for():
    made = panelsim.simulate(
        panelsim.Scenario(products={"count": 8, "ingredients": 2}, panel={"assessors": 8})
    )
    memory = panelsim.fit_models(made.responses, made.products, engine=KNeighborsRegressor(1))
    assert memory.cross_validation["rmse"].min() > 0.8
