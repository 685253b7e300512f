import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import panelsim
from analysis.real_studies import FILES
from analysis.realism import statistics
from panelsim.calibration import matching
from panelsim.calibration.patterns import refined
from panelsim.calibration.statistics import measure
from panelsim.maps.population import separation
from panelsim.ratings.coded import code_ratings
from panelsim.scoring import doubt


@pytest.fixture(autouse=True)
def smaller_matching(monkeypatch, request):
    """Only the tests of how closely a panel is matched need it at full size."""
    if not request.node.name.startswith(("test_the_settings", "test_a_panel_calibrated")):
        monkeypatch.setattr(matching, "RATINGS", 10_000)


def ratings(seed=0, products=8, scale=None, design=None, **panel):
    scenario = panelsim.Scenario(
        seed=seed, products={"count": products}, panel=panel, scale=scale or {}, design=design or {}
    )
    return scenario, panelsim.simulate(scenario).responses


def test_the_settings_of_a_simulated_panel_are_recovered():
    behaviour = {"inconsistency": [0.8, 2], "generosity": 0.7, "scale_use": 0.35, "first_bonus": 0.3}
    behaviour |= {"mood": [0, -1.5], "contrast": 0.25, "sitting_mood": 0.5}
    design = {"replicates": 2, "sessions": 2}
    truth, table = ratings(
        assessors=1500, segments=2, separation=2.2, personal=0.5, behaviour=behaviour, design=design
    )
    calibration = panelsim.calibrate(table)
    found = calibration.scenario.panel.behaviour
    assert calibration.left_at_default == [] and calibration.summary()["n_segments"] == 2
    assert calibration.summary()["separation"] == pytest.approx(2.2, abs=0.15)
    assert calibration.scenario.product_means == pytest.approx(truth.product_means, abs=0.15)
    values = [found.inconsistency.initial, found.generosity, found.scale_use, found.first_bonus.initial]
    assert values == pytest.approx([0.8, 0.7, 0.35, 0.3], abs=0.1)
    assert [found.contrast.initial, found.sitting_mood] == pytest.approx([0.25, 0.5], abs=0.07)
    assert found.mood.final == pytest.approx(-1.5, abs=0.4)


def test_the_lag_one_bias_is_not_taken_for_contrast():
    _, table = ratings(assessors=3000, behaviour={"contrast": 0})
    assert abs(panelsim.calibrate(table).scenario.panel.behaviour.contrast.initial) < 0.05


def test_sampling_noise_is_not_taken_for_differences():
    spreads, raw = [], []
    for seed in range(3):
        _, table = ratings(seed, assessors=40, means=[6] * 8)
        summary = panelsim.calibrate(table).summary()
        spreads.append(summary["product_sd"])
        raw.append(table.groupby("product", observed=True)["rating"].mean().std())
        assert summary["n_segments"] == 1
    assert np.mean(spreads) < 0.5 * np.mean(raw)


@pytest.mark.parametrize(
    "scale", [{"line": True}, {"low": 0, "high": 4}, {"low": -4, "high": 4}, {"low": 0, "high": 1}]
)
def test_a_small_pilot_on_any_scale_gives_a_scenario_that_says_what_is_unknown(scale):
    _, table = ratings(assessors=30, scale=scale, design={"per_assessor": 4})
    calibration = panelsim.calibrate(table.drop(columns="position"))
    assert {"first_bonus", "mood", "contrast"} <= set(calibration.left_at_default)
    assert "could not determine" in calibration.text and "only roughly" not in calibration.answer()[0]
    segmented = calibration.scenario.with_values({"panel.segments": 2})
    assert segmented.product_means == pytest.approx(calibration.scenario.product_means, abs=1e-3)


@pytest.mark.parametrize("name", ["white bread", "raspberries"])
def test_a_panel_calibrated_to_a_real_study_matches_it(name, real_data):
    real = panelsim.read_ratings(real_data / FILES[name][0], **FILES[name][1])
    scenario = panelsim.calibrate(real).scenario.with_values(
        {"panel.assessors": 6000, "design.kind": "random"}
    )
    simulated = panelsim.simulate(scenario, 5).responses
    wanted, found = statistics(real), statistics(simulated)
    for figure in wanted.keys() & {"mean", "residual SD", "first sample"}:
        assert found[figure] == pytest.approx(wanted[figure], abs=0.1)
    shares = [each["rating"].value_counts(normalize=True) for each in (real, simulated)]
    assert (shares[0] - shares[1]).abs().max() < 0.02


def test_too_small_a_pilot_is_refused():
    with pytest.raises(panelsim.InputError, match="at least 10 assessors"):
        panelsim.calibrate(ratings(assessors=4)[1])


def test_the_first_samples_lift_and_the_drift_are_those_put_in():
    _, table = ratings(assessors=2000, personal=0, behaviour={"preset": "ideal", "inconsistency": 0.3})
    table["rating"] += (table["position"] == 1) - 0.1 * table["position"]
    found = measure(code_ratings(table))
    assert [found.first_sample.value, found.drift.value] == pytest.approx([1.4, -0.1], rel=0.1)


