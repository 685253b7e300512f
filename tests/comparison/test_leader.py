import numpy as np
import pandas as pd
import pytest
from scipy.stats import t

import panelsim


def complete(means, seed, people=40):
    marks = np.random.default_rng(seed).normal(means, 1, (people, len(means)))
    return (
        pd.DataFrame(marks)
        .melt(var_name="product", value_name="rating", ignore_index=False)
        .reset_index(names="assessor")
    )


@pytest.mark.parametrize("lead", [0, 0.4])
def test_the_interval_in_the_answer_covers_the_product_that_came_first(lead):
    means, missed = np.array([5 + lead] + [5] * 15), 0
    for seed in range(200):
        found = panelsim.compare(complete(means, seed))
        low, high = found.best_interval
        missed += not low <= means[int(found.best)] <= high
    assert missed <= 16  # the ordinary interval misses about 65 times when all are equal
    assert f"interval {low:.2f} to {high:.2f}, allowing for the luck" in str(found)


def test_only_products_that_could_have_won_widen_it():
    ratings = complete([7, 7, 7, 7, 3, 3], 0)
    found = panelsim.compare(ratings)
    top = found.means.iloc[0]
    assert found.best_interval == pytest.approx(
        (top["mean"] - t.isf(0.05 / 4, 39) * top["standard_error"], top["high"])
    )
    assert top["low"] == pytest.approx(2 * top["mean"] - top["high"])
    clear = panelsim.compare(complete([7, 3, 3, 3], 0))
    assert clear.best_interval == pytest.approx(tuple(clear.means.loc[0, ["low", "high"]]))
    assert "luck" not in str(clear)
