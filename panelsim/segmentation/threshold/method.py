"""The default method, from ratings to memberships and predictions."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings
from panelsim.runtime.errors import InputError
from panelsim.segmentation.method import MOST_SEGMENTS, Method
from panelsim.segmentation.threshold.model import Model, Scores, fit, fit_best, posterior
from panelsim.segmentation.threshold.rule import FEWEST_MEMBERS, merit, weigh
from panelsim.segmentation.threshold.scores import OrderedProbit
from panelsim.segmentation.threshold.search import Search
from panelsim.segmentation.threshold.starts import TasteCloud

Array = NDArray[np.float64]

DRAWN_ROWS = 1700
MOST_DRAWS = 6
# With less noise than any consumer has, every bend that the scale's ends put in taste would pass for
# segments. Such scores are searched with noise added.
LEAST_JUDGED_NOISE = 0.1  # a variance on the latent scale
BLUR = 0.55  # the SD added
FLAT_RUN = 5  # this many equal ratings, and no others, say nothing about taste
AMPLE_PAIRS = 1000  # assessors who rated both of a pair of products
AMPLE_ASSESSORS = 4000


def _enough_of(scores: Scores, rng: np.random.Generator) -> Scores:
    """A sample of a very large panel. More people would settle no count, only magnify small misfits."""
    each, products = (~np.isnan(scores.matrix)).sum(axis=1), scores.n_products
    share_of_pairs = (each * (each - 1)).mean() / (products * (products - 1))
    ample = max(AMPLE_ASSESSORS, round(AMPLE_PAIRS / share_of_pairs))
    return scores if len(each) <= ample else scores.subset(rng.choice(len(each), ample, replace=False))


class ThresholdMethod(Method):
    description = (
        "Ratings were read as ordered categories of an underlying liking. A mixture model, fitted by EM to "
        "the ratings that exist, separates taste from each assessor's generosity, use of the scale and the "
        "serving position, and allows for careless raters. Segments are reported only if they explain the "
        "ratings clearly better than smoothly varying personal taste does, stand apart, and are not tiny."
    )
    criterion = "Evidence over one segment"
    guards_against_false_segments = True

    def __init__(self, ratings: CodedRatings, segments: int | None, seed: int) -> None:
        rng, probit = np.random.default_rng(seed), OrderedProbit(ratings)
        self._matrix = ratings.matrix()
        unvaried = np.nanmax(self._matrix, axis=1) == np.nanmin(self._matrix, axis=1)
        self._flat = unvaried & ((~np.isnan(self._matrix)).sum(axis=1) >= FLAT_RUN)
        if (~unvaried).sum() < FEWEST_MEMBERS:
            raise InputError(
                "Almost everyone gave one score to every product, so no tastes can be told apart."
            )

        self._expected = Scores(probit.scores(), probit.scale)
        self._weights = (~self._flat).astype(float)
        offsets = rng.random(self._matrix.shape)

        def draw(shift: float, blur: float) -> Array:
            scores = probit.scores((offsets + shift) % 1)
            return scores + blur * rng.standard_normal(scores.shape) if blur else scores

        for blur in (0.0, BLUR):
            self._drawn = Scores(draw(0, blur), probit.scale, self._weights)
            judged = _enough_of(self._drawn, rng)
            self._search = Search(judged, rng)
            if self._search.best(1).unpack()[1].mean() > LEAST_JUDGED_NOISE:
                break
        most = min(MOST_SEGMENTS, max(2, int(judged.size) // (2 * FEWEST_MEMBERS)))
        models, stacked = self._search.run(segments or 1, most), None
        if (copies := min(DRAWN_ROWS // ratings.n_assessors, MOST_DRAWS)) > 1:
            # Evenly spaced draws share the weight, so that a small panel's verdict does not hang on the seed.
            draws = np.vstack([draw(copy / copies, blur) for copy in range(copies)])
            stacked = Scores(draws, probit.scale, np.tile(self._weights / copies, copies))

        def steadied(model: Model) -> Model:
            return model if stacked is None else fit(stacked, model, cycles=3)

        models = [steadied(model) for model in models]
        self.preferred, self.evidence = weigh(models, lambda n: steadied(self._search.single(n)), judged.size)
        model = models[(segments or self.preferred) - 1]
        self.model = self._settled(model if judged is self._drawn else fit(self._drawn, model))
        self.membership = self._membership(self.model, np.arange(ratings.n_assessors))

    def _settled(self, model: Model) -> Model:
        """A few steps on expected scores shed the draws' noise, yet are too few to chase a pile of ties."""
        return fit(Scores(self._expected.matrix, self._drawn.scale, self._weights), model, cycles=1)

    def _membership(self, model: Model, rows: NDArray[np.intp]) -> Array:
        """Flat and careless raters reveal no taste, so they belong in proportion to the segments' sizes."""
        attentive = posterior(Scores(self._expected.matrix[rows], self._drawn.scale), model).membership
        attentive = (attentive * ~self._flat[rows]).T
        return attentive + np.maximum(1 - attentive.sum(axis=1, keepdims=True), 0) * model.shares

    @cached_property
    def _cloud(self) -> TasteCloud:
        sample = np.arange(0, len(self._matrix), len(self._matrix) // 3000 + 1)
        return TasteCloud(self._drawn.subset(sample), self._search.widest_single)

    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> Array:
        # A fresh start too, or the resample could only agree with the first fit.
        fresh = self._cloud.cut(self.model.n_segments, self.model.n_factors, rng)
        return self._membership(fit_best(self._drawn.subset(rows), [self.model, fresh]), rows)

    def predict(self) -> Array:
        """Averaged over close fits with no more segments than reported, since no one fit is surely right."""
        fits = [each for each in self._search.fits.values() if each.n_segments <= self.model.n_segments]
        fits = sorted(fits, key=merit, reverse=True)[:4]
        weights = np.exp([(merit(each) - merit(fits[0])) / self._matrix.shape[1] for each in fits])
        weights = weights[weights > 0.02]
        expected = np.zeros_like(self._matrix)
        for weight, each in zip(weights / weights.sum(), fits, strict=False):
            expected += weight * self._predict(self._settled(each))
        expected[self._flat] = np.nanmax(self._matrix[self._flat], axis=1, keepdims=True)
        return expected

    def _predict(self, model: Model) -> Array:
        known, loadings, scale = posterior(self._expected, model), model.loadings, self._drawn.scale
        doubt = np.einsum("aj,bj,abn->nj", loadings, loadings, known.factor_covariance, optimize=True)
        spread = np.sqrt(model.unpack()[1] + doubt)
        careless = scale.expected_rating(np.array(scale.careless_mean), np.sqrt(scale.careless_variance))
        expected = np.zeros_like(spread) + (1 - known.membership.sum(axis=0))[:, None] * careless
        for mean, member, u, factors in zip(
            model.means, known.membership, known.scale_use, known.factors, strict=True
        ):
            latent = (mean + factors.T @ loadings) / u[:, None]
            expected += member[:, None] * scale.expected_rating(latent, spread / u[:, None])
        return expected
