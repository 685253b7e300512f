import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import panelsim
from panelsim.comparison.standard_errors import WIDER_FOR_WAVES


def scenario(behaviour="consumer", **design):
    panel = {"assessors": 90, "product_sd": 0, "behaviour": behaviour}
    return panelsim.Scenario(products={"count": 12}, panel=panel, design={"per_assessor": 4, **design})


def test_equal_products_stay_equal_and_the_winner_is_covered():
    equal, wrong = scenario(waves=3), []
    for seed in range(200):
        # As from a file: in any order, and with nothing to say which wave a row is from.
        ratings = panelsim.simulate(equal, seed).responses.sample(frac=1, random_state=0)
        found = panelsim.compare(ratings)
        low, high = found.means.loc[0, ["low", "high"]]
        covered = low <= equal.product_means[0] <= high
        wrong.append([not found.waves, found.p_value < 0.05, found.differ.any(), not covered])
    assert np.mean(wrong, axis=0).max() <= 0.05


def test_the_widening_is_the_worst_case_of_two_stages():
    z = 1.96 * WIDER_FOR_WAVES
    assert norm.sf(z) + np.exp(-(z**2) / 2) / 4 == pytest.approx(0.025, abs=0.0002)
    ratings = panelsim.simulate(scenario(waves=3)).responses
    wide, usual = panelsim.compare(ratings), panelsim.compare(ratings, waves=False)
    assert wide.pairs["standard_error"].tolist() == pytest.approx(
        WIDER_FOR_WAVES * usual.pairs["standard_error"]
    )
    assert "--no-waves" in str(wide) and "waves" not in str(usual)


@pytest.mark.parametrize("design", [{}, {"kind": "random"}, {"reference": "P3"}, {"per_assessor": 12}])
def test_fixed_designs_are_not_taken_for_waves(design):
    fixed = scenario({"dropout": 0.2, "skipping": 0.1}, **design)
    assert not any(panelsim.compare(panelsim.simulate(fixed, seed).responses).waves for seed in range(10))


@pytest.mark.parametrize("each", [12, 4])
@pytest.mark.parametrize("cause", ["ran out", "refused", "left early"])
def test_blanks_that_fall_on_some_products_are_not_taken_for_waves(each, cause):
    fixed = scenario(per_assessor=each).with_values({"panel.assessors": 240})
    taken = []
    for seed in range(20):
        ratings, rng = (
            panelsim.simulate(fixed, seed).responses.drop(columns="position"),
            np.random.default_rng(seed),
        )
        person, product = ratings["assessor"].cat.codes, ratings["product"].cat.codes
        blank = {
            "ran out": (product == 0) & (person > 100),
            "refused": (product < 2) & (rng.random(len(ratings)) < 0.5),
            "left early": product >= rng.integers(4, 18, 240)[person],
        }[cause]
        taken.append(panelsim.compare(ratings[~blank]).waves)
    assert sum(taken) <= (0 if each == 12 else 2)


def test_a_reference_with_many_blanks_is_not_taken_for_waves():
    fixed = scenario({"skipping": 0.35}, reference="P3")
    assert not any(panelsim.compare(panelsim.simulate(fixed, seed).responses).waves for seed in range(10))


def test_waves_are_seen_through_blanks():
    gappy = scenario({"skipping": 0.1}, waves=3, per_assessor=9)
    assert sum(panelsim.compare(panelsim.simulate(gappy, seed).responses).waves for seed in range(20)) >= 17


def test_serving_only_the_leaders_after_a_complete_wave_is_seen():
    ratings = panelsim.simulate(scenario(per_assessor=12).with_values({"panel.product_sd": 0.8})).responses
    early = ratings["assessor"].cat.codes < 30
    leaders = panelsim.compare(ratings[early]).means["product"][:4]
    assert panelsim.compare(
        pd.concat([ratings[early], ratings[~early & ratings["product"].isin(leaders)]])
    ).waves
