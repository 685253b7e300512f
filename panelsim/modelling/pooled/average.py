"""The average over the candidates that evolution visited, at any recipes.

Levels here are standardised, and run ingredients by recipes.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled import smooth
from panelsim.modelling.pooled.evidence import own_size_of, prior_of, tested_parts, work_out
from panelsim.modelling.pooled.evolution import Candidate, weights_of
from panelsim.modelling.pooled.observed import Observed
from panelsim.modelling.pooled.smooth import covariances, curves_of, setting
from panelsim.modelling.pooled.terms import COLUMNS, columns_of

# Where a candidate's covariance is not to be trusted, people may differ in smooth ways that it leaves out.
DISTRUST = np.array([1.0, 3.0, 0.3])
FEWEST_RIVALS, MOST_RIVALS = 0.5, 8.0


class Moments(NamedTuple):
    mean: Array  # of the panel's liking at each recipe
    variance: Array  # of that
    own: Array  # compared recipes by recipes: the covariance of people's departures
    own_variance: Array


def _distrust(ingredients: int) -> Array:
    """The more trios of ingredients, the more products fit by chance what is really a sum of curves."""
    rivals = np.clip(math.comb(ingredients, 3) / 4 - 0.5, FEWEST_RIVALS, MOST_RIVALS)
    return DISTRUST * np.array([rivals, rivals, min(rivals, 1)])


class Posterior:
    """One candidate's Gaussian posterior."""

    def __init__(self, candidate: Candidate, seen: Observed) -> None:
        genes, self.terms, self._seen = candidate.genes, candidate.present, seen
        self._genes, self.shares = genes, smooth.relevance(genes)
        sizes = np.array([setting(genes, which) for which in range(smooth.LENGTH)])
        columns = self._columns(seen.levels)
        columns[-1, 0] = seen.mean
        work = work_out(genes, tested_parts(genes, seen), self.terms, columns, seen)
        mean, variance = np.array([*map(prior_of, self.terms), (0, np.inf)]).T
        self._root = np.linalg.inv(np.linalg.cholesky(work.gram[:-1, :-1] + np.diag(1 / variance)))
        self._coefficients = self._root.T @ (self._root @ (work.gram[-1, :-1] + mean / variance))
        self._white, self._whiten = work.white[:, : seen.smoothed], np.linalg.inv(np.tril(work.factor))
        self._shared = sizes[smooth.MEAN :][: smooth.PARTS] ** 2 * (seen.smoothed > 0)

        self.remainder, self.scale_use = (
            sizes[smooth.REMAINDER] ** 2 * (seen.freedom > 0),
            sizes[smooth.SCALE_USE] ** 2,
        )
        left = work.white[-1] - self._coefficients @ work.white[:-1]
        self.remainders = self.remainder * (left @ self._whiten if seen.smoothed else left * work.scales)

        own, compared = np.array([own_size_of(term) ** 2 for term in self.terms]), len(seen.scatter)
        self._sizes = np.sqrt(own[:, None] + np.outer(self._coefficients[:-1] ** 2, np.arange(COLUMNS) > 0))
        self._middles = columns[:-2, 0].mean(axis=1, keepdims=True)
        ways, personal = self._own_columns(columns), sizes[smooth.OWN :][: smooth.PARTS] ** 2
        whole = personal.sum() + ways.var(axis=1).sum() + self.scale_use * seen.mean.var()
        distrust = (
            _distrust(len(seen.zero))
            * (len(candidate.terms) > 0)
            * compared
            / (sizes[smooth.TRUST] + compared)
        )
        self._personal = personal + distrust * whole
        self._ways = ways[:, :compared]

    def _columns(self, levels: Array) -> Array:
        return columns_of(self.terms, levels, self._seen.zero, self._seen.people > 0)

    def _own_columns(self, columns: Array) -> Array:
        ways = columns[:-2].copy()
        ways[:, 0] -= self._middles
        return (ways * self._sizes[..., None]).reshape(-1, columns.shape[2])

    def _given_means(self, parts: Array, columns: Array) -> tuple[Array, Array, Array]:
        """The mean, and roots of what the smooth surface's covariance loses and the coefficients' adds."""
        explained = self._whiten @ _weighed(self._shared, parts[:, : self._seen.smoothed])
        left = columns[:-1, 0] - self._white[:-1] @ explained
        return self._white[-1] @ explained + self._coefficients @ left, explained, self._root @ left

    def _parts(self, levels: Array, curves: Array) -> Array:
        seen = self._seen
        return covariances(self._genes, seen.levels, seen.curves, levels, curves, seen.known, False)

    def at(self, levels: Array, curves: Array, squares: Array) -> Moments:
        """`squares` is parts by recipes by ingredients: each ingredient's prior variance."""
        parts, columns, prior = self._parts(levels, curves), self._columns(levels), squares @ self.shares
        (mean, explained, doubt), ways = self._given_means(parts, columns), self._own_columns(columns)
        variance = self._shared @ prior - (explained**2).sum(axis=0) + (doubt**2).sum(axis=0)
        own = _weighed(self._personal, parts[:, : self._ways.shape[1]]) + self._ways.T @ ways
        return Moments(mean, variance, own, self._personal @ prior + (ways**2).sum(axis=0))

    def jointly(self, levels: Array, curves: Array) -> tuple[Array, Array]:
        """The mean and covariance of the panel's liking."""
        mean, explained, doubt = self._given_means(self._parts(levels, curves), self._columns(levels))
        prior = _weighed(
            self._shared, covariances(self._genes, levels, curves, levels, curves, len(mean), False)
        )
        return mean, prior - explained.T @ explained + doubt.T @ doubt


