"""Each assessor's traits: their weights on the ways in which people depart from the panel's mean.

    rating = mean(recipe) + traits . ways(recipe) + noise

Traits scatter about the centre of a segment, and the centres about 0. The fit is variational Bayes, and
segments are added while they raise its bound on the evidence.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled.matrices import invert_each
from panelsim.modelling.pooled.observed import Cells
from panelsim.ratings.k_means import k_means

MOST_SEGMENTS = 8
ASSESSORS_A_SEGMENT = 15
LEAST_VARIANCE = 1e-5
TRAIT_PULL = 30.0  # assessors' worth of pull towards one variance for all traits
MOST_ROUNDS, SETTLED = 8, 0.5  # a round that gains less log evidence than this is the last
SEGMENT_COST = 2.0  # in log evidence


class Traits(NamedTuple):
    mean: Array  # assessors by traits
    covariance: Array  # assessors by traits by traits


@dataclass(frozen=True)
class Tastes:
    ways: Array  # recipes by traits. The first trait is the assessor's level
    noise: float
    within: Array  # each trait's variance inside a segment
    shares: Array  # of the segments
    centres: Array  # segments by traits
    doubt: Array  # segments by traits by traits: the centres' covariance
    between: float = 0.0  # the variance of a centre's traits
    centres_cost: float = 0.0  # the centres' divergence from their prior

    @property
    def size(self) -> float:
        """The variance of a trait over the whole panel."""
        return float(self.within[-1] + self.between)

    def traits(self, cells: Cells) -> Traits:
        return _Given(self, cells).traits(self)


def fit_tastes(ways: Array, cells: Cells, noise: float, rng: np.random.Generator) -> Tastes:
    """`cells` hold departures from the mean. Traits after the first have a variance of about 1."""
    size = ways.shape[1]
    within = np.append(0.2, np.ones(size - 1))
    best = Tastes(ways, noise, within, np.ones(1), np.zeros((1, size)), np.zeros((1, size, size)))
    for _ in range(3):
        best = _Given(best, cells).with_variances(best)
    given = _Given(best, cells)
    most, points = given.memberships(best)[1], given.own_means[:, 1:]
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]  # segments lie along the first axes
    alike = np.full(size - 1, np.median(best.within) / 3)  # a trait's own variance would hide a split in it
    start = replace(best, within=np.append(best.within[0], alike), between=best.within[-1] / 2)
    for count in (2, 3, 4, 6, MOST_SEGMENTS):
        if size == 1 or count * ASSESSORS_A_SEGMENT > len(points):
            break
        leading = points[:, :count].copy()
        memberships = np.eye(count)[k_means(leading, np.ones_like(leading), count, 8, rng)]
        tastes, evidence = _settled(start, cells, memberships, most + SEGMENT_COST * count)
        if evidence - SEGMENT_COST * count > most:
            best, most = tastes, evidence - SEGMENT_COST * count
        elif count > 2:
            break
    return best


def _settled(tastes: Tastes, cells: Cells, memberships: Array, rival: float) -> tuple[Tastes, float]:
    """The segments and their evidence, once that has stopped rising or cannot reach the `rival`."""
    evidence = -np.inf
    for left in reversed(range(MOST_ROUNDS)):
        given, before = _Given(tastes, cells), evidence
        for _ in range(3):
            tastes = given.with_centres(tastes, memberships)
            memberships, evidence = given.memberships(tastes)
        gain = evidence - before
        if not left or gain < SETTLED or evidence + 2 * gain < rival:
            break
        tastes = given.with_variances(tastes, memberships)
    return tastes, evidence


class _Given:
    """What each assessor's ratings say, given the variances of `tastes`, whatever the centres may be."""

    def __init__(self, tastes: Tastes, cells: Cells) -> None:
        self.tastes, self._cells = tastes, cells
        (recipes, size), precision = tastes.ways.shape, 1 / tastes.within
        products = (tastes.ways[:, :, None] * tastes.ways[:, None]).reshape(recipes, -1)
        self.covariance = (cells.weight @ (products / tastes.noise)).reshape(-1, size, size)
        volume = invert_each(self.covariance, precision)
        support = cells.totals @ tastes.ways / tastes.noise
        self.own_means = np.einsum("nab,nb->na", self.covariance, support)
        self._base = -(
            volume + len(support) * np.log(tastes.within).sum() + cells.count * np.log(tastes.noise)
            + cells.squares / tastes.noise - (support * self.own_means).sum()
        ) / 2  # fmt: skip

    @cached_property
    def _flat(self) -> Array:
        return self.covariance.reshape(len(self.covariance), -1)

    def with_centres(self, tastes: Tastes, memberships: Array) -> Tastes:
        precision, sizes, size = 1 / tastes.within, memberships.sum(axis=0), len(tastes.within)
        unknown = (memberships.T @ self._flat).reshape(-1, size, size) * np.outer(precision, precision)
        prior = np.append(tastes.within[0] / 4, np.full(size - 1, tastes.between))
        doubt = np.linalg.inv(sizes[:, None, None] * np.diag(precision) - unknown + np.diag(1 / prior))
        centres = np.einsum("gab,gb->ga", doubt, memberships.T @ self.own_means * precision)
        unsure = np.einsum("gaa->ga", doubt) / prior
        cost = (centres**2 / prior + unsure - 1).sum() - np.linalg.slogdet(doubt / prior)[1].sum()
        between = ((centres[:, 1:] ** 2).sum() + 0.5) / ((1 - unsure[:, 1:]).sum() + 1)
        shares = (sizes + 1) / (sizes + 1).sum()
        return replace(
            tastes, shares=shares, centres=centres, doubt=doubt, between=between, centres_cost=cost / 2
        )

    def memberships(self, tastes: Tastes) -> tuple[Array, float]:
        """Assessors by segments, and the bound on the log evidence."""
        precision = 1 / tastes.within
        second = tastes.doubt + tastes.centres[:, :, None] * tastes.centres[:, None]
        pulled = (second * np.outer(precision, precision)).reshape(len(second), -1)
        odds = self.own_means @ (tastes.centres * precision).T + np.log(tastes.shares)
        odds += (self._flat @ pulled.T - np.einsum("gaa->ga", second) @ precision) / 2
        most = odds.max(axis=1, keepdims=True)
        chances = np.exp(odds - most)
        total = chances.sum(axis=1, keepdims=True)
        return chances / total, float(self._base + (most + np.log(total)).sum() - tastes.centres_cost)

    def _means(self, tastes: Tastes) -> Array:
        """Assessors by traits by the segment that they might be in."""
        pulled = self.covariance.reshape(-1, len(tastes.within)) @ (tastes.centres / tastes.within).T
        return self.own_means[..., None] + pulled.reshape(*self.own_means.shape, -1)

    def with_variances(self, tastes: Tastes, memberships: Array | None = None) -> Tastes:
        """MacKay's updates, which are far quicker than EM's where each assessor's ratings say little."""
        cells, means = self._cells, self._means(tastes)
        memberships = np.ones((len(means), 1)) if memberships is None else memberships
        squares = np.einsum("nag,ng->a", (means - tastes.centres.T) ** 2, memberships)
        learnt = len(means) - np.einsum("naa->a", self.covariance) / tastes.within
        level = (squares[0] + 0.2) / (learnt[0] + 1)
        usual = (squares[1:].sum() + 4 * tastes.within[-1]) / (learnt[1:].sum() + 4)
        others = (squares[1:] + TRAIT_PULL * usual) / (learnt[1:] + TRAIT_PULL)
        within = np.maximum(np.append(level, others), LEAST_VARIANCE)
        mean = np.einsum("nag,ng->na", means, memberships)
        misfit = (cells.weight * (cells.rating - mean @ tastes.ways.T) ** 2).sum()
        if len(tastes.shares) > 1:
            apart = ((means - mean[..., None]) * np.sqrt(memberships[:, None])).swapaxes(1, 2)
            misfit += np.einsum("ngj,nj->", (apart @ tastes.ways.T) ** 2, cells.weight)
        noise = (misfit + tastes.noise) / (max(cells.count - learnt.sum(), 0) + 1)
        return replace(tastes, within=within, noise=max(noise, LEAST_VARIANCE))

    def traits(self, tastes: Tastes) -> Traits:
        means, memberships = self._means(tastes), self.memberships(tastes)[0]
        mean = np.einsum("nag,ng->na", means, memberships)
        apart = (means - mean[..., None]) * np.sqrt(memberships[:, None])
        doubt = np.einsum("g,gab->ab", tastes.shares, tastes.doubt)
        return Traits(mean, self.covariance + apart @ apart.swapaxes(1, 2) + doubt)
