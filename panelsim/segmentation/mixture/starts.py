"""Where EM begins: partitions of the rows, and the moments that a partition implies."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.k_means import k_means
from panelsim.segmentation.mixture.parameters import Moments, diagonal_matrices, moments_about
from panelsim.segmentation.mixture.table import IncompleteTable

Labels = NDArray[np.intp]

LLOYD_ROUNDS = (10, 0, 0)  # settled partitions are better, but too alike to find every optimum


def partitions(table: IncompleteTable, components: int, rng: np.random.Generator) -> Iterator[Labels]:
    """k-means on the observed cells, without end.

    Every other start centres the rows, since generosity would otherwise decide each partition.
    """
    seen = table.observed.astype(float)
    points = np.nan_to_num(table.values - np.nanmean(table.values, axis=0))
    levels = points.sum(axis=1, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    for rounds in cycle(LLOYD_ROUNDS):
        yield k_means(points, seen, components, rounds, rng)
        yield k_means((points - levels) * seen, seen, components, rounds, rng)


def partition_moments(table: IncompleteTable, labels: Labels, components: int) -> Moments:
    """A gap counts as its group's mean, with its column's variance."""
    overall, variances = np.nanmean(table.values, axis=0), np.nanvar(table.values, axis=0)
    means, squares = [], []
    for group in range(components):
        values = table.values[labels == group]
        gaps = np.isnan(values).sum(axis=0)
        means.append(overall + np.nansum(values - overall, axis=0) / np.maximum(len(values) - gaps, 1))
        residuals = np.nan_to_num(values - means[-1])
        squares.append(residuals.T @ residuals + diagonal_matrices(gaps * variances))
    counts = np.bincount(labels, minlength=components).astype(float)
    return moments_about(np.array(means), counts, np.zeros_like(means), np.array(squares))
