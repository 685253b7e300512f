"""The mixture on latent scores.

An assessor in class g scores product j as

    (mean[g, j] + sqrt(spread[g]) * (level + factors . loadings[:, j] + noise[j])) / u

with a normal level, factors and noise, and scale use u squared ~ Gamma(nu / 2, rate nu / 2). A small
share of assessors answer at random and belong to no class. A class is only a part of the model: whether
it is a segment is for `segmentation` to say.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.maximising import LEAST_TAIL, MOST_TAIL

TWO_PEAKS = 2.0  # the distance from which two equal normal classes make two peaks
EVEN_HALVES = math.sqrt(12)  # the distance between the halves of a flat spread, were there no noise at all


@dataclass(frozen=True)
class Model:
    """Parameters in one vector, so that EM steps can be extrapolated."""

    vector: Array  # rows of effects, then log noise; log spreads, log shares with the careless last, 1 / nu
    n_factors: int
    n_classes: int
    fitness: float = -math.inf  # log-likelihood plus log prior

    @classmethod
    def build(
        cls, level: float, loadings: Array, means: Array, noise: Array, shares: Array, tail: float
    ) -> Self:
        rows = np.vstack([np.full(len(noise), level), loadings, means, np.log(noise)])
        vector = np.concatenate([rows.ravel(), np.zeros(len(means)), np.log(shares), [tail]])
        return cls(vector, len(loadings), len(means))

    def like(self, vector: Array) -> Model:
        return Model(vector, self.n_factors, self.n_classes)

    def changed(self, loadings: Array, means: Array, shares: Array) -> Model:
        """Other tastes, for people who rate in the same way."""
        shares = np.append(shares, np.clip(self.all_shares[-1], 0.005, 0.02))
        return self.build(self.rows[0, 0], loadings, means, self.noise, shares, self.tail)

    @property
    def rows(self) -> Array:
        return self.vector[: -2 * self.n_classes - 2].reshape(self.n_factors + self.n_classes + 2, -1)

    @property
    def rest(self) -> Array:
        return self.vector[-2 * self.n_classes - 2 :]

    @property
    def loadings(self) -> Array:
        """The level, then the taste factors."""
        return self.rows[: self.n_factors + 1]

    @property
    def means(self) -> Array:
        return self.rows[self.n_factors + 1 : -1]

    @property
    def noise(self) -> Array:
        return np.exp(self.rows[-1])

    @property
    def spreads(self) -> Array:
        return np.exp(self.rest[: self.n_classes])

    @property
    def all_shares(self) -> Array:
        shares = np.exp(self.rest[self.n_classes : -1])
        return shares / shares.sum()

    @property
    def shares(self) -> Array:
        """Among assessors who are not careless."""
        shares = self.all_shares[:-1]
        return shares / shares.sum()

    @property
    def tail(self) -> float:
        return min(max(self.vector[-1], LEAST_TAIL), MOST_TAIL)

    @property
    def distances(self) -> Array:
        """Between classes: Mahalanobis, for someone who tasted every product."""
        return self._lengths(self.means[:, None] - self.means)

    @property
    def distances_beyond_scale_use(self) -> Array:
        """The least that is left when either class may use the scale as widely or narrowly as people do."""
        stretch = np.exp(math.sqrt(2 * self.tail) * np.linspace(-1, 1, 9))[:, None, None, None]
        return self._lengths(self.means[:, None] * stretch - self.means / stretch).min(axis=0)

    @property
    def covariance(self) -> Array:
        """Of one person's scores, in a class with a spread of 1."""
        return self.loadings.T @ self.loadings + np.diag(self.noise)

    def _lengths(self, gaps: Array) -> Array:
        precision, spread = np.linalg.inv(self.covariance), np.sqrt(self.spreads)
        return np.sqrt(((gaps @ precision) * gaps).sum(axis=-1)) * 2 / (spread[:, None] + spread)
