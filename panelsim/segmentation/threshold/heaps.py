"""The segments of a panel that single products split."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.effects import adjusted_matrix
from panelsim.ratings.taste.kernels import Array
from panelsim.segmentation.method import Partition
from panelsim.segmentation.splits import Split

ROUNDS = 20


class HeapPartition(Partition):
    """Two normal heaps of each such product's marks, and a segment for each choice of heaps.

    The model of taste would close the valley between them, and take much of the rest for generosity.
    """

    def __init__(self, ratings: CodedRatings, splits: Sequence[Split]) -> None:
        self._matrix, self._splits = adjusted_matrix(ratings), splits
        departures = self._matrix - np.nanmean(self._matrix, axis=0)
        others = np.delete(departures, [each.product for each in splits], axis=1)
        self._generosity = np.nansum(others, axis=1) / np.maximum((~np.isnan(others)).sum(axis=1), 1)
        self.membership = self._membership(np.arange(len(others)))

    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> Array:
        return self._membership(rows)

    def _membership(self, rows: NDArray[np.intp]) -> Array:
        membership = np.ones((len(rows), 1))
        for split in self._splits:
            high = _in_high_heap(self._matrix[rows, split.product], self._generosity[rows], split.border)
            membership = np.hstack([membership * (1 - high[:, None]), membership * high[:, None]])
        return membership


def _in_high_heap(marks: Array, generosity: Array, border: float) -> Array:
    """By EM, allowing for generosity. Those who did not taste the product get the heap's share."""
    tasted = ~np.isnan(marks)
    marks, generosity = marks[tasted], generosity[tasted]
    high = (marks > border).astype(float)
    for _ in range(ROUNDS):
        terms = np.column_stack([np.ones(len(marks)), generosity, high])
        unsure = np.diag([0, 0, high @ (1 - high)])
        effects = np.linalg.lstsq(terms.T @ terms + unsure, terms.T @ marks)[0]
        above_low, gap = marks - terms[:, :2] @ effects[:2], effects[2]
        noise = np.mean((1 - high) * above_low**2 + high * (above_low - gap) ** 2) + 1e-6
        high = expit(logit(high.mean()) + gap * (above_low - gap / 2) / noise)
    chances = np.full(len(tasted), high.mean())
    chances[tasted] = high
    return chances
