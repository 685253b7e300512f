"""Tests of whether a trait goes with taste or with general liking.

A trait may also go with noise, or with a wide or narrow use of the scale. Neither is taste, and neither
passes these tests. docs/methods/decision.md gives the reasoning.

Every test takes the worse of two variances. Each person's own allows for unequal noise. The pooled one
guards a small category that happens to hold none of a distant minority.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtr, ndtri

from panelsim.ratings.table import Scale
from panelsim.segmentation.means import Array
from panelsim.segmentation.who.levels import MOST_CODES, Levels

# How a trait's risk of a false link is shared among its three tests. Pattern has the most directions.
PATTERN, REVERSAL, LIKING = 0.7, 0.1, 0.2
AMPLY = 1.5  # rounding and the scale's ends hide part of any difference in width
BEND = 0.2  # the scale's ends bend a stretched set of preferences by about this share of the stretch
MOST_AXES = 30
LEAST_WEIGHT = 0.1  # of an axis that looks like noise, since a trait can reveal what ratings alone do not


class Link(NamedTuple):
    """p-values for one trait alone. The smaller of `taste` and `liking` is that of any link."""

    taste: float = np.nan
    liking: float = np.nan
    strength: float = np.nan  # of the panel's own preferences, which is taste or else scale use


@dataclass(frozen=True, eq=False)
class Pattern:
    """The departures that no stretching of the panel's preferences would give, on their principal axes."""

    scores: Array  # assessors by axes
    along: Array  # each assessor's departure in the direction that was left out
    bend: Array  # by axes: the variance that one unit of `along` may spill onto each

    @classmethod
    def of(cls, departures: Array, preferences: Array) -> Self:
        """Each axis counts by its ratio of taste to noise, and the median axis stands for noise."""
        preferences = preferences / max(float(np.linalg.norm(preferences)), 1e-9)
        along = departures @ preferences
        across = departures - np.outer(along, preferences)
        variances, axes = np.linalg.eigh(across.T @ across / len(across))
        variances, axes = variances[variances > 1e-9], axes[:, variances > 1e-9]
        noise = np.median(variances) if len(variances) else 1
        weights = (np.maximum(variances / noise - 1, LEAST_WEIGHT) / variances)[-MOST_AXES:]
        scores = across @ axes[:, -MOST_AXES:] * np.sqrt(weights)
        return cls(scores, along, BEND**2 * weights / max(len(variances), 1))

    def p_value(self, known: NDArray[np.bool_], contrast: Array) -> float:
        scores = self.scores[known] - self.scores[known].mean(axis=0)
        if np.abs(scores).max(initial=0) < 1e-9:
            return 1.0
        terms, spilt = contrast[:, None] * scores, np.diag(self.bend) * (contrast @ self.along[known]) ** 2
        statistic = float((terms.sum(axis=0) ** 2).sum())
        own, pooled = terms.T @ terms, scores.T @ scores * np.mean(contrast**2)
        return max(_tail(statistic, own + spilt), _tail(statistic, pooled + spilt))


@dataclass(frozen=True, eq=False)
class Habits:
    """What each assessor's ratings show, worked out without regard to any trait."""

    departures: Array  # by products: from the panel's means and from their own, and 0 where not rated
    pattern: Pattern
    agreement: Array  # with the panel's preferences
    side: Array  # the agreement, less what a wide use of the scale could add to it
    level: Array  # the median, which the ends of the scale do not drag as they do a noisy rater's mean
    lift: Array  # the level, less what a wide use of the scale could add to it

    @classmethod
    def of(cls, adjusted: Array, means: Array, felt: Array, scale: Scale) -> Self:
        """Taste is read from `felt` liking, since the ends of the scale squeeze a generous rater's marks."""
        rated = ~np.isnan(adjusted)
        own, panel = _centred(felt, rated), _centred(np.nanmean(felt, axis=0), rated)
        level = np.nanmedian(adjusted - means, axis=1) + means.mean()
        width = np.sqrt((_centred(adjusted, rated) ** 2).sum(axis=1) / (rated.sum(axis=1) - 1).clip(1))
        stretch = (level.mean() - (scale.low + scale.high) / 2) / max(width.mean(), 1e-9)
        return cls(
            own - panel,
            Pattern.of(own - panel, panel.mean(axis=0)),
            ((own - panel) * panel).sum(axis=1),
            _side(own, panel, rated.sum(axis=1)),
            level,
            level - AMPLY * stretch * width,
        )

    def link(self, known: NDArray[np.bool_], values: pd.Series, levels: Levels) -> Link:
        """`values` and `levels` are those of the `known` assessors."""
        scores = np.column_stack([self.agreement, self.side, self.level, self.lift])[known]
        scores, links = scores - scores.mean(axis=0), []
        for contrast, share in _contrasts(values, levels):
            contrast = contrast - contrast.mean()
            z = _z(contrast, scores)
            taste = min(self.pattern.p_value(known, contrast) / PATTERN, _both(*z[:2]) / REVERSAL)
            links.append(np.array([taste, _both(*z[2:]) / LIKING, 2 * ndtr(-abs(z[0]))]) / share)
        return Link(*np.min(links, axis=0).clip(max=1).tolist())


def _centred(values: Array, rated: NDArray[np.bool_]) -> Array:
    values = np.where(rated, values, 0)
    return (values - values.sum(axis=1, keepdims=True) / rated.sum(axis=1, keepdims=True)) * rated


def _side(own: Array, panel: Array, tasted: NDArray[np.intp]) -> Array:
    """A wider scale raises agreement and its square together. Siding against the panel lowers only the first.

    Unless people's agreement varies beyond noise, nobody sides against the panel, and this is 0.
    """
    along = (own * panel).sum(axis=1) / np.linalg.norm(panel, axis=1).clip(1e-9)
    square = along**2 - ((own**2).sum(axis=1) - along**2) / (tasted - 2).clip(1)  # less the noise in it
    if square.mean() <= along.mean() ** 2:
        return np.zeros(len(along))
    return along - AMPLY * along.mean() / (2 * square.mean()) * square


def _contrasts(values: pd.Series, levels: Levels) -> list[tuple[Array, float]]:
    """A trend in a number, and each category against the rest, with their shares of the risk."""
    count = len(levels.names) if len(levels.names) > 2 else 1
    each = [(levels.codes == code).astype(float) for code in range(count)]
    if not pd.api.types.is_numeric_dtype(values):
        return [(contrast, 1 / count) for contrast in each]
    trend = ndtri(values.rank().to_numpy() / (len(values) + 1))
    if values.nunique() > MOST_CODES or count == 1:
        return [(trend, 1)]
    return [(trend, 0.5), *((contrast, 0.5 / count) for contrast in each)]


def _z(contrast: Array, scores: Array) -> Array:
    own, pooled = contrast**2 @ scores**2, contrast @ contrast * scores.var(axis=0)
    return contrast @ scores / np.sqrt(np.maximum(own, pooled).clip(1e-12))


def _tail(statistic: float, covariance: Array) -> float:
    """Of a normal vector's squared length, by the chi-square with the same first three moments."""
    first, second, third = ((np.linalg.eigvalsh(covariance) ** power).sum() for power in (1, 2, 3))
    df = second**3 / third**2
    return float(chdtrc(df, max(df + (statistic - first) * second / third, 0)))


def _both(first: float, second: float) -> float:
    """For a claim that needs two signs to point the same way."""
    return float(2 * ndtr(-min(abs(first), abs(second)))) if first * second > 0 else 1.0
