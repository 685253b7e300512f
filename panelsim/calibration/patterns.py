"""Patterns of taste that give each pair of products the disagreement that a pilot shows for it.

A reformulation and its original differ less from person to person than other pairs do, and so need fewer
people. The few factors that segmentation keeps would lose that.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

Array = NDArray[np.float64]

MOST_PRODUCTS = 40  # with more, no pilot says enough about single pairs
MOST_PATTERNS = 12
FEWEST_PEOPLE = 30  # who rated both of a pair, for its own variance to be trusted that far
LEAST_OWN = 0.25  # the share of the variance that is always left to noise


def refined(patterns: Array, residuals: Array) -> Array:
    """`patterns`, as `Segmentation.patterns` has them, moved towards the pairs' own variances as far as
    those stand out from sampling noise. `residuals` is assessors by products, NaN where not rated."""
    products = residuals.shape[1]
    if not 2 < products <= MOST_PRODUCTS:
        return patterns
    rated, values = (~np.isnan(residuals)).astype(float), np.nan_to_num(residuals)
    squares, upper = (values**2).T @ rated, np.triu_indices(products, 1)
    people = (rated.T @ rated)[upper]
    seen = (squares + squares.T - 2 * values.T @ values)[upper] / np.maximum(people, 1)
    expected = (
        2 * (1 - (patterns**2).sum(axis=0).mean()) + pdist(np.vstack([patterns, np.zeros(products)]).T) ** 2
    )
    if not seen.any():
        return patterns
    seen *= (people @ expected) / (people @ seen)
    departures = seen - expected
    noise = 2 * expected**2 / np.maximum(people - 1, 1e-3)
    beyond = np.average(departures**2 - noise, weights=noise**-2)
    if beyond <= 0:
        return patterns
    # By at most its own standard error, so that one pair of near copies is not taken for luck.
    most = np.where(people > FEWEST_PEOPLE, seen * np.sqrt(noise) / expected, np.inf)
    variances = seen - (noise / (beyond + noise) * departures).clip(-most, most)
    centring = np.eye(products) - 1 / products
    covariance = -centring @ squareform(variances) @ centring / 2
    sizes, directions = (each[..., ::-1][..., :-1] for each in np.linalg.eigh(covariance - 1e3 / products))
    kept = min(MOST_PATTERNS, products - 2)
    shared = (sizes[:kept] / sizes.mean() - max(sizes[kept:].mean() / sizes.mean(), LEAST_OWN)).clip(0)
    return (directions[:, :kept] * np.sqrt(shared)).T[shared > 0.02]
