"""The part of recipe space that a study tested."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from panelsim.modelling.engine import Array

SUM_TOLERANCE = 0.01  # printed recipes are rounded, so a constant sum is never exact
THIN = 0.3  # half ranges


class Region:
    def __init__(self, levels: Array) -> None:
        self.levels = levels
        self.low, self.high = levels.min(axis=0), levels.max(axis=0)
        self.varied = np.flatnonzero(self.high > self.low)
        self.middle = (self.low + self.high) / 2
        self.reach = np.where(self.high > self.low, (self.high - self.low) / 2, 1.0)
        sums = levels[:, self.varied].sum(axis=1)
        slack = min(SUM_TOLERANCE * sums.mean(), self.reach[self.varied].min(initial=np.inf) / 4)
        is_mixture = len(self.varied) > 1 and self.low.min() >= 0 and np.ptp(sums) <= 2 * slack
        # Of the ingredients that vary.
        self.total = float(np.median(sums)) if is_mixture else None

    def standardise(self, levels: Array) -> Array:
        """Each ingredient's tested range becomes -1 to 1."""
        return (levels - self.middle) / self.reach

    def scatter(self, count: int, rng: np.random.Generator) -> Array:
        """Recipes around the tested ones that keep their ranges and any linear relation between them."""
        start, ahead, behind = self.levels[rng.integers(len(self.levels), size=(3, count))]
        start = start + rng.uniform(0, 0.3, (count, 1)) * (self.levels.mean(axis=0) - start)
        step = ahead - behind
        with np.errstate(divide="ignore", invalid="ignore"):
            room = np.where(step == 0, np.inf, (np.where(step > 0, self.high, self.low) - start) / step)
        return start + np.minimum(room.min(axis=1, keepdims=True), rng.random((count, 1))) * step

    def overshoot(self, levels: Array) -> Array:
        """How far each recipe lies beyond the tested ranges or a tie such as their sum, in half ranges."""
        standard = self.standardise(levels)
        axes, low, high = self._ties
        along = standard @ axes.T
        gaps = np.column_stack([np.abs(standard) - 1, low - along, along - high])
        return np.maximum(gaps.max(axis=1) - 1e-9, 0)

    @cached_property
    def _ties(self) -> tuple[Array, Array, Array]:
        """The directions in which the tested recipes hardly differ, and their extent along each."""
        standard = self.standardise(self.levels)
        axes = np.linalg.eigh(np.atleast_2d(np.cov(standard.T, bias=True)))[1].T
        along = standard @ axes.T
        thin = np.ptp(along, axis=0) < THIN
        return axes[thin], along.min(axis=0)[thin], along.max(axis=0)[thin]

    @cached_property
    def entangled(self) -> NDArray[np.intp]:
        """The ingredients that never changed apart from others, not counting a constant sum."""
        ties = self._ties[0][:, self.varied]
        share = (ties**2).sum(axis=0)
        if self.total is not None:
            share -= self.reach[self.varied] ** 2 / (self.reach[self.varied] ** 2).sum()
        return self.varied[share > 0.05]

    def changes_a_constant(self, levels: Array) -> NDArray[np.bool_]:
        """Which ingredients these recipes move although the study never varied them."""
        return ((self.low == self.high) & ~np.isclose(levels, self.low, rtol=1e-6, atol=0)).any(axis=0)

    def sweeps(self, base: Array, steps: int) -> Array:
        """Varied ingredients by steps by ingredients: each runs through its range, starting from `base`.

        In a mixture the others make room in proportion, which is Cox's direction.
        """
        paths = np.tile(base, (len(self.varied), steps, 1))
        for path, moved in zip(paths, self.varied, strict=True):
            amounts = np.linspace(self.low[moved], self.high[moved], steps)
            if self.total is not None:
                path[:, self.varied] *= ((self.total - amounts) / (self.total - base[moved]))[:, None]
            path[:, moved] = amounts
        return paths
