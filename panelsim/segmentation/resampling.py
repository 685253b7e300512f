"""How much each segment's liking, share and members move when the panel is resampled."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from panelsim.runtime.progress import progress
from panelsim.segmentation.means import Array, segment_means
from panelsim.segmentation.method import Partition

LARGEST_RESAMPLE = 2000  # a larger panel's errors are scaled down from resamples of this size


@dataclass(frozen=True)
class Resampled:
    mean_error: Array  # segments by products
    share_error: Array
    stability: Array  # for each segment, the mean Jaccard overlap with its match in a resample


def resample(partition: Partition, matrix: Array, membership: Array, resamples: int, seed: int) -> Resampled:
    """Bootstrap the assessors, fitting the same number of segments again each time."""
    rng, (n, count) = np.random.default_rng([seed, 1]), membership.shape
    size, means, shares, overlaps = min(n, LARGEST_RESAMPLE), [], [], []
    with progress("Resampling the panel", resamples) as advance:
        for _ in range(resamples):
            rows = np.sort(rng.integers(n, size=size))
            refitted = partition.refit(rows, rng) if count > 1 else membership[rows]
            match, overlap = _match(membership[rows].argmax(axis=1), refitted.argmax(axis=1), count)
            means.append(segment_means(matrix[rows], refitted[:, match]))
            shares.append(refitted[:, match].mean(axis=0))
            overlaps.append(overlap)
            advance()
    shrink = (size / n) ** 0.5
    return Resampled(
        shrink * np.std(means, axis=0, ddof=1),
        shrink * np.std(shares, axis=0, ddof=1),
        np.mean(overlaps, axis=0),
    )


def _match(first: NDArray[np.intp], second: NDArray[np.intp], count: int) -> tuple[NDArray[np.intp], Array]:
    """Pair each segment of `first` with one of `second`, for the greatest Jaccard overlaps."""
    both = np.bincount(first * count + second, minlength=count**2).reshape(count, count)
    jaccard = both / np.maximum(both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both, 1)
    match = linear_sum_assignment(jaccard, maximize=True)[1]
    return match, jaccard[np.arange(count), match]