def test_recipes_give_people_maps_so_that_a_formulation_study_can_be_planned():
    truth, table = ratings(products=12, assessors=80)
    scenario = panelsim.calibrate(table, truth.recipes.table()).scenario
    new = truth.recipes.table().drop(columns="product").rolling(2).mean().dropna()
    new.insert(0, "product", [f"blend {number}" for number in new.index])
    real, calibrated = (
        panelsim.simulate(each).true_liking(new).groupby("product", observed=True)["liking"].mean()
        for each in (truth, scenario)
    )
    assert np.corrcoef(real, calibrated)[0, 1] > 0.6
    plan = {"replicates": 2, "goal": {"model_rmse": 2}, "search": [79, 80]}
    assert panelsim.plan(scenario.with_values({"plan": plan}), jobs=1)["model_rmse"].between(0.2, 1.2).all()


def test_the_spreads_standard_error_is_that_of_repeated_pilots():
    scenario, _ = ratings(assessors=50)
    found = np.array(
        [
            measure(code_ratings(panelsim.simulate(scenario, seed).responses)).residual_variance
            for seed in range(150)
        ]
    )
    assert found[:, 1].mean() == pytest.approx(found[:, 0].std(), rel=0.2)


def test_a_calibrated_scenario_searches_carries_its_doubt_and_offers_the_question_of_segments(
    command, tmp_path
):
    ratings(assessors=50)[1].to_csv(tmp_path / "pilot.csv", index=False)
    assert "find_segments.toml" in command("calibrate", tmp_path / "pilot.csv", "--out", tmp_path / "out").out
    scenario, segmented = (
        panelsim.load_scenario(tmp_path / "out" / name) for name in ("scenario", "find_segments")
    )
    assert scenario.plan.search and scenario.pilot.assessors == 50
    assert 0.04 < scenario.pilot.spread_error < scenario.pilot.pair_error < 0.15
    assert scenario.pilot.mean_error == pytest.approx(1.7 / np.sqrt(50), rel=0.2)
    assert segmented.panel.n_segments == 2 and "panel.separation" in segmented.plan.vary


def test_similar_products_keep_their_small_disagreement():
    rng = np.random.default_rng(0)
    tastes = rng.normal(size=(300, 6))
    tastes[:, 1] = tastes[:, 0]
    patterns = refined(np.zeros((0, 6)), tastes + rng.normal(size=(300, 6)))
    variances = 2 * (1 - (patterns**2).sum(axis=0).mean()) + pdist(patterns.T) ** 2
    assert variances[0] / np.median(variances) == pytest.approx(0.5, abs=0.12)


def marks(table):
    wide = pd.DataFrame(table, columns=[f"P{each}" for each in range(table.shape[1])])
    return (
        wide.rename_axis("assessor").reset_index().melt("assessor", var_name="product", value_name="rating")
    )


@pytest.mark.parametrize("own", [0, 2.2])
def test_a_named_pair_is_sized_as_its_own_paired_test_would_be(own):
    """A near copy of its original, and a product that divides people."""
    rng = np.random.default_rng(3)
    tastes = rng.normal(size=(60, 6))
    tastes[:, 1] = tastes[:, 0] + own * rng.normal(size=60)
    table = (5 + tastes + 0.8 * rng.normal(size=(60, 6)) + 0.7 * rng.normal(size=(60, 1))).round().clip(1, 9)
    scenario = panelsim.calibrate(marks(table)).scenario
    plan = {"plan.pair": ["P0", "P1"], "plan.replicates": 20}
    size = panelsim.plan_study(scenario.with_values(plan), jobs=1).needed.size
    assert size == pytest.approx(2 + (2.8 / 0.5) ** 2 * np.var(table[:, 0] - table[:, 1], ddof=1), rel=0.13)


def test_a_product_that_was_served_less_does_not_seem_to_divide_people():
    table = (5 + 1.3 * np.random.default_rng(0).normal(size=(1000, 4))).round().clip(1, 9)
    table[250:, 0] = np.nan
    assert panelsim.calibrate(marks(table).dropna()).settings.pair_ratios == pytest.approx(1, abs=0.1)


def test_segments_are_sought_only_as_far_apart_as_crowded_marks_allow():
    rng = np.random.default_rng(3)
    table = (6.5 + 1.3 * rng.normal(size=(60, 5)) + 0.7 * rng.normal(size=(60, 1))).round().clip(1, 7)
    scenario = panelsim.Scenario(**tomllib.loads(panelsim.calibrate(marks(table)).segments_text))
    widest = scenario.with_values({"panel.separation": (apart := scenario.plan.vary["panel.separation"][-1])})
    assert separation(widest.segment_means) == pytest.approx(apart, abs=0.04)
    assert all(doubt.plausible(widest, seed).population for seed in range(12))


def test_the_matched_panel_is_bounded_by_its_products(monkeypatch):
    monkeypatch.setattr(matching, "MOST_CELLS", 8000)
    settings = panelsim.calibrate(ratings(assessors=30, design={"per_assessor": 3})[1]).settings
    assert matching.large_panel(settings, 0).liking.size == 8000