def _weighed(variances: Array, parts: Array) -> Array:
    return (variances @ parts.reshape(len(parts), -1)).reshape(parts.shape[1:])


class Average:
    def __init__(self, candidates: Sequence[Candidate], seen: Observed) -> None:
        self.seen, self.members = seen, [Posterior(each, seen) for each in candidates]
        self._weights = weights_of(candidates)
        self.shares, self._remainder, self._remainders, self._scale_use = (
            self._weights @ np.array([getattr(each, name) for each in self.members])
            for name in ("shares", "remainder", "remainders", "scale_use")
        )
        self._places = {recipe.tobytes(): j for j, recipe in enumerate(seen.levels.T)}

    def at(self, levels: Array) -> Moments:
        seen, curves = self.seen, curves_of(levels)
        squares = np.stack([3 * levels.T**2, (curves**2).sum(axis=1).T, np.ones(levels.T.shape)])
        mean, second, own_variance = np.zeros((3, levels.shape[1]))
        own = np.zeros((len(seen.scatter), len(mean)))
        for member, weight in zip(self.members, self._weights, strict=True):
            moments = member.at(levels, curves, squares)
            mean += weight * moments.mean
            second += weight * (moments.variance + moments.mean**2)
            own += weight * moments.own
            own_variance += weight * moments.own_variance
        variance = np.maximum(second - mean**2, 0) + self._remainder
        # What no formula explains of a tested recipe's mean is known from its ratings.
        place = np.array([self._places.get(recipe.tobytes(), -1) for recipe in levels.T])
        tested = np.flatnonzero((place >= 0) & (seen.freedom > 0))
        mean[tested] += self._remainders[place[tested]]
        variance[tested] = np.minimum(variance[tested], seen.noise / seen.weight[place[tested]])
        own += self._scale_use * np.outer(seen.mean[: len(own)], mean)
        return Moments(mean, variance, own, own_variance + self._scale_use * mean**2)

    def change_variance(self, levels: Array) -> Array:
        """Recipes by recipes: the variance of the difference in the panel's liking."""
        curves, some = curves_of(levels), slice(None, None, 3 if len(self.members) > 60 else 1)
        means, covariances = zip(*(each.jointly(levels, curves) for each in self.members[some]), strict=True)
        covariance = np.average(covariances, axis=0, weights=self._weights[some])
        covariance += np.cov(np.transpose(means), bias=True, aweights=self._weights[some])
        apart = (levels[:, :, None] != levels[:, None]).any(axis=0)
        variance = np.diag(covariance)
        return np.maximum(variance + variance[:, None] - 2 * covariance, 0) + 2 * self._remainder * apart
