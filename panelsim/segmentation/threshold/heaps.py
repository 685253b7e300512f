"""The two segments of a panel that one product splits."""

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
    """Two normal heaps of that product's marks, which allow for how generous each person is to the others.

    The model of taste would close the valley between them, and take much of the rest for generosity.
    """

    def __init__(self, ratings: CodedRatings, split: Split) -> None:
        matrix = adjusted_matrix(ratings)
        others = np.delete(matrix - np.nanmean(matrix, axis=0), split.product, axis=1)
        self._generosity = np.nansum(others, axis=1) / np.maximum((~np.isnan(others)).sum(axis=1), 1)
        self._marks, self._border = matrix[:, split.product], split.border
        self.membership = self._membership(np.arange(len(matrix)))

    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> Array:
        return self._membership(rows)

    def _membership(self, rows: NDArray[np.intp]) -> Array:
        """By EM. Those who did not taste the product belong in proportion to the heaps' sizes."""
        tasted = ~np.isnan(self._marks[rows])
        marks, generosity = self._marks[rows][tasted], self._generosity[rows][tasted]
        high = (marks > self._border).astype(float)
        for _ in range(ROUNDS):
            terms = np.column_stack([np.ones(len(marks)), generosity, high])
            unsure = np.diag([0, 0, high @ (1 - high)])
            effects = np.linalg.lstsq(terms.T @ terms + unsure, terms.T @ marks)[0]
            above_low, gap = marks - terms[:, :2] @ effects[:2], effects[2]
            noise = np.mean((1 - high) * above_low**2 + high * (above_low - gap) ** 2) + 1e-6
            high = expit(logit(high.mean()) + gap * (above_low - gap / 2) / noise)
        chances = np.full(len(rows), high.mean())
        chances[tasted] = high
        return np.column_stack([1 - chances, chances])
