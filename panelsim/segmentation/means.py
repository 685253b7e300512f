"""Each segment's liking on the user's scale."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def segment_means(matrix: Array, membership: Array) -> Array:
    """Segments by products: means weighted by membership, allowing for who happened to taste what."""
    rated, rating = (~np.isnan(matrix)).astype(float), np.nan_to_num(matrix)
    count, total = rated.sum(axis=1, keepdims=True), rating.sum(axis=1, keepdims=True)
    # A trace of everyone gives a mean even for a product that no member tasted.
    weights = membership + 1e-6
    tasters, sums = weights.T @ rated + 1e-12, weights.T @ rating
    means = sums / tasters
    for _ in range(5):
        level = (total - rated @ means.T) / (count + 4)  # generosity has about a quarter of noise's variance
        level -= (weights * level).sum(axis=0) / weights.sum(axis=0)
        means = (sums - (weights * level).T @ rated) / tasters
    return means
