"""Tests of whether a trait goes with taste or with general liking.

A trait may also go with noise, or with a wide or narrow use of the scale. Neither is taste, and neither
passes these tests. docs/methods/decision.md gives the reasoning.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtr, ndtri

from panelsim.ratings.table import Scale
from panelsim.segmentation.profiles import Array
from panelsim.segmentation.who.levels import MOST_CODES, Levels

# How a trait's risk of a false link is shared among its three tests. Pattern has the most directions.
PATTERN, REVERSAL, LIKING = 0.7, 0.1, 0.2
MOST_AXES = 30
LEAST_WEIGHT = 0.1  # of an axis that looks like noise, since a trait can reveal what ratings alone do not


class Link(NamedTuple):
    """p-values for one trait alone. The smaller of `taste` and `liking` is that of any link."""

    taste: float = np.nan
    liking: float = np.nan
    strength: float = np.nan  # of the panel's own preferences, which is taste or else scale use


@dataclass(frozen=True, eq=False)
class Habits:
    """What each assessor's ratings show, worked out without regard to any trait."""

    departures: Array  # by products: from the panel's means and from their own, and 0 where not rated
    pattern: Array  # by axes: the departures that no stretching of the panel's preferences would give
    agreement: Array  # with the panel's preferences
    opposition: Array  # to them, beyond what the assessor's own noise would give
    level: Array  # the median, which the ends of the scale do not drag as they do a noisy rater's mean
    side: Array  # how far above the scale's middle, whatever the width used

    @classmethod
    def of(cls, adjusted: Array, means: Array, scale: Scale) -> Self:
        rated = ~np.isnan(adjusted)
        own, panel = _centred(adjusted, rated), _centred(means, rated)
        length = np.linalg.norm(panel, axis=1).clip(1e-9)
        along, rest = (own * panel).sum(axis=1) / length, rated.sum(axis=1) - 2
        noise = ((own**2).sum(axis=1) - along**2) / rest.clip(1)
        lifted = np.nan_to_num(adjusted - (scale.low + scale.high) / 2)
        return cls(
            own - panel,
            _pattern(own - panel, panel.mean(axis=0)),
            ((own - panel) * panel).sum(axis=1),
            (along < 0) * (along**2 - noise),
            np.nanmedian(adjusted - means, axis=1) + means.mean(),
            lifted.sum(axis=1) / np.sqrt((lifted**2).sum(axis=1) * rated.sum(axis=1)).clip(1e-9),
        )

    def link(self, known: NDArray[np.bool_], values: pd.Series, levels: Levels) -> Link:
        """`values` and `levels` are those of the `known` assessors."""
        scores = np.column_stack([self.agreement, -self.opposition, self.level, self.side])[known]
        scores, pattern = scores - scores.mean(axis=0), self.pattern[known] - self.pattern[known].mean(axis=0)
        links = []
        for contrast, share in _contrasts(values, levels):
            contrast = contrast - contrast.mean()
            z = _z(contrast, scores)
            taste = min(_pattern_p_value(contrast, pattern) / PATTERN, _both(*z[:2]) / REVERSAL)
            links.append(np.array([taste, _both(*z[2:]) / LIKING, 2 * ndtr(-abs(z[0]))]) / share)
        return Link(*np.min(links, axis=0).clip(max=1).tolist())


def _centred(values: Array, rated: NDArray[np.bool_]) -> Array:
    values = np.where(rated, values, 0)
    return (values - values.sum(axis=1, keepdims=True) / rated.sum(axis=1, keepdims=True)) * rated


def _pattern(departures: Array, preferences: Array) -> Array:
    """Each principal axis counts by its ratio of taste to noise, and the median axis stands for noise."""
    preferences = preferences / max(float(np.linalg.norm(preferences)), 1e-9)
    across = departures - np.outer(departures @ preferences, preferences)
    variances, axes = np.linalg.eigh(across.T @ across / len(across))
    if not (real := variances > 1e-9).any():
        return across[:, :0]
    weights = np.maximum(variances[real] / np.median(variances[real]) - 1, LEAST_WEIGHT)
    return across @ (axes[:, real] * np.sqrt(weights / variances[real]))[:, -MOST_AXES:]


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


# Both tests take the worse of two variances. Each person's own allows for unequal noise. The pooled one
# guards a small category that happens to hold none of a distant minority.


def _z(contrast: Array, scores: Array) -> Array:
    own, pooled = contrast**2 @ scores**2, contrast @ contrast * scores.var(axis=0)
    return contrast @ scores / np.sqrt(np.maximum(own, pooled).clip(1e-12))


def _pattern_p_value(contrast: Array, pattern: Array) -> float:
    if not pattern.size or np.abs(pattern).max() < 1e-9:
        return 1.0
    terms = contrast[:, None] * pattern
    statistic = float((terms.sum(axis=0) ** 2).sum())
    pooled = pattern.T @ pattern * np.mean(contrast**2)
    return max(_tail(statistic, terms.T @ terms), _tail(statistic, pooled))


def _tail(statistic: float, covariance: Array) -> float:
    """Of a normal vector's squared length, by the chi-square with the same first three moments."""
    first, second, third = ((np.linalg.eigvalsh(covariance) ** power).sum() for power in (1, 2, 3))
    df = second**3 / third**2
    return float(chdtrc(df, max(df + (statistic - first) * second / third, 0)))


def _both(first: float, second: float) -> float:
    """For a claim that needs two signs to point the same way."""
    return float(2 * ndtr(-min(abs(first), abs(second)))) if first * second > 0 else 1.0
