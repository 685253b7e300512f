"""Between the ballot's categories and the latent scale on which the model works."""

from copy import copy
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import logsumexp, ndtr, ndtri

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.effects import serving_effects
from panelsim.ratings.taste.counts import FEWEST_IN_A_CLASS
from panelsim.ratings.taste.fitting import Scores, posterior
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model
from panelsim.runtime.errors import InputError

MOST_CATEGORIES = 32  # a line scale is cut into this many
FLAT_RUN = 5  # this many equal ratings, and no others, say nothing about taste
WIDE = 1.5  # in SDs of noise. Rounding to narrower categories only adds a little more noise
FEW_CATEGORIES = 7  # so few that classes could sit on them, however noisy the ratings
STRAY = 1e-4  # the chance of any answer, so that no one slip decides
BLOCK = 250  # assessors at a time, which bounds the memory
GRID = np.linspace(-7, 7, 57)


class Ballot:
    """Each rating as an interval of latent liking, on a scale where all together have a variance near 1."""

    def __init__(self, ratings: CodedRatings) -> None:
        self.ratings, self._category = ratings, _categories(ratings.rating)
        counts = np.bincount(self._category)
        self._marks = np.bincount(self._category, ratings.rating) / counts
        self.replicates = ratings.cell_totals()
        matrix = ratings.matrix()
        unvaried = np.nanmax(matrix, axis=1) == np.nanmin(matrix, axis=1)
        if (~unvaried).sum() < FEWEST_IN_A_CLASS:
            raise InputError(
                "Almost everyone gave one score to every product, so no tastes can be told apart."
            )
        self.flat = unvaried & (np.count_nonzero(self.replicates, axis=1) >= FLAT_RUN)
        self.coarse = len(counts) <= 3
        if self.coarse:  # where a run of equal answers is an ordinary thing
            self.flat[:] = False
        heeded = np.bincount(self._category, np.where(self.flat[ratings.assessor], 1e-3, 1))
        self._below = np.cumsum(heeded)[:-1] / heeded.sum()
        edges = np.concatenate([[-20], ndtri(self._below), [20]])
        self._middles = _inside(edges[:-1], edges[1:])
        plain = self._middles[self._category]
        self._serving, self.confounding = serving_effects(replace(ratings, rating=plain))
        self.plain_scores = self._scores(plain)
        self.retest_df = len(plain) - int(np.count_nonzero(self.replicates))
        cell_means = self.plain_scores.matrix[ratings.assessor, ratings.product]
        self.retest_variance = ((plain - self._serving - cell_means) ** 2).sum() / max(self.retest_df, 1)
        # What one rating has beyond the mean of a cell's replicates, which is all that the model sees.
        self.unaveraged_variance = self.retest_variance * self.retest_df / len(plain)
        self._unseen_variance = self._serving.var() + self.unaveraged_variance

    def subset(self, assessors: NDArray[np.intp]) -> Ballot:
        """Some of the assessors, given in rising order, with the whole panel's categories and effects."""
        if len(assessors) == self.ratings.n_assessors:
            return self
        part, rows = copy(self), np.isin(self.ratings.assessor, assessors)
        columns = {
            name: getattr(self.ratings, name)[rows] for name in ("product", "session", "position", "rating")
        }
        renumbered = assessors.searchsorted(self.ratings.assessor[rows])
        part.ratings = replace(
            self.ratings, assessor=renumbered, assessors=self.ratings.assessors[assessors], **columns
        )
        part._category, part._serving = self._category[rows], self._serving[rows]
        part.replicates, part.flat = self.replicates[assessors], self.flat[assessors]
        part.plain_scores = self.plain_scores.subset(assessors)
        return part

    def blurred(self, variance: float, rng: np.random.Generator) -> Ballot:
        """With noise added to every score, by taking out a serving effect that was never there."""
        noisy = copy(self)
        noise = rng.normal(0, np.sqrt(variance), self.replicates.shape)
        noisy._serving = self._serving - noise[self.ratings.assessor, self.ratings.product]
        noisy._unseen_variance -= variance
        noisy.plain_scores = noisy._scores(self._middles[self._category])
        return noisy

    def scores(self, known: Scores, model: Model, rng: np.random.Generator | None) -> Scores:
        """Each rating's latent liking less serving effects, as `model` and the `known` scores place it.

        Expected values pile up in a wide category, such as the top box, and a pile looks like a segment.
        So with `rng`, people and those ratings are drawn at random: one sweep of a Gibbs sampler.
        """
        who, what = self.ratings.assessor, self.ratings.product
        liking, noise = _people(known, model, rng)
        mean = liking[who, what] + self._serving
        spread = np.sqrt(noise[who] * model.noise[what] + self.unaveraged_variance)
        edges = np.concatenate([[-20], self.cuts(model), [20]])
        low, high = ((edges[self._category + side] - mean) / spread for side in (0, 1))
        place = _inside(low, high)
        if rng is not None:
            least = WIDE * np.sqrt(model.noise.mean()) * (len(self._marks) > FEW_CATEGORIES)
            wide = np.flatnonzero(np.diff(edges)[self._category] > least)
            place[wide] = _inside(
                low[wide], high[wide], rng.random(known.matrix.shape)[who[wide], what[wide]]
            )
        latent = mean + spread * place
        return self._scores(latent if rng is None else (latent - latent.mean()) / latent.std())

    def spread_marks(self, rng: np.random.Generator) -> Scores:
        """The marks themselves, each spread evenly over its step of the scale so that none make a heap."""
        rating = self.ratings.rating
        step = np.median(np.diff(np.unique(rating)))
        marks = rating + step * rng.random(len(rating))
        return self._scores((marks - marks.mean()) / marks.std())

    def cuts(self, model: Model) -> Array:
        """The borders at which `model` gives each category its observed share."""
        return np.interp(ndtri(self._below), self._normal_scores(model), GRID)

    def category_scores(self, model: Model) -> Scores:
        """Each category as one score: its mean latent liking, were all ratings spread as `model` says."""
        scores = np.interp(self._middles, self._normal_scores(model), GRID)[self._category]
        return self._scores((scores - scores.mean()) * self._middles[self._category].std() / scores.std())

    def _normal_scores(self, model: Model) -> Array:
        """The normal quantile of the share of all ratings below each point of the grid."""
        within = model.spreads[:, None] * ((model.loadings**2).sum(axis=0) + model.noise)
        stretched = np.outer(GRID, np.exp(np.sqrt(1.5 * model.tail) * np.array([-1, 0, 1]) - model.tail / 2))
        below = ndtr(
            (stretched[:, :, None, None] - model.means) / np.sqrt((within + self._unseen_variance).clip(1e-3))
        )
        tasters = self.replicates.sum(axis=0) / len(self._category)
        cumulative = below @ tasters @ model.shares @ [1 / 6, 2 / 3, 1 / 6]
        return ndtri(cumulative.clip(1e-300, 1 - 1e-16))

    def expected_marks(self, model: Model, mean: Array, spread: Array) -> Array:
        """The mean rating of normal latent liking."""
        marks = np.full(np.broadcast_shapes(mean.shape, spread.shape), self._marks[0])
        for cut, step in zip(self.cuts(model), np.diff(self._marks), strict=True):
            marks += step * ndtr((mean - cut) / spread)
        return marks

    def log_likelihood(self, model: Model, mean: Array, spread: Array) -> float:
        """Of everyone's answers, were each assessor one of these people with normal latent liking."""
        below = ndtr((self.cuts(model) - mean[..., None]) / spread[..., None])
        logs = np.log(np.diff(below, prepend=0, append=1) + STRAY).reshape(len(mean), -1).T.copy()
        cells = self.ratings.assessor, self.ratings.product * len(self._marks) + self._category
        given = csr_array((np.ones(len(self._category)), cells), (len(self.flat), len(logs)))
        blocks = (given[first : first + BLOCK] @ logs for first in range(0, len(self.flat), BLOCK))
        return float(sum(np.sum(logsumexp(each, axis=1) - np.log(len(mean))) for each in blocks))

    def _scores(self, latent: Array) -> Scores:
        ratings, counts = self.ratings, np.bincount(self._category)
        used = counts > 0
        points = int(ratings.scale.high - ratings.scale.low) + 1 if ratings.scale.has_categories else 101
        at_random = np.linspace(self._marks[0], self._marks[-1], points)
        answers = np.interp(
            at_random,
            self._marks[: len(used)][used],
            np.bincount(self._category, latent)[used] / counts[used],
        )
        with np.errstate(invalid="ignore"):
            matrix = ratings.cell_totals(latent - self._serving) / self.replicates
        return Scores(matrix, (answers.mean(), answers.var()), (~self.flat).astype(float), self.coarse)


