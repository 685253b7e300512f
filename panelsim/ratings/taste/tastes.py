"""From ratings to fitted models of taste, and from a model to marks on the ballot."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc, ndtri

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.taste import starts
from panelsim.ratings.taste.ballot import Ballot
from panelsim.ratings.taste.counts import (
    FEWEST_IN_A_CLASS,
    Search,
    chance_gain,
    merit,
    tells_noise_from_taste,
)
from panelsim.ratings.taste.fitting import Scores, TasteSteps, posterior
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import EVEN_HALVES, TWO_PEAKS, Model

MOST_CLASSES = 8  # searched for; more can be asked for by number
THRIFT = 0.5  # of a chance gain, charged for each class and factor, lest noise be counted as taste
# The model is never exact, and a large panel would show its misfits as taste. So taste must also be at least
# this much: a gain in log-likelihood an assessor, or one product's variance over the others'.
LEAST_GAIN, LEAST_EXCESS = 0.002, 1.5
LEAST_PRIVATE = 1.1  # the variance between people, over what their replicates explain
STRETCH = 0.28  # people may mark one taste more or less strongly, by this SD, and reverse no preference
SWEEPS, SLOW_SWEEPS = 5, 30
# With less noise than any consumer has, each slight bend in taste would get a class. So noise is added.
LEAST_JUDGED_NOISE, BLUR = 0.1, 0.2  # variances on the latent scale
AMPLE_ASSESSORS = 4000
AMPLE_PAIRS = 1000  # assessors who rated both of a pair of products


class Tastes:
    """Models of every size that the ratings support, with at least `least_classes` tried.

    They are compared on one draw of the latent scores, made under smooth taste so as to favour no gap.
    """

    def __init__(self, ratings: CodedRatings, seed: int, least_classes: int = 1) -> None:
        self.ratings, self.seed, self.ballot = ratings, seed, Ballot(ratings)
        rng = np.random.default_rng(seed)
        self.sampled = _enough_of(self.ballot.plain_scores, rng)
        self.sample = self.ballot.subset(self.sampled)
        # Generosity comes first, or what it piles up at the ends of the scale would be taken for taste.
        drawn, _ = self.redrawn(starts.plainest(self.sample.plain_scores), self.sample.plain_scores, rng)
        self.drawn, smooth = self.redrawn(Search(TasteSteps(drawn), rng).best(), drawn, rng)
        self.blurred = smooth.noise.mean() < LEAST_JUDGED_NOISE
        if self.blurred:
            self.sample = self.sample.blurred(BLUR, rng)
            self.drawn, _ = self.redrawn(
                TasteSteps(self.sample.plain_scores).fit([smooth]), self.sample.plain_scores, rng
            )
        self.search = Search(TasteSteps(self.drawn), rng)
        self.most_classes = min(MOST_CLASSES, max(2, int(self.drawn.size) // (2 * FEWEST_IN_A_CLASS)))
        self.search.add_classes(least_classes, self.most_classes)

    def redrawn(
        self, model: Model, scores: Scores, rng: np.random.Generator, sweeps: int = SWEEPS
    ) -> tuple[Scores, Model]:
        """Stochastic EM, which fits `model` to the categories themselves."""
        for _ in range(sweeps):
            scores = self.sample.scores(scores, model, rng)
            model = TasteSteps(scores).fit([model], 2)
        return scores, model

    def pruned(self, model: Model) -> Model:
        """Scores that were drawn under smooth taste stretch a far-off class, which then splits. So the
        last class must also gain on scores that are drawn under the mixture without it."""
        if model.n_classes <= 2:
            return model
        simpler = self.search.simplest_good(2, model.n_classes - 1, misfit=0)
        scores, refitted = self.redrawn(simpler, self.drawn, np.random.default_rng([self.seed, 6]))
        gain = merit(TasteSteps(scores).fit([model])) - merit(TasteSteps(scores).fit([refitted]))
        price = THRIFT * (model.n_classes - simpler.n_classes) + model.n_factors - simpler.n_factors
        return model if gain > price * chance_gain(model) else self.pruned(simpler)

    @cached_property
    def settled(self) -> tuple[Scores, Model]:
        """The best model, fitted to scores that were drawn under itself."""
        return self.redrawn(self.search.best(), self.drawn, np.random.default_rng([self.seed, 5]))

    @cached_property
    def _on_plain_scores(self) -> Model:
        return TasteSteps(self.sample.plain_scores).fit([self.search.best()], 6)

    @cached_property
    def n_careless(self) -> int:
        attentive = posterior(self.ballot.plain_scores, self._on_plain_scores).membership
        return int(((attentive.sum(axis=0) < 0.5) & ~self.ballot.flat).sum())

    @cached_property
    def differ(self) -> bool:
        """Whether people differ in a way that products share, or about one far more than the rest."""
        matrix = self.ratings.matrix()
        if not np.nanmax(np.nanmax(matrix, axis=0) - np.nanmin(matrix, axis=0)):
            return False
        smooth, tasters = self.search.best(1), np.count_nonzero(self.sample.replicates, axis=0)
        excess = np.log(smooth.noise / np.median(smooth.noise))
        needed = np.maximum(
            -ndtri(0.01 / len(excess)) * np.sqrt(2 / np.maximum(tasters, 1)), np.log(LEAST_EXCESS)
        )
        shared = merit(smooth) - merit(self.search.fits[1, 0]) > LEAST_GAIN * self.drawn.size
        # Replicates tell that from noise. On a coarse ballot, a product's variance follows from its mean.
        stands_out = (excess > needed).any() and not (self.sample.retest_df or self.sample.coarse)
        # Classes can also differ in nothing but how steady their members are.
        apart = self.search.simplest_good().distances_beyond_scale_use.max() > TWO_PEAKS
        return bool((shared and not _only_stretches(smooth)) or apart or stands_out)

    @cached_property
    def private_variance(self) -> float:
        """Of stable liking for single products, on the latent scale. Only replicates can show any."""
        ballot = self.sample
        if not ballot.retest_df or self.blurred:
            return 0.0
        model, cells = self._on_plain_scores, ballot.replicates[ballot.replicates > 0]
        left = float(model.noise.mean() * (model.shares @ model.spreads)) / (1 - 2 * model.tail)
        by_chance = ballot.retest_variance * float(np.mean(1 / cells)) + 1e-9
        shown = fdtrc(max(len(cells) - len(ballot.replicates), 1), ballot.retest_df, left / by_chance) < 0.05
        least = LEAST_EXCESS if ballot.coarse else LEAST_PRIVATE
        return (left - by_chance) * (1 - 2 * model.tail) if shown and left > least * by_chance else 0.0

    def plausible(self, most_classes: int = MOST_CLASSES) -> list[tuple[float, Model]]:
        """The best few fits with their weights, since no one of them is surely right."""
        fits = [each for each in self.search.fits.values() if each.n_classes <= most_classes]
        scores = np.array(
            [merit(each) / chance_gain(each) - THRIFT * (each.n_classes + each.n_factors) for each in fits]
        )
        weights = np.exp(scores - scores.max())
        weights[(weights < 0.05) | (weights < np.sort(weights)[-4:][0])] = 0
        best = fits[weights.argmax()]
        close = (np.sort(best.distances, axis=1)[:, :2] < EVEN_HALVES).all()
        if close and not tells_noise_from_taste(self.search.widest_single):
            # With so few products, what classes add to smooth taste could be any habit of marking.
            weights += weights.sum() * np.array([each is self.search.best(1) for each in fits])
        return [(weight / weights.sum(), each) for weight, each in zip(weights, fits, strict=True) if weight]

    def felt(self) -> Array:
        """Assessors by products: the latent liking to expect behind each rating, NaN where there is none."""
        scores = self.ballot.plain_scores
        for _ in range(SWEEPS):
            scores = self.ballot.scores(scores, self.search.best(1), None)
        return scores.matrix

    def predict(self, most_classes: int = MOST_CLASSES) -> Array:
        """Assessors by products: the mark that each is expected to give."""
        ballot = self.ballot
        expected = np.sum(
            [weight * self._predict(each) for weight, each in self.plausible(most_classes)], axis=0
        )
        expected[ballot.flat] = np.nanmax(self.ratings.matrix()[ballot.flat], axis=1, keepdims=True)
        return expected

    def _predict(self, model: Model) -> Array:
        scores = self.ballot.scores(self.ballot.plain_scores, model, None)
        known, loadings = posterior(scores, model), model.loadings
        doubt = np.einsum("aj,bj,abn->nj", loadings, loadings, known.factor_covariance, optimize=True)
        # One normal stands for the mixture of classes, which saves a pass over the categories for each.
        centre, variance = scores.careless
        careless = 1 - known.membership.sum(axis=0)[:, None]
        mean, square = careless * centre, careless * (centre**2 + variance)
        for g, (member, u) in enumerate(
            zip(known.membership[..., None], known.scale_use[..., None], strict=True)
        ):
            latent = (model.means[g] + known.factors[g].T @ loadings) / u
            mean = mean + member * latent
            square = square + member * (latent**2 + model.spreads[g] * (model.noise + doubt) / u**2)
        return self.ballot.expected_marks(model, mean, np.sqrt(square - mean**2))

    def market(self, model: Model, size: int, rng: np.random.Generator) -> Array:
        """People by products: the average mark of others from the same population, as `model` sees it."""
        return self.ballot.expected_marks(model, *self._others(model, size, rng))

    def merit_on_the_ballot(self, model: Model) -> float:
        """Akaike's criterion for the answers themselves, by Monte Carlo. That suits a ballot of two or three
        categories, which says little about each person and so needs many sweeps."""
        rng = np.random.default_rng([self.seed, 8])
        _, model = self.redrawn(model, self.drawn, rng, SLOW_SWEEPS)
        fit = self.sample.log_likelihood(model, *self._others(model, AMPLE_ASSESSORS, rng))
        return fit + merit(model) - model.fitness

    def _others(self, model: Model, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """People by products: their latent liking, and the SD of its noise."""
        kind = np.searchsorted(model.shares.cumsum()[:-1], (np.arange(size) + 0.5) / size)
        spread, nu = np.sqrt(model.spreads[kind, None]), 1 / model.tail
        private = min(self.private_variance, 0.95 * model.noise.min())
        # Opposite pairs make a small market nearly as exact as a large one.
        own = (
            np.kron(rng.standard_normal((-(-size // 2), len(model.loadings))), [[1], [-1]])[:size]
            @ model.loadings
        )
        own += np.sqrt(private) * rng.standard_normal(own.shape)
        u = np.sqrt(rng.gamma(nu / 2, 2 / nu, (size, 1)))
        noise = spread * np.sqrt(model.noise - private + self.ballot.unaveraged_variance)
        return (model.means[kind] + spread * own) / u, noise / u


def _only_stretches(smooth: Model) -> bool:
    """The factors mostly make the panel's own preferences stronger or weaker, and reverse no one's."""
    (liked,), loadings = (each - each.mean(axis=1, keepdims=True) for each in (smooth.means, smooth.loadings))
    size = liked @ liked + 1e-12
    along = np.sum((loadings @ liked) ** 2) / size
    return bool(along > 2 / 3 * np.sum(loadings**2) and along < STRETCH**2 * size)


def _enough_of(scores: Scores, rng: np.random.Generator) -> NDArray[np.intp]:
    """A sample of a very large panel. More people would settle no count, only magnify small misfits."""
    each, products = (~np.isnan(scores.matrix)).sum(axis=1), scores.n_products
    share_of_pairs = (each * (each - 1)).mean() / (products * (products - 1))
    ample = max(AMPLE_ASSESSORS, round(AMPLE_PAIRS / share_of_pairs))
    return np.sort(rng.permutation(len(each))[:ample])
