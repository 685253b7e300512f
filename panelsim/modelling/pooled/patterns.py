"""The surfaces that the panel shares: its mean, and a few patterns on which tastes differ.

Each is a sum of terms plus a remainder at every recipe that no term explains. However many people rate
a recipe, it shows that remainder once, so the number of recipes limits what can be learnt here.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled.basis import Basis

# The share of a surface's variance that each family is expected to carry, before the data are seen.
SHARES = {"line": 0.65, "square": 0.15, "bend": 0.08, "pair": 0.05, "evolved": 0.2}
REMAINDER_SHARE = 0.1
FAMILY_PULL = 2.0  # coefficients' worth of pull towards those shares
TERM_PULL = 8.0  # and of a term's variance towards its family's
SIZE_PULL = 0.5
MEAN_SIZE, PATTERN_SIZE = 0.1, 0.001  # where that pulls, as a share of the ratings' variance
FLAT = 100.0
TRIED_VARIANCES = np.array([0.03, 0.3, 3.0])


@dataclass(frozen=True)
class Patterns:
    """The Gaussian posterior of each surface. Arrays run surfaces by recipes, or surfaces by terms."""

    basis: Basis
    observed: Array
    precision: Array  # of `observed`
    size: Array  # each surface's variance
    spread: Array  # each term's share of it
    remainder: float  # and the share that no term explains

    @classmethod
    def starting(cls, basis: Basis, observed: Array, precision: Array) -> Self:
        spread = [SHARES[family] / basis.families.count(family) for family in basis.families]
        size = observed.var(axis=1) + PATTERN_SIZE
        return cls(basis, observed, precision, size, np.array(spread), REMAINDER_SHARE)

    @cached_property
    def _prior(self) -> Array:
        return np.column_stack([np.append(FLAT, self.size[1:]), np.outer(self.size, self.spread) + 1e-12])

    @cached_property
    def _weight(self) -> Array:
        return self.precision / (1 + self.precision * self.remainder * self.size[:, None])

    @cached_property
    def _weighted_terms(self) -> Array:
        return self.basis.tested.T * self._weight[:, None]

    @cached_property
    def _information(self) -> Array:
        information = self._weighted_terms @ self.basis.tested
        np.einsum("kii->ki", information)[:] += 1 / self._prior
        return information

    @cached_property
    def _covariance(self) -> Array:
        return np.asarray(np.linalg.inv(self._information), float)

    @cached_property
    def coefficients(self) -> Array:
        return (self._covariance @ (self._weighted_terms @ self.observed[..., None]))[..., 0]

    @cached_property
    def _misfit(self) -> Array:
        return self.observed - self.coefficients @ self.basis.tested.T

    def _term_variance(self, columns: Array) -> Array:
        return np.einsum("kjt,jt->kj", columns @ self._covariance, columns)

    @cached_property
    def _tested_term_variance(self) -> Array:
        return self._term_variance(self.basis.tested)

    @cached_property
    def tested(self) -> tuple[Array, Array]:
        """The mean and variance of each surface at the tested recipes."""
        unexplained = self.remainder * self.size[:, None]
        smoothing = 1 - unexplained * self._weight
        variance = smoothing * unexplained + smoothing**2 * self._tested_term_variance
        return self.observed - smoothing * self._misfit, variance

    def at(self, levels: Array) -> tuple[Array, Array]:
        """The mean and variance of each surface at any recipes."""
        columns, region = self.basis.at(levels), self.basis.region
        mean, variance = self.coefficients @ columns.T, self._term_variance(columns)
        variance += np.outer(self.size, self.remainder + region.overshoot(levels) ** 2)
        places = {recipe: j for j, recipe in enumerate(map(tuple, region.levels.tolist()))}
        place = np.array([places.get(recipe, -1) for recipe in map(tuple, levels.tolist())], np.intp)
        known = place >= 0
        mean[:, known], variance[:, known] = (each[:, place[known]] for each in self.tested)
        return mean, variance

    def evidence(self) -> float:
        """The log probability of the observed surfaces, up to a constant."""
        volume = np.linalg.slogdet(self._information)[1].sum() + np.log(self._prior).sum()
        distance = (self._weight * self._misfit * self.observed).sum()
        return float(np.log(self._weight).sum() - volume - distance) / 2

    def tuned(self, steps: int = 1) -> Self:
        """With the variances moved towards their most probable values, by MacKay's updates."""
        squares = self.coefficients[:, 1:] ** 2 / self.size[:, None]
        used = 1 - np.einsum("kii->ki", self._covariance)[:, 1:] / self._prior[:, 1:]
        left = self.remainder**2 * self.size * ((self._weight * self._misfit) ** 2).sum(axis=1)
        freedom = (self._weight - self._weight**2 * self._tested_term_variance).sum(axis=1)
        left_used = self.remainder * self.size * freedom

        spread = np.empty_like(self.spread)
        for family, share in SHARES.items():
            if len(terms := self.basis.columns_of(family) - 1):
                square, use = squares[:, terms].sum(axis=0), used[:, terms].sum(axis=0)
                usual = _pulled(square.sum(), use.sum(), share / len(terms), FAMILY_PULL)
                spread[terms] = _pulled(square, use, usual, TERM_PULL)
        remainder = float(_pulled(left.sum(), left_used.sum(), REMAINDER_SHARE, FAMILY_PULL))
        whole = spread.sum() + remainder
        spread, remainder = spread / whole, remainder / whole
        total = self.size * ((squares / spread).sum(axis=1) + left / remainder)
        usual_size = np.where(np.arange(len(total)) == 0, MEAN_SIZE, PATTERN_SIZE)
        size = _pulled(total, used.sum(axis=1) + left_used, usual_size, SIZE_PULL)
        better = replace(self, size=size, spread=spread, remainder=remainder)
        return better.tuned(steps - 1) if steps > 1 else better

    def without(self, columns: np.typing.NDArray[np.intp]) -> Self:
        """With these terms' coefficients held at zero."""
        spread = self.spread.copy()
        spread[columns - 1] = 0
        return replace(self, spread=spread)

    def gain(self, candidates: Array) -> Array:
        """The log evidence that each column would add as a term, with everything else held."""
        centred = candidates - candidates.mean(axis=0)
        columns = centred / (np.sqrt((centred**2).mean(axis=0)) + 1e-6)
        overlap = self._weighted_terms @ columns
        novelty = self._weight @ columns**2 - ((self._covariance @ overlap) * overlap).sum(axis=1)
        support = (self._weight * self._misfit) @ columns
        variance = TRIED_VARIANCES[:, None, None] * self.size[:, None]
        stretch = 1 + variance * np.maximum(novelty, 0)
        return (variance * support**2 / stretch - np.log(stretch)).sum(axis=1).max(axis=0) / 2


def _pulled(squares: Array, count: Array, usual: Array | float, pull: float) -> Array:
    """A variance from `count` degrees of freedom, and `pull` more that agree with `usual`."""
    return (squares + pull * usual) / (count + pull)