def _people(known: Scores, model: Model, rng: np.random.Generator | None) -> tuple[Array, Array]:
    """Each assessor's latent liking of each product, and the factor on their noise variance."""
    belief, everyone = posterior(known, model), np.arange(len(known.matrix))
    chances = (belief.membership + 1e-300).cumsum(axis=0)
    drawn = belief.membership.argmax(axis=0)
    if rng is not None:
        drawn = (chances < rng.random(len(everyone)) * chances[-1]).sum(axis=0)
    factors, u, spread = (
        belief.factors[drawn, :, everyone],
        belief.scale_use[drawn, everyone],
        model.spreads[drawn],
    )
    if rng is not None:
        root = np.linalg.cholesky(belief.factor_covariance.T * spread[:, None, None])
        factors += np.einsum("nab,nb->na", root, rng.standard_normal(factors.shape))
    return (model.means[drawn] + factors @ model.loadings) / u[:, None], spread / u**2


def _inside(low: Array, high: Array, quantile: Array | None = None) -> Array:
    """The mean of a standard normal variable between `low` and `high`, or the given quantile of it."""
    # Mirrored into the lower tail and kept short of its far end, so the integral stays precise.
    side = np.where(low + high > 0, -1.0, 1.0)
    low, high = np.minimum(side * low, side * high), np.maximum(side * low, side * high)
    beyond = np.minimum(high + 25, 0)
    low, high = low - beyond, high - beyond
    below = ndtr(low)
    mass = np.maximum(ndtr(high) - below, 1e-300)
    if quantile is None:
        place = (np.exp(-(low**2) / 2) - np.exp(-(high**2) / 2)) / (np.sqrt(2 * np.pi) * mass)
    else:
        place = ndtri(below + quantile * mass)
    return side * (np.clip(place, low, high) + beyond)


def _categories(rating: Array) -> NDArray[np.intp]:
    values, category, counts = np.unique(rating, return_inverse=True, return_counts=True)
    if len(values) <= MOST_CATEGORIES:
        return category
    # Equal steps on the normal scale keep detail in the tails, and ties stay together.
    middle = ndtri((np.cumsum(counts) - counts / 2) / len(rating))
    step = np.digitize(middle, np.linspace(-2.6, 2.6, MOST_CATEGORIES - 1))
    return np.unique(step, return_inverse=True)[1][category]
