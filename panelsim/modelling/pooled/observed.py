"""The ratings, boiled down to what says which formula is right: their means and their covariance."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from panelsim.modelling.engine import Array, Rows, Tastings
from panelsim.modelling.pooled.smooth import curves_of
from panelsim.modelling.region import Region

MOST_SMOOTHED = 128  # recipes; more can pin down enough terms to do without the smooth surface
MOST_COMPARED = 60  # recipes whose covariance is used
LEVEL_PULL = 1.0  # ratings' worth of pull on an assessor's level


@dataclass(frozen=True)
class Cells:
    """Assessors by recipes: standardised mean ratings, and their weight, which is 0 where not rated."""

    rating: Array
    weight: Array

    @cached_property
    def totals(self) -> Array:
        return self.weight * self.rating

    @cached_property
    def squares(self) -> float:
        return float((self.totals * self.rating).sum())

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.weight))


class Ratings:
    """Standardised ratings, handed out as dense blocks of assessors."""

    def __init__(self, tastings: Tastings) -> None:
        self.tastings = tastings
        self.centre = float(np.average(tastings.rating, weights=tastings.weight))
        spread = np.sqrt(np.average((tastings.rating - self.centre) ** 2, weights=tastings.weight))
        self.unit = float(max(spread, (tastings.scale.high - tastings.scale.low) / 100, 1e-9))
        self.standard = (tastings.rating - self.centre) / self.unit
        self._order = np.argsort(tastings.assessor, kind="stable")
        self._counts = np.bincount(tastings.assessor)
        self._starts = np.cumsum(self._counts) - self._counts

    def cells(self, rows: Rows) -> Cells:
        counts, shape = self._counts[rows], (len(rows), len(self.tastings.levels))
        offsets = np.repeat(self._starts[rows] - np.cumsum(counts) + counts, counts)
        picked = self._order[offsets + np.arange(counts.sum())]
        cell = np.repeat(np.arange(len(rows)), counts) * shape[1] + self.tastings.recipe[picked]
        each, rating = self.tastings.weight[picked], self.standard[picked]
        weight, total = (
            np.bincount(cell, v, shape[0] * shape[1]).reshape(shape) for v in (each, each * rating)
        )
        return Cells(total / np.where(weight > 0, weight, 1), np.asarray(weight, float))


class Observed(NamedTuple):
    """Recipes run from the most rated to the least."""

    order: Rows  # their rows in the tastings
    levels: Array  # varied ingredients by recipes, standardised
    curves: Array
    zero: Array  # where each ingredient's amount is nothing
    smoothed: int  # how many recipes the smooth surface covers: all or none
    known: int  # those, or the compared ones if they are more
    mean: Array
    weight: Array  # of each mean
    noise: float  # the variance left by assessors' levels and recipes' means
    freedom: float  # of that
    scatter: Array  # the cross-products of people's departures, at the first recipes
    people: float  # its degrees of freedom
    variance: Array  # about what its diagonal would be, for one person, if it were all noise


def observe(ratings: Ratings, cells: Cells, region: Region) -> Observed:
    """`cells` are those of a sample of the assessors."""
    mean, weight, noise, freedom = _means(ratings)
    order = np.argsort(-weight, kind="stable")
    compared = order[:MOST_COMPARED]
    scatter, people, variance = _scatter(
        cells.rating[:, compared] - mean[compared], cells.weight[:, compared] > 0
    )
    levels = region.columns(region.levels[order])
    zero = region.columns(np.minimum(region.low, 0)[None])[:, 0].copy()
    smoothed = len(order) * (len(order) <= MOST_SMOOTHED)
    return Observed(
        order, levels, curves_of(levels), zero, smoothed, max(smoothed, len(scatter)), mean[order],
        weight[order], noise, freedom, scatter, people, variance,
    )  # fmt: skip


def _means(ratings: Ratings) -> tuple[Array, Array, float, float]:
    """Each recipe's mean for the average assessor, its weight, and the variance left, with its freedom."""
    who, what, each = ratings.tastings.assessor, ratings.tastings.recipe, ratings.tastings.weight
    weight, own_weight = np.bincount(what, each), np.bincount(who, each)
    level = np.zeros(len(own_weight))
    for _ in range(8):
        mean = np.bincount(what, each * (ratings.standard - level[who])) / weight
        left = ratings.standard - mean[what]
        level = np.bincount(who, each * left) / (own_weight + LEVEL_PULL)
        level -= level.mean()
    left -= (np.bincount(who, each * left) / own_weight)[who]
    freedom = max(len(who) - len(weight) - len(own_weight) + 1, 0)
    return (
        mean,
        weight.astype(float),
        max(float(each @ left**2) / freedom, 1e-5) if freedom else 0.5,
        float(freedom),
    )


def _scatter(left: Array, rated: np.typing.NDArray[np.bool_]) -> tuple[Array, float, Array]:
    """A rating that was not given counts as 0, and the others are scaled up to make good the loss.

    To smooth tastes, that is a complete block with more noise.
    """
    enough = rated.sum(axis=1) > 1
    left, rated, size = left[enough], rated[enough], rated.shape[1]
    if len(left) < 2:
        return np.zeros((0, 0)), 0.0, np.zeros(0)
    counts = rated.sum(axis=1, keepdims=True)
    centred = rated * (left - (rated * left).sum(axis=1, keepdims=True) / counts)
    stretch = len(left) * (1 - 1 / size) / np.maximum((rated * (1 - 1 / counts)).sum(axis=0), 0.5)
    noise = (centred**2).sum() / (counts - 1).sum() + 1e-6
    centred *= stretch
    return centred.T @ centred, len(left) - 1.0, noise * stretch
