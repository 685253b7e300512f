import numpy as np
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
