"""From rating categories to scores on the latent scale, by an ordered probit."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.effects import serving_effects

Array = NDArray[np.float64]

MOST_CATEGORIES = 32  # a line scale is cut into this many
ROUNDS = 6
CROWDED = 0.25  # the chance of a rating falling in its category
WIDE = 1.4  # a category's width, in SDs of a rating
SCALE_USE = 0.2  # SD of the log of an assessor's spread, as in real panels
GRID = np.linspace(-7, 7, 281)


@dataclass(frozen=True)
class LatentScale:
    """Cut points on a scale where all ratings together have mean 0 and variance 1."""

    cuts: Array
    values: Array  # the mean rating in each category
    careless_mean: float  # of the scores of someone who answers at random
    careless_variance: float

    def expected_rating(self, mean: Array, spread: Array) -> Array:
        """The mean rating of normal latent liking."""
        rating = np.full(np.broadcast_shapes(mean.shape, spread.shape), self.values[0])
        for cut, step in zip(self.cuts, np.diff(self.values), strict=True):
            rating += step * ndtr((mean - cut) / spread)
        return rating


class OrderedProbit:
    """Latent liking = product + serving effects + the assessor's level + normal noise."""

    def __init__(self, ratings: CodedRatings) -> None:
        self._ratings, category = ratings, _categories(ratings.rating)
        counts = np.bincount(category)
        below = np.cumsum(counts)[:-1] / len(category)
        cuts, tasters = ndtri(below), np.bincount(ratings.product)
        mean, spread = np.zeros(len(category)), np.ones(len(category))
        for done in range(ROUNDS):
            score, unseen = _Intervals(category, cuts, mean, spread).moments()
            centre, size = score.mean(), np.sqrt(score.var() + unseen.mean())
            score, unseen = (score - centre) / size, unseen / size**2
            if done in (0, ROUNDS - 1):
                self._serving = serving_effects(replace(ratings, rating=score))[0]
            means = np.bincount(ratings.product, score - self._serving) / tasters
            fixed = means[ratings.product] + self._serving
            level, spread, total_spread = _from_other_ratings(ratings, score - fixed, unseen.mean())
            mean = fixed + level
            cuts = _marginal_quantiles(fixed, total_spread, below)
        self._intervals = _Intervals(category, cuts, mean, spread)
        self._score = self._intervals.moments()[0]
        values = np.bincount(category, ratings.rating) / counts
        careless = _careless_moments(ratings, values, np.bincount(category, self._score) / counts)
        self.scale = LatentScale(cuts, values, *careless)

    def scores(self, quantiles: Array | None = None) -> Array:
        """Assessors by products: expected latent liking less serving effects, NaN where not rated.

        Expected values pile up in a wide category, such as a crowded top box, and a pile looks like
        a segment. Given uniform `quantiles`, those ratings are spread through their category instead.
        """
        ratings, score = self._ratings, self._score
        if quantiles is not None:
            drawn = self._intervals.quantile(quantiles[ratings.assessor, ratings.product])
            wide = self._intervals.high - self._intervals.low > WIDE
            score = np.where(wide & (self._intervals.mass > CROWDED), drawn, score)
        with np.errstate(invalid="ignore"):
            return ratings.cell_totals(score - self._serving) / ratings.cell_totals()


class _Intervals:
    """Normal variables, each known to lie in its rating's category."""

    def __init__(self, category: NDArray[np.intp], cuts: Array, mean: Array, spread: Array) -> None:
        edges = np.concatenate([[-20], cuts, [20]])
        low, high = (edges[category] - mean) / spread, (edges[category + 1] - mean) / spread
        # Mirrored into the lower tail and kept short of its far end, so the integral stays precise.
        side = np.where(low + high > 0, -1.0, 1.0)
        low, high = np.minimum(side * low, side * high), np.maximum(side * low, side * high)
        beyond = np.minimum(high + 25, 0)
        self.low, self.high = low - beyond, high - beyond
        self.origin, self.unit = mean + side * spread * beyond, side * spread
        self.below = ndtr(self.low)
        self.mass = np.maximum(ndtr(self.high) - self.below, 1e-300)

    def moments(self) -> tuple[Array, Array]:
        ends = np.array([self.low, self.high])
        at_low, at_high = np.exp(-(ends**2) / 2) / (np.sqrt(2 * np.pi) * self.mass)
        shift = np.clip(at_low - at_high, self.low, self.high)
        variance = np.clip(1 + self.low * at_low - self.high * at_high - shift**2, 0, 1)
        return self.origin + self.unit * shift, self.unit**2 * variance

    def quantile(self, share: Array) -> Array:
        return self.origin + self.unit * np.clip(ndtri(self.below + share * self.mass), self.low, self.high)


def _categories(rating: Array) -> NDArray[np.intp]:
    values, category, counts = np.unique(rating, return_inverse=True, return_counts=True)
    if len(values) <= MOST_CATEGORIES:
        return category
    # Equal steps on the normal scale keep detail in the tails, and ties stay together.
    middle = ndtri((np.cumsum(counts) - counts / 2) / len(rating))
    step = np.digitize(middle, np.linspace(-2.6, 2.6, MOST_CATEGORIES - 1))
    return np.unique(step, return_inverse=True)[1][category]


def _from_other_ratings(ratings: CodedRatings, residual: Array, unseen: float) -> tuple[Array, Array, float]:
    """Each rating's level and spread as the assessor's other ratings predict them, and the whole spread."""
    others = np.bincount(ratings.assessor)[ratings.assessor] - 1
    their_sum = np.bincount(ratings.assessor, residual)[ratings.assessor] - residual
    total = max(float(np.mean(residual**2) + unseen), 0.01)
    between = float(np.clip((residual * their_sum).sum() / max(others.sum(), 1), 1e-3 * total, 0.9 * total))
    noise = total - between
    doubt = 1 / (1 / between + others / noise)
    return doubt * their_sum / noise, np.sqrt(noise + doubt), total**0.5


def _marginal_quantiles(fixed: Array, spread: float, below: Array) -> Array:
    """Quantiles of the latent scale, which is a mixture over products and over people's use of the scale."""
    step = GRID[1] - GRID[0]
    weights = np.bincount(np.rint((fixed.clip(GRID[0], GRID[-1]) - GRID[0]) / step).astype(np.intp))
    used = np.flatnonzero(weights)
    nodes, chances = np.polynomial.hermite_e.hermegauss(3)
    stretched = GRID[:, None, None] * np.exp(SCALE_USE * nodes[:, None] + SCALE_USE**2)
    below_grid = ndtr((stretched - GRID[used]) / spread)
    cumulative = np.einsum("gsp,s,p->g", below_grid, chances / chances.sum(), weights[used] / len(fixed))
    return np.interp(ndtri(below), ndtri(cumulative.clip(1e-300, 1 - 1e-16)), GRID)


def _careless_moments(ratings: CodedRatings, values: Array, scores: Array) -> tuple[float, float]:
    points = int(ratings.scale.high - ratings.scale.low) + 1 if ratings.scale.has_categories else 101
    answers = np.interp(np.linspace(values[0], values[-1], points), values, scores)
    return float(answers.mean()), float(answers.var())
