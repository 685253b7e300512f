"""The internal preference map: people and products on the principal axes of taste."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelsim.segmentation.means import Array


@dataclass(frozen=True, eq=False)
class PreferenceMap:
    assessors: Array  # by the first two axes
    axes: Array  # products by axes, the largest first, each as long as people's SD along it
    explained: Array  # the first two axes' shares of the disagreement

    @classmethod
    def of(cls, completed: Array, observed_variance: float) -> Self:
        """`completed` has predictions in the cells that nobody rated. Those lack the noise of a rating, so
        what they fall short of `observed_variance`, a sum over products, is put back on all axes alike."""
        taste = completed - completed.mean(axis=0)
        taste -= taste.mean(axis=1, keepdims=True)
        variances, axes = np.linalg.eigh(taste.T @ taste / len(taste))
        variances, axes = variances[::-1].clip(0), axes[:, ::-1] * np.where(axes[0, ::-1] < 0, -1, 1)
        free, lacking = len(axes) - 1, max(observed_variance - variances.sum(), 0)
        along = variances + lacking / free * (np.arange(len(axes)) < free)
        return cls(taste @ axes[:, :2], axes * np.sqrt(variances), along[:2] / max(along.sum(), 1e-12))

    @property
    def products(self) -> Array:
        """By the first two axes: the direction of the people who like each more than others do."""
        return self.axes[:, :2] / np.linalg.norm(self.axes[:, :2], axis=0).clip(1e-9)
