"""Each assessor's place among the panel's patterns, fitted with them by variational EM.

    rating = mean(recipe) + weights . patterns(recipe) + own coefficients . terms(recipe) + noise

The weights come from a mixture of segments with one covariance, and the own coefficients are
independent normals. An assessor's traits are (1, weights, own coefficients).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled.basis import Basis
from panelsim.modelling.pooled.patterns import Patterns

FIRST_OWN = 0.02  # of the ratings' variance, shared among the own terms
MOST_PATTERNS = 5
MOST_SEGMENTS = 6
ASSESSORS_A_PATTERN = 8
ASSESSORS_A_SEGMENT = 25
OWN_PULL = 2.0  # assessors' worth of pull towards one variance for all terms
LEAST_WITHIN = 0.02  # of the weights' variance stays inside segments
LEAST_NOISE = 1e-5


@dataclass(frozen=True)
class Cells:
    """Assessors by recipes: standardised mean ratings, and their weight, which is 0 where not rated."""

    rating: Array
    weight: Array


@dataclass(frozen=True)
class Traits:
    mean: Array  # assessors by traits
    second: Array  # assessors by traits by traits: the expected products
    members: Array  # each segment's expected size
    centres: Array  # segments by traits: its members' mean


@dataclass(frozen=True)
class Tastes:
    patterns: Patterns
    shares: Array  # of the segments
    centres: Array  # segments by weights
    within: Array  # the weights' covariance inside a segment
    own: Array  # the variance of each own coefficient; empty for a lone assessor
    noise: float

    @classmethod
    def starting(cls, basis: Basis, cells: Cells) -> Self:
        """One segment, with the principal components of the ratings as patterns."""
        (n, recipes), counts = cells.weight.shape, cells.weight.sum(axis=0) + 1e-9
        mean = (cells.weight * cells.rating).sum(axis=0) / counts
        rated = cells.weight > 0
        left = rated * (cells.rating - mean)
        left -= rated * left.sum(axis=1, keepdims=True) / rated.sum(axis=1, keepdims=True)
        count = min(MOST_PATTERNS, n // ASSESSORS_A_PATTERN, recipes // 2)
        loadings = np.empty((0, recipes))
        if count:
            sizes, axes = np.linalg.eigh(left.T @ left / (n * rated.mean()))
            loadings = (axes * np.sqrt(np.abs(sizes) / 2)).T[::-1][:count]
        observed = np.vstack([mean, loadings])
        patterns = Patterns.starting(basis, observed, np.tile(counts * 2, (count + 1, 1)))
        own = np.full(len(basis.personal), FIRST_OWN / len(basis.personal))
        own[0] = 0.1
        return cls(patterns, np.ones(1), np.zeros((1, count)), np.eye(count), own[: len(own) * (n > 1)], 0.5)

    def with_patterns(self, patterns: Patterns) -> Self:
        """`patterns` may have more terms."""
        added = len(patterns.basis.personal) - len(self.own) if len(self.own) else 0
        return replace(self, patterns=patterns, own=np.append(self.own, np.full(added, 0.02)))

    def design(self, levels: Array | None = None) -> tuple[Array, Array]:
        """Recipes by traits: what each trait adds to liking, and the variance of that."""
        basis = self.patterns.basis
        mean, variance = self.patterns.tested if levels is None else self.patterns.at(levels)
        columns = (basis.tested if levels is None else basis.at(levels))[:, basis.personal[: len(self.own)]]
        return np.column_stack([mean.T, columns]), np.column_stack([variance.T, np.zeros_like(columns)])

    def traits(self, cells: Cells) -> Traits:
        design, variance = self.design()
        effects, n, count = design[:, 1:], len(cells.weight), len(self.within)
        size, weight = effects.shape[1], cells.weight / self.noise
        prior = np.diag(np.append(np.ones(count), 1 / self.own))
        prior[:count, :count] = np.linalg.inv(self.within)
        products = effects[:, :, None] * effects[:, None]
        np.einsum("jaa->ja", products)[:] += variance[:, 1:]
        covariance = np.linalg.inv(
            (weight @ products.reshape(len(effects), -1)).reshape(n, size, size) + prior
        )
        pull = self.centres @ prior[:count]
        natural = ((weight * (cells.rating - design[:, 0])) @ effects)[:, None] + pull
        means = natural @ covariance
        odds = ((natural * means).sum(axis=2) - (pull[:, :count] * self.centres).sum(axis=1)) / 2
        membership = np.exp(odds - odds.max(axis=1, keepdims=True)) * self.shares
        membership /= membership.sum(axis=1, keepdims=True)
        means = np.concatenate([np.ones((*membership.shape, 1)), means], axis=2)
        weighted = membership[..., None] * means
        second = weighted.swapaxes(1, 2) @ means
        second[:, 1:, 1:] += covariance
        members = membership.sum(axis=0) + 1e-9
        return Traits(second[:, 0], second, members, weighted.sum(axis=0) / members[:, None])

    def improved(self, cells: Cells, steps: int) -> Self:
        tastes = self
        for _ in range(steps):
            tastes = tastes._step(cells, tastes.traits(cells))
        return tastes

    def _step(self, cells: Cells, traits: Traits) -> Self:
        (design, variance), shared = self.design(), len(self.within) + 1
        n, size = traits.mean.shape
        moments = (cells.weight.T @ traits.second.reshape(n, -1)).reshape(-1, size, size)
        totals = (cells.weight * cells.rating).T @ traits.mean
        fitted = (moments @ design[..., None])[..., 0]
        squares = (cells.weight * cells.rating**2).sum() + ((fitted - 2 * totals) * design).sum()
        squares += np.einsum("jaa,ja->", moments, variance)
        noise = max((squares + 0.1) / (np.count_nonzero(cells.weight) + 1), LEAST_NOISE)

        second = traits.second.mean(axis=0)
        turn = _recentring(second, design, shared)
        information = np.einsum("jka,ka->kj", turn[:shared] @ moments, turn[:shared]) + 1e-9
        current = (design @ np.linalg.inv(turn)[:, :shared]).T
        observed = current + turn[:shared] @ (totals - fitted).T / information
        patterns = replace(self.patterns, observed=observed, precision=information / noise).tuned()

        shares = (traits.members + 1) / (traits.members + 1).sum()
        centres = traits.centres @ turn[1:shared].T
        sizes, axes = np.linalg.eigh(np.eye(shared - 1) - (centres.T * traits.members / n) @ centres)
        within = (axes * np.maximum(sizes, LEAST_WITHIN)) @ axes.T
        floor = noise * n / cells.weight.sum() / np.sqrt(n * size / 2)
        own = self._own_variances(traits, np.diag(second)[shared:], floor) if size > 1 else self.own
        return type(self)(patterns, shares, centres, within, own, noise)

    def _own_variances(self, traits: Traits, expected: Array, floor: float) -> Array:
        """EM's step, lengthened where the ratings say little, then pooled over the terms."""
        own = slice(len(self.within) + 1, None)
        unknown = np.einsum("naa->a", traits.second)[own] / len(traits.mean) - (
            traits.mean[:, own] ** 2
        ).mean(0)
        learnt = np.clip(1 - unknown / self.own, 0.01, 1) ** 2
        stepped = self.own * np.clip(1 + 0.7 * (expected / self.own - 1) / learnt, 0.6, 1.6) + 1e-8
        evidence = len(traits.mean) * learnt[1:]
        stepped[1:] = (evidence * stepped[1:] + OWN_PULL * np.mean(stepped[1:])) / (evidence + OWN_PULL)
        return np.maximum(stepped, floor)

    def segmented(self, cells: Cells) -> Self:
        """With segments to start from: a few rounds of k-means on the weights, from far-apart assessors."""
        count, shared = min(MOST_SEGMENTS, len(cells.weight) // ASSESSORS_A_SEGMENT), len(self.within) + 1
        if count < 2 or shared == 1:
            return self
        points = self.traits(cells).mean[:, 1:shared]
        centres = points[:1]
        for _ in range(count - 1):
            distance = ((points[:, None] - centres) ** 2).sum(axis=2).min(axis=1)
            centres = np.vstack([centres, points[np.argsort(distance)[int(0.95 * len(points))]]])
        for _ in range(8):
            members = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1) == np.arange(count)[
                :, None
            ]
            sizes = members.sum(axis=1) + 1
            centres = (members @ points + centres) / sizes[:, None]
        shares = sizes / sizes.sum()
        centres /= points.std(axis=0) + 0.05  # posterior means are shrunk; the centres should not be
        values, axes = np.linalg.eigh(np.eye(shared - 1) - (centres.T * shares) @ centres)
        within = (axes * np.maximum(values, LEAST_WITHIN)) @ axes.T
        return replace(self, shares=shares, centres=centres, within=within)


def _recentring(second: Array, design: Array, shared: int) -> Array:
    """New traits from old: white weights, orthogonal patterns, own coefficients unrelated to either.

    Predictions are unchanged, but EM would take hundreds of steps to make these moves itself.
    """
    turn = np.eye(len(second))
    turn[:shared, :shared] = np.linalg.inv(np.linalg.cholesky(second[:shared, :shared]))
    turn[shared:, :shared] = -np.linalg.solve(second[:shared, :shared], second[:shared, shared:]).T
    patterns = design @ np.linalg.inv(turn)[:, 1:shared]
    patterns -= patterns.mean(axis=0)
    turn[1:shared] = np.linalg.eigh(-patterns.T @ patterns)[1].T @ turn[1:shared]
    return turn
