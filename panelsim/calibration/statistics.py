"""The statistics on which a simulated panel is matched to a real one, from ratings as observed."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import poch

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.effects import Fit, fit_means
from panelsim.ratings.terms import Terms

Array = NDArray[np.float64]


class Figure(NamedTuple):
    value: float = np.nan  # NaN where the study's layout cannot show it
    error: float = np.nan


@dataclass(frozen=True)
class Statistics:
    """The variances of levels, scale use and sittings are what is left beyond sampling noise."""

    mean: Figure
    product_variance: Figure
    residual_variance: Figure  # after assessor and product
    level_variance: Figure
    scale_use_variance: Figure  # of an assessor's SD, relative to the mean of all
    noise_share: Figure  # of the residual variance, from replicates
    sitting_variance: Figure
    first_sample: Figure
    drift: Figure  # a sample, after the first
    contrast: Figure  # the slope on the previous product's panel mean


def measure(ratings: CodedRatings) -> Statistics:
    ratings = _in_serving_order(ratings)
    who, fit = ratings.assessor, _plain_fit(ratings, ratings.rating)
    count, squares = np.bincount(who), np.bincount(who, fit.residuals**2)
    spare = max(len(who) - ratings.n_assessors - ratings.n_products + 1, 1)
    variance = max(squares.sum() / spare, 1e-12)
    return Statistics(
        Figure(ratings.rating.mean()),
        Figure(fit.means.var(ddof=1)),
        Figure(variance),
        _excess(fit.levels, variance / count),
        _scale_use(squares[count > 2].astype(float), count[count > 2] - 1),
        _noise_share(ratings, fit.residuals, variance),
        _sitting_variance(ratings, fit.residuals, variance),
        *_order_effects(ratings, fit, variance),
    )


def _in_serving_order(ratings: CodedRatings) -> CodedRatings:
    order = np.lexsort((ratings.position, ratings.session, ratings.assessor))
    return replace(ratings, **{each.name: getattr(ratings, each.name)[order] for each in fields(ratings)[:5]})


def _plain_fit(ratings: CodedRatings, values: Array) -> Fit:
    """By assessor and product alone."""
    none = np.zeros_like(ratings.position)
    return fit_means(Terms(replace(ratings, rating=values, position=none, session=none)))


def _excess(values: Array, by_chance: Array) -> Figure:
    if len(values) < 3:
        return Figure()
    excess = (values - values.mean()) ** 2 * len(values) / (len(values) - 1) - by_chance
    return Figure(excess.mean(), excess.std() / np.sqrt(len(values)))


def _scale_use(squares: Array, df: NDArray[np.intp]) -> Figure:
    if not squares.any():
        return Figure()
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


def _noise_share(ratings: CodedRatings, residuals: Array, variance: float) -> Figure:
    squares, df = _within(ratings.assessor * ratings.n_products + ratings.product, residuals)
    return Figure(share := squares / df / variance, share * np.sqrt(2 / df)) if df else Figure()


def _sitting_variance(ratings: CodedRatings, residuals: Array, variance: float) -> Figure:
    inside, inside_df = _within(ratings.assessor * (ratings.session.max() + 1) + ratings.session, residuals)
    between_df = len(residuals) - ratings.n_assessors - inside_df
    if not between_df or not inside_df:
        return Figure()
    size = len(residuals) / (len(residuals) - inside_df)
    between = (float(residuals @ residuals) - inside) / between_df
    return Figure((between - inside / inside_df) / size, variance * np.sqrt(2 / between_df) / size)


def _order_effects(ratings: CodedRatings, fit: Fit, variance: float) -> tuple[Figure, Figure, Figure]:
    """Contrast is read from the previous product's mean. The assessor's own previous rating would not do:
    once their level is fitted, it gives a slope near −0.2 even in a shuffled order."""
    position, first = ratings.position, ratings.position == 1
    if not first.any():
        return Figure(), Figure(), Figure()
    follows = (np.diff(position, prepend=-9) == 1) & (np.diff(ratings.assessor, prepend=-1) == 0) & ~first
    before = np.roll(fit.means[ratings.product] - fit.means.mean(), 1) * follows
    terms = np.array(
        [_plain_fit(ratings, each.astype(float)).residuals for each in (first, position, before)]
    )

    def slopes(columns: Array) -> list[Figure]:
        inverse = np.linalg.inv(columns @ columns.T + 1e-6 * np.eye(len(columns)))
        return list(map(Figure, inverse @ columns @ fit.residuals, np.sqrt(variance * inverse.diagonal())))

    return slopes(terms[:1])[0], slopes(terms)[1], slopes(terms)[2]
