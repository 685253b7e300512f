from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from panelsim.ratings.drivers import driver_effects, find_drivers


def profile(rng, products):
    sugar, crunch = rng.standard_normal((2, products))
    wobble = 0.2 * rng.standard_normal((2, products))
    return pd.DataFrame(
        {"sweet": sugar, "crunchy": crunch, "sour": wobble[0] - sugar, "syrupy": 9 * (sugar + wobble[1])}
    ).assign(salty=0.1)


def test_attributes_that_move_together_are_one_driver_with_a_direction():
    crunch, sugar = find_drivers(profile(np.random.default_rng(0), 20))
    assert crunch.signs == {"crunchy": 1}
    assert sugar.signs == {"sweet": 1, "syrupy": 1, "sour": -1}
    assert sugar.name() == "more sweet / syrupy, less sour"
    assert sugar.name(-1) == "more sour, less sweet / syrupy"


def test_an_effect_is_the_regression_over_the_range_and_its_test_is_the_exact_one():
    rng = np.random.default_rng(1)
    table = profile(rng, 6)[["sweet"]]
    liking = table["sweet"].to_numpy() + 0.7 * rng.standard_normal(6)
    effect, line = driver_effects(find_drivers(table), liking).iloc[0], stats.linregress(table.sweet, liking)
    span = np.ptp(table["sweet"])
    assert effect["effect"] == pytest.approx(line.slope * span)
    assert effect["high"] == pytest.approx((line.slope + stats.t.ppf(0.975, 4) * line.stderr) * span)
    every = [abs(np.corrcoef(table["sweet"], each)[0, 1]) for each in permutations(liking)]
    assert effect["p_value"] == pytest.approx(np.mean(np.array(every) >= every[0] - 1e-12), abs=0.01)


def test_many_idle_attributes_seldom_give_a_driver():
    rng = np.random.default_rng(2)
    found = [
        driver_effects(find_drivers(pd.DataFrame(rng.random((10, 20)))), rng.random(10))["supported"].any()
        for _ in range(60)
    ]
    assert sum(found) <= 6


def test_one_odd_product_supports_no_driver():
    rng, odd = np.random.default_rng(3), 20.0 * (np.arange(8) == 0)
    drivers = find_drivers(pd.DataFrame({"smoky": odd + rng.standard_normal(8)}))
    effect = driver_effects(drivers, rng.standard_normal(8) - odd).iloc[0]
    assert effect["correlation"] < -0.95 and not effect["supported"]


@given(st.integers(0, 1000))
def test_the_order_of_products_and_attributes_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    table, liking, order = profile(rng, 9), rng.random(9), rng.permutation(9)
    first, second = find_drivers(table), find_drivers(table.iloc[order, ::-1])
    assert [each.name() for each in first] == [each.name() for each in second]
    pd.testing.assert_frame_equal(driver_effects(first, liking), driver_effects(second, liking[order]))
