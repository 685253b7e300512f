"""The statistics on which a simulated panel is matched to a real one, from ratings as observed."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import poch

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.effects import Fit, fit_means
from panelsim.ratings.terms import MOST_LEVELS, POSITION, Terms

Array = NDArray[np.float64]


class Estimate(NamedTuple):
    value: float = np.nan  # NaN where the study's layout cannot show it
    error: float = np.nan


@dataclass(frozen=True)
class Statistics:
    """The variances of levels, scale use and sittings are what is left beyond sampling noise."""

    mean: Estimate
    product_variance: Estimate
    residual_variance: Estimate  # after assessor and product
    level_variance: Estimate
    scale_use_variance: Estimate  # of an assessor's SD, relative to the mean of all
    noise_share: Estimate  # of the residual variance, from replicates
    sitting_variance: Estimate
    first_sample: Estimate
    drift: Estimate  # a sample, after the first
    contrast: Estimate  # the slope on the previous product's panel mean


def measure(ratings: CodedRatings) -> Statistics:
    ratings = _in_serving_order(ratings)
    who, fit = ratings.assessor, _plain_fit(ratings)
    count, squares = np.bincount(who), np.bincount(who, fit.residuals**2)
    spare = max(len(who) - ratings.n_assessors - ratings.n_products + 1, 1)
    variance = max(squares.sum() / spare, 1e-12)
    return Statistics(
        Estimate(ratings.rating.mean()),
        Estimate(fit.means.var(ddof=1)),
        Estimate(variance, variance * _relative_error(squares, count - 1)),
        _excess(fit.levels, variance / count),
        _scale_use(squares[count > 2].astype(float), count[count > 2] - 1),
        _noise_share(ratings, fit.residuals, variance),
        _sitting_variance(ratings, fit.residuals, variance),
        *_order_effects(ratings, fit, variance),
    )


def _in_serving_order(ratings: CodedRatings) -> CodedRatings:
    order = np.lexsort((ratings.position, ratings.session, ratings.assessor))
    return replace(ratings, **{each.name: getattr(ratings, each.name)[order] for each in fields(ratings)[:5]})


def _plain_fit(ratings: CodedRatings) -> Fit:
    """By assessor and product alone."""
    none = np.zeros_like(ratings.position)
    return fit_means(Terms(replace(ratings, position=none, session=none)))


def _relative_error(squares: NDArray[Any], df: NDArray[np.intp]) -> float:
    """Of their pooled variance. People are what was sampled, and some mark far more widely than others."""
    if not squares.any():
        return 0.0
    departures, people = squares - df * squares.sum() / df.sum(), np.count_nonzero(df)
    # The last factor gives the 90% range of Student's t, and allows for the skew of variances.
    return float(np.sqrt(departures @ departures) / squares.sum() * (1 + 3 / people))


def _excess(values: Array, by_chance: Array) -> Estimate:
    if len(values) < 3:
        return Estimate()
    excess = (values - values.mean()) ** 2 * len(values) / (len(values) - 1) - by_chance
    return Estimate(excess.mean(), excess.std() / np.sqrt(len(values)))


def _scale_use(squares: Array, df: NDArray[np.intp]) -> Estimate:
    if not squares.any():
        return Estimate()
    expected = poch(df / 2, 0.5) * np.sqrt(2 / df)  # the mean SD of normal samples, over the true one
    spread = np.sqrt(squares / df) / expected
    spread /= spread.mean()
    return _excess(spread, spread**2 * (1 - expected**2))


def _within(group: NDArray[np.intp], values: Array) -> tuple[float, int]:
    """The sum of squares within groups, and its degrees of freedom."""
    group = np.unique(group, return_inverse=True)[1]
    counts = np.bincount(group)
    return float(values @ values - (np.bincount(group, values) ** 2 / counts).sum()), len(values) - len(
        counts
    )


def _noise_share(ratings: CodedRatings, residuals: Array, variance: float) -> Estimate:
    squares, df = _within(ratings.assessor * ratings.n_products + ratings.product, residuals)
    return Estimate(share := squares / df / variance, share * np.sqrt(2 / df)) if df else Estimate()


def _sitting_variance(ratings: CodedRatings, residuals: Array, variance: float) -> Estimate:
    inside, inside_df = _within(ratings.assessor * (ratings.session.max() + 1) + ratings.session, residuals)
    between_df = len(residuals) - ratings.n_assessors - inside_df
    if not between_df or not inside_df:
        return Estimate()
    size = len(residuals) / (len(residuals) - inside_df)
    between = (float(residuals @ residuals) - inside) / between_df
    return Estimate((between - inside / inside_df) / size, variance * np.sqrt(2 / between_df) / size)


def _order_effects(ratings: CodedRatings, plain: Fit, variance: float) -> tuple[Estimate, Estimate, Estimate]:
    """The first sample's lift and the drift after it summarise the serving effects.

    Contrast is read from the previous product's mean. The assessor's own previous rating would not do:
    once their level is fitted, it gives a slope near −0.2 even in a shuffled order.
    """
    terms, position = Terms(ratings), ratings.position
    fit, places = fit_means(terms), np.unique(position.clip(0, MOST_LEVELS), return_counts=True)
    if POSITION not in terms.factors or POSITION in fit.confounding.with_products or 1 not in places[0]:
        return Estimate(), Estimate(), Estimate()
    columns, (place, count) = terms.factors[POSITION], places
    later = count * (place > 1) / np.maximum(count[place > 1].sum(), 1)

    def contrast(weights: Array) -> Estimate:
        error = np.sqrt(variance * weights @ fit.inverse[columns, columns] @ weights)
        return Estimate(float(weights @ fit.effects[columns]), float(error))

    steps = place - later @ place
    drift = contrast(later * steps / (later @ steps**2)) if np.count_nonzero(later) > 1 else Estimate()
    follows = (np.diff(position, prepend=-9) == 1) & (np.diff(ratings.assessor, prepend=-1) == 0)
    before = np.roll(plain.means[ratings.product] - plain.means.mean(), 1) * (follows & (position > 1))
    before = fit_means(Terms(replace(ratings, rating=before))).residuals
    size = float(before @ before) + 1e-6
    lift = contrast((place == 1) - later) if later.any() else Estimate()
    return lift, drift, Estimate(float(before @ fit.residuals) / size, np.sqrt(variance / size))
