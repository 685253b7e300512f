"""Own constants, drivers, limits and profiles, against tastes that are known in closed form."""

import re

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.modelling.divisions import divisions
from panelsim.modelling.pooled.engine import PanelEngine
from panelsim.modelling.report import findings
from panelsim.ratings.table import Scale

RNG = np.random.default_rng(1)
RECIPES = pd.DataFrame(2 * RNG.random((24, 3)), columns=["salt", "lemon", "colour"]).reset_index(
    names="product"
)
IDEALS = RNG.normal(1.1, 0.2, (80, 1))


def rated(liking, noise=0.5):
    rating = liking + np.random.default_rng(2).normal(0, noise, (80, 24))
    assessor, product = np.indices(rating.shape).reshape(2, -1)
    return pd.DataFrame(
        {"assessor": assessor, "product": product, "rating": rating.ravel().round().clip(1, 9)}
    )


def truth(salt, lemon):
    return 5 + 3 * np.exp(-(((np.asarray(salt) - IDEALS) / 0.4) ** 2) / 2) - np.asarray(lemon)


RATINGS = rated(truth(RECIPES["salt"], RECIPES["lemon"]))
COSTS = {"salt": 2, "lemon": 0, "colour": 0.1}


@pytest.fixture(scope="module")
def models():
    limits = {"at_least": {"lemon": 0.8}, "costs": COSTS, "max_cost": 1.5, "current": 3}
    return panelsim.fit_models(RATINGS, RECIPES, **limits)


def test_each_formula_holds_its_assessors_own_best_amount(models):
    best = [float(re.search(r"peak\(salt, ([\d.]+)", text)[1]) for text in models.formulas["formula"]]
    assert np.sqrt(np.mean((best - IDEALS[:, 0]) ** 2)) < 0.1


def test_drivers_have_the_true_direction_and_size(models):
    drivers = models.panel_drivers.set_index("ingredient")
    assert drivers["direction"].to_dict() == {"salt": "peaks", "lemon": "lowers", "colour": "unclear"}
    assert drivers["low"]["lemon"] < np.ptp(RECIPES["lemon"]) < drivers["high"]["lemon"]
    assert "More lemon lowers liking" in models.answer()[0]


def test_the_chosen_recipe_keeps_the_limits_and_states_true_losses(models):
    chosen, best, current = models.chosen_recipes.iloc[0], models.best_recipes.iloc[0], RECIPES.iloc[3]
    liking = [truth(each["salt"], each["lemon"]).mean() for each in (chosen, best, current)]
    assert 0.8 <= chosen["lemon"] < 0.9 and 1.4 < chosen["cost"] <= 1.5
    assert chosen["loss"] == pytest.approx(liking[1] - liking[0], abs=0.2)
    assert chosen["gain"] == pytest.approx(liking[0] - liking[2], abs=0.2)


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ({"at_most": {"salt": -1}}, "lowest amount"),
        ({"at_most": {"pepper": 1}}, "pepper"),
        ({"at_most": {"salt": 0.5}, "at_least": {"salt": 1}}, "all the limits"),
        ({"max_cost": 1}, "cost of each"),
        ({"current": "none"}, "no recipe"),
    ],
)
def test_limits_that_cannot_be_met_are_refused(limits, said):
    with pytest.raises(panelsim.InputError, match=said):
        panelsim.fit_models(RATINGS, RECIPES, **limits)


def test_breeding_finds_a_balance_that_no_founder_has():
    def liking(recipes):
        return 7.5 - 3 * np.abs(recipes["salt"] - 0.7 * recipes["lemon"] - 0.3).to_numpy()

    new = RECIPES[:12] / 2 + RECIPES[12:].to_numpy() / 2
    bred, unbred = (
        panelsim.fit_models(rated(liking(RECIPES)), RECIPES, engine=PanelEngine(breeding=each)).liking(new)
        - liking(new)
        for each in (True, False)
    )
    assert np.abs(bred).mean() < 0.5 * np.abs(unbred).mean()


def test_a_model_that_fails_its_check_names_no_driver():
    noise = panelsim.fit_models(rated(np.random.default_rng(3).normal(5, 1, 24)), RECIPES)
    assert noise.answer()[0].startswith("The formulas failed") and "salt" not in repr(noise)
    assert set(noise.drivers["direction"]) == {"unclear"} and noise.summary()["drivers"] == {}


def test_a_profile_bundles_attributes_and_has_no_best_recipe():
    profile, ratings = RECIPES.assign(mild=-RECIPES["lemon"]), rated(7 - 2 * RECIPES["lemon"].to_numpy())
    first, second = (panelsim.fit_models(ratings, profile=profile, seed=seed) for seed in (0, 1))
    assert "one driver" in first.answer()[0] and first.answer() == second.answer()
    assert first.summary()["drivers"].items() >= {("lemon", "lowers"), ("mild", "raises")}
    assert "best_recipes" not in first.tables()


def test_working_groups_are_not_called_segments_on_a_yes_no_scale():
    groups = pd.DataFrame({"assessor": range(80), "segment": 1, "group": 1 + (IDEALS[:, 0] > 1.1)})
    models = panelsim.fit_models(RATINGS.assign(rating=1 * (RATINGS["rating"] > 5)), RECIPES, segments=groups)
    assert models.best_recipes["segment"].tolist() == ["all", "group 1", "group 2"]
    assert models.predict()["liking"].between(0, 1).all() and "not distinct segments" in repr(models)


