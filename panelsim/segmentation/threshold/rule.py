"""The rule that decides how many segments the fitted models support.

Its constants were set by simulation; `analysis/false_segments.py` measures the false alarms.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from panelsim.segmentation.threshold.model import Model

# A segment and a taste factor each add about one parameter a product, and cost the same. So
# segments win only by fitting better than smooth differences in taste of the same dimension.
COST_PER_PRODUCT = 1.05
COST_OF_ANOTHER_SEGMENT = 4.0
CLEAR_LEAD = 5.0  # beyond which a rival that the search passed over cannot catch up, and is not fitted
LEAST_DISTANCE = 2.15  # two equal normal groups have two peaks from a Mahalanobis distance of 2
LEAST_SHARE = 0.04
FEWEST_MEMBERS = 6


def merit(model: Model) -> float:
    return model.fitness - COST_PER_PRODUCT * model.means.shape[1] * (model.n_segments + model.n_factors)


def hurdle(assessors: float, n_segments: int, n_factors: int) -> float:
    """The gain in merit over the best single segment that chance and small misfits rarely reach.

    A split beside taste factors can choose its direction among them, so chance does more there.
    A mere skew in taste passes for two groups more easily than for three.
    """
    return (
        (8.0 if n_factors else 4.5 if n_segments == 2 else 2.0)
        + 2.0 * max(n_segments - 3, 0)
        + 0.002 * assessors
    )


def hurdle_over_rival(assessors: float, n_segments: int, n_factors: int) -> float:
    """The same over a single segment whose factors span as many directions as the whole model does.

    Where such factors are real, groups mimic them, and their shares and angles are free to fit chance.
    Each of these spare parameters has to be paid for, and they multiply as directions are added.
    """
    if n_factors or n_segments > 3:
        spare = (n_segments - 1) * (n_factors + n_segments / 2)
        chance = max(2.5 + 2.25 * spare, 10)
    else:
        chance = 4.5 if n_segments == 2 else 4.3 + 400 / assessors
    return chance + 0.002 * assessors


def closest_distance(model: Model) -> float:
    """The Mahalanobis distance between the two most alike segments, less an allowance for unequal sizes.

    A small group needs to lie further out to be a peak of its own rather than the tail of a large one.
    """
    precision = np.linalg.inv(model.loadings.T @ model.loadings + np.diag(model.unpack()[1]))
    first, second = np.triu_indices(model.n_segments, 1)
    gaps = model.means[first] - model.means[second]
    imbalance = np.abs(np.log(model.shares[first] / model.shares[second]))
    return float((np.sqrt(((gaps @ precision) * gaps).sum(axis=1)) - 0.4 * imbalance).min())


def weigh(
    models: Sequence[Model], rival: Callable[[int], Model], assessors: float
) -> tuple[int, pd.DataFrame]:
    """The count to report, and the evidence.

    `models` has the best fit of each count from 1, and `rival` fits one segment with so many factors.
    """
    single, rows = models[0], []
    for model in models[1:]:
        gain, needed = merit(model) - merit(single), hurdle(assessors, model.n_segments, model.n_factors)
        over_rival = hurdle_over_rival(assessors, model.n_segments, model.n_factors)
        if needed <= gain < over_rival + CLEAR_LEAD:
            same_size = rival(model.n_segments - 1 + model.n_factors)
            needed = max(needed, over_rival + merit(same_size) - merit(single))
        distance, smallest = closest_distance(model), model.shares.min()
        if gain < needed:
            verdict = "could be chance"
        elif distance < LEAST_DISTANCE:
            verdict = "groups overlap"
        elif smallest < max(LEAST_SHARE, FEWEST_MEMBERS / assessors):
            verdict = "a group is too small"
        else:
            verdict = "passes"
        rows.append((model.n_segments, gain, needed, model.n_factors, distance, smallest, verdict))
    cost = max(COST_OF_ANOTHER_SEGMENT, 0.003 * assessors)  # small misfits add up in a large panel
    passing = [(gain - cost * count, count) for count, gain, *_, v in rows if v == "passes"]
    rows.insert(0, (1, 0.0, np.nan, single.n_factors, np.nan, 1.0, "reference"))
    columns = ["segments", "score", "needed", "factors", "distance", "smallest_share", "verdict"]
    return max(passing, default=(0, 1))[1], pd.DataFrame(rows, columns=columns).round(3)
