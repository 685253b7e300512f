"""The part of recipe space that a study tested."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from panelsim.modelling.engine import Array, Tastings

SUM_TOLERANCE = 0.01  # printed recipes are rounded, so a constant sum is never exact
THIN = 0.3  # half ranges
STRAY = 3.0  # SDs, over the root of the number of products
EXTRAPOLATED = 0.15  # half ranges beyond the tested region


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

    def columns(self, levels: Array) -> Array:
        """The ingredients that vary, standardised, by recipes."""
        return np.ascontiguousarray(self.standardise(levels)[:, self.varied].T)

    def scatter(self, count: int, rng: np.random.Generator) -> Array:
        """Recipes around the tested ones that keep their ranges and any linear relation between them."""
        start, ahead, behind = self.levels[rng.integers(len(self.levels), size=(3, count))]
        start = start + rng.uniform(0, 0.3, (count, 1)) * (self.levels.mean(axis=0) - start)
        step = ahead - behind
        with np.errstate(divide="ignore", invalid="ignore"):
            room = np.where(step == 0, np.inf, (np.where(step > 0, self.high, self.low) - start) / step)
        return start + np.minimum(room.min(axis=1, keepdims=True), rng.random((count, 1))) * step

    def around(self, count: int, rng: np.random.Generator) -> Array:
        """Recipes of the kind that a formula will be asked about: blends, and others out to the edges."""
        shares = rng.dirichlet(np.full(len(self.levels), 2 / len(self.levels)), count // 3)
        standard, (axes, low, high) = rng.uniform(-1, 1, (count // 3, len(self.low))), self._ties
        standard -= (standard @ axes.T - (low + high) / 2) @ axes
        anywhere = self.middle + standard * (self.high - self.low) / 2
        return np.vstack([shares @ self.levels, anywhere, self.scatter(count - 2 * len(shares), rng)])

    def outside(self, levels: Array) -> NDArray[np.bool_]:
        """Which recipes lie beyond the tested ranges, or break a tie such as their sum."""
        standard = self.standardise(levels)
        axes, low, high = self._ties
        along = standard @ axes.T
        gaps = np.column_stack([np.abs(standard) - 1, low - along, along - high])
        return np.asarray(gaps.max(axis=1) > EXTRAPOLATED)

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

    def sweeps(self, steps: int) -> Array:
        """Varied ingredients by steps by ingredients: each runs through its range, from the average recipe.

        In a mixture the others make room in proportion, which is Cox's direction.
        """
        base = self.levels.mean(axis=0)
        paths = np.tile(base, (len(self.varied), steps, 1))
        for path, moved in zip(paths, self.varied, strict=True):
            amounts = np.linspace(self.low[moved], self.high[moved], steps)
            if self.total is not None:
                path[:, self.varied] *= ((self.total - amounts) / (self.total - base[moved]))[:, None]
            path[:, moved] = amounts
        return paths


class Profiles(Region):
    """Measured attributes, which move together and which nobody is free to set."""

    def __init__(self, levels: Array) -> None:
        super().__init__(levels)
        self.middle, self.total = levels.mean(axis=0), None
        self.reach[self.varied] = 3 * levels.std(axis=0)[self.varied]

    def around(self, count: int, rng: np.random.Generator) -> Array:
        """The fewer the products, the further a new one lies from them, and from any combination of them."""
        centred, known = self.levels - self.middle, len(self.levels)
        away = rng.standard_normal((count // 2, known)) @ centred / np.sqrt(max(known - 4, 1))
        away += STRAY * centred.std(axis=0) / np.sqrt(known) * rng.standard_normal(away.shape)
        return self.middle + np.vstack([away, -away])

    def outside(self, levels: Array) -> NDArray[np.bool_]:
        """Which profiles are further from every tested one than any of those is from its nearest."""
        tested = self.standardise(self.levels)
        gaps, own = (
            np.array([((each - one) ** 2).sum(axis=1) for one in tested])
            for each in (self.standardise(levels), tested)
        )
        return np.asarray(gaps.min(axis=0) > np.sort(own, axis=0)[1].max())

    def sweeps(self, steps: int) -> Array:
        """The other attributes follow the one that moves, as they do among the products."""
        covariance = np.atleast_2d(np.cov(self.levels.T))[self.varied]
        slopes = covariance / covariance[np.arange(len(self.varied)), self.varied][:, None]
        moves = (np.linspace(self.low, self.high, steps) - self.middle).T[self.varied]
        return np.asarray(self.middle + moves[:, :, None] * slopes[:, None], float)


def region_of(tastings: Tastings) -> Region:
    return (Profiles if tastings.measured else Region)(tastings.levels)
