import numpy as np
import pytest

import panelsim
from analysis.real_studies import FILES
from analysis.realism import statistics
from panelsim.calibration.statistics import measure
from panelsim.ratings.coded import code_ratings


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
    for seed in range(5):
        _, table = ratings(seed, assessors=40, means=[6] * 8)
        summary = panelsim.calibrate(table).summary()
        spreads.append(summary["product_sd"])
        raw.append(table.groupby("product", observed=True)["rating"].mean().std())
        assert summary["n_segments"] == 1
    assert np.mean(spreads) < 0.5 * np.mean(raw)


@pytest.mark.parametrize("scale", [{"line": True}, {"points": 5}, {"low": -4, "high": 4}, {"points": 3}])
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