def test_drivers_name_the_true_best_and_worst_levels(models):
    for drivers in (models.panel_drivers, models.drivers):
        levels = drivers.groupby("ingredient")[["best_level", "worst_level"]].median()
        assert levels.loc["lemon"].tolist() == pytest.approx(RECIPES["lemon"].agg(["min", "max"]).tolist())
        assert levels["best_level"]["salt"] == pytest.approx(1.1, abs=0.15)
    assert re.search(r"peaks near 1\.[01]\d* of salt: at 0\.", models.answer()[0])


def test_an_ingredient_that_the_formulas_leave_out_still_has_an_interval(monkeypatch):
    monkeypatch.setattr("panelsim.modelling.pooled.surfaces.NEGLIGIBLE", 0.5)
    models = panelsim.fit_models(rated(7 - 2 * RECIPES["lemon"].to_numpy()), RECIPES)
    for drivers in (models.panel_drivers, models.drivers):
        flat = drivers[drivers["effect"] == 0]
        assert len(flat) and (flat["high"] > 0.01).all()
    assert ">nan<" not in findings(models).sections[0].table.to_html()


def test_a_greatest_amount_is_kept():
    chosen = panelsim.fit_models(RATINGS, RECIPES, at_most={"salt": 0.6}).chosen_recipes.iloc[0]
    assert 0.55 < chosen["salt"] <= 0.6


def test_a_second_limit_never_replaces_the_first_in_silence(command, refused, tmp_path):
    RATINGS.to_csv(ratings := tmp_path / "ratings.csv", index=False)
    RECIPES.to_csv(recipes := tmp_path / "recipes.csv", index=False)
    start = ["model", ratings, "--products", recipes, "--out", tmp_path / "out", "--at-most", "salt=1"]
    assert "two limits" in refused(*start, "--at-most", "salt=1.8")
    (costs := tmp_path / "costs.csv").write_text("ingredient,cost\nsalt,1\nlemon,2\ncolour,3\n")
    said = command(*start, "--costs", costs)
    assert "as the costs of" in said.out + said.err


SALT, LEMON = (RECIPES[name].to_numpy() for name in ("salt", "lemon"))
MAJORITY = np.arange(80)[:, None] < 56


def test_opposed_camps_replace_the_average_driver():
    models = panelsim.fit_models(rated(6 + np.where(MAJORITY, 1.5, -1) * (SALT - 1) - LEMON), RECIPES)
    said, ends = models.answer(), [SALT.min(), SALT.max()]
    pattern = (
        r"The panel is divided on salt, .* about (\d+)% .* of (\S+) to (\S+), by (\S+) points, and about "
    )
    figures = re.match(pattern + r"(\d+)% prefer (\S+), by (\S+)\. More lemon lowers", said[0]).groups()
    true = [70, ends[1], ends[0], 1.5 * np.ptp(ends), 30, ends[0], np.ptp(ends)]
    assert list(map(float, figures)) == pytest.approx(true, rel=0.1, abs=0.06)
    assert "More salt" not in said[0] and "--segments" in said[2]
    assert models.summary()["divided_on"] == ["salt"] and "salt" not in models.summary()["drivers"]
    assert findings(models).sections[0].table["high share"].tolist() == ["70%"]


def test_camps_with_two_peaks_are_divided_and_a_spread_about_one_peak_is_not(models):
    peaks = 4 + 3 * np.exp(-(((SALT - np.where(MAJORITY, 0.5, 1.5)) / 0.4) ** 2) / 2)
    sides = panelsim.fit_models(rated(peaks), RECIPES).tables()["divisions"]
    assert sides["ingredient"].tolist() == ["salt"]
    assert sides.loc[0, ["low_level", "high_level"]].tolist() == pytest.approx([0.5, 1.5], abs=0.2)
    assert models.divisions.empty and "divided" not in repr(models)


def test_intervals_allow_for_differences_too_faint_to_see(monkeypatch):
    rng = np.random.default_rng(4)
    liking = rng.normal(4, 0.7, (80, 1)) + 2 * (SALT > 1) + rng.normal(0, 0.2, (80, 24))

    def covered():
        predicted = panelsim.fit_models(rated(liking, noise=1), RECIPES).predict()
        return np.mean((predicted["low"] <= liking.ravel()) & (liking.ravel() <= predicted["high"]))

    assert 0.87 < covered() < 0.97
    monkeypatch.setattr("panelsim.modelling.pooled.surfaces.HIDDEN", 0)
    assert covered() < 0.87


@pytest.mark.parametrize(("people", "slope", "divided"), [(10, 1.5, True), (10, 0.5, False), (4, 3, False)])
def test_a_small_side_counts_only_if_it_cares_much(people, slope, divided):
    class Lines:
        def liking(self, levels, rows):
            return 5 + np.where(rows[:, None] < people, -slope, 1) * levels[:, 0]

    paths, scale = np.linspace(0, 2, 11).reshape(1, -1, 1), Scale(1, 9, True)
    assert len(divisions(Lines(), paths, np.arange(1), np.arange(80), scale)) == divided
