"""A fitted mixture as a partition of the whole panel, and the working groups that cut a smooth spread."""

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.taste.counts import Search, chance_gain, merit
from panelsim.ratings.taste.fitting import Scores, TasteSteps, posterior
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model
from panelsim.ratings.taste.tastes import Tastes
from panelsim.segmentation.method import Partition

ROUNDS = 4  # of placing the categories afresh, which a mixture does better than one crowd
UNEQUAL = 0.5  # log spreads that differ by less cost more precision to estimate than they give
FEW_GROUPS, MOST_GROUPS = 3, 6
EVEN_NOISE = 100.0  # so that a part is not lost in the noise of the one product that marks it out
LEAST_GAIN = 0.025  # in log-likelihood an assessor, for a further group to be worth a client's attention


class MixturePartition(Partition):
    """Fitted to one score for each category, so that no random draw moves anyone."""

    def __init__(self, tastes: Tastes, model: Model, part_of_class: NDArray[np.intp], cuts: bool) -> None:
        self._tastes, self._parts = tastes, np.eye(part_of_class.max() + 1)[part_of_class]
        self._equal_spreads, scores = (
            cuts or np.ptp(np.log(model.spreads)) < UNEQUAL,
            tastes.sample.plain_scores,
        )
        for _ in range(0 if cuts else ROUNDS):
            model = self._steps(scores).fit([model], 2)
            scores = tastes.sample.category_scores(model)
        self._scores = tastes.ballot.plain_scores if cuts else tastes.ballot.category_scores(model)
        self.model = self._steps(self._scores).fit([model], 6)
        self.membership = self._membership(self._scores, self.model)

    def _steps(self, scores: Scores) -> TasteSteps:
        return TasteSteps(scores, equal_spreads=self._equal_spreads, noise_prior=EVEN_NOISE)

    def _membership(self, scores: Scores, model: Model) -> Array:
        """Flat and careless raters reveal no taste, so they belong in proportion to the classes' sizes."""
        attentive = (posterior(scores, model).membership * (scores.weights > 0)).T
        return (attentive + (1 - attentive.sum(axis=1, keepdims=True)).clip(0) * model.shares) @ self._parts

    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> Array:
        candidates, resample = [self.model], self._scores.subset(rows)
        if len(self._parts) == len(self._parts.T):
            # A fresh start too, or the resample could only agree with the first fit.
            candidates.append(self._tastes.search.cloud.cut(self.model.n_classes, self.model.n_factors, rng))
        model = self._steps(resample).fit(candidates)
        return self._membership(resample, model)[np.unique(rows, return_inverse=True)[1]]


def cut_into_groups(tastes: Tastes, count: int | None = None) -> MixturePartition:
    """Classes with no taste factors beside them, so that the groups carry all that they can of taste."""
    most = count or min(MOST_GROUPS, tastes.most_classes)
    model = plain_classes(tastes, tastes.sample.plain_scores, count or 2, most)
    return MixturePartition(tastes, model, np.arange(model.n_classes), cuts=True)


def even_steps(scores: Scores) -> TasteSteps:
    return TasteSteps(scores, equal_spreads=True, noise_prior=EVEN_NOISE)


def plain_classes(tastes: Tastes, scores: Scores, fewest: int, most: int) -> Model:
    """Without taste factors: as many classes as pay. Where two dislikes cross, only the fourth does."""
    rng, count = np.random.default_rng([tastes.seed, 3]), fewest
    search = Search(even_steps(scores), rng, most_factors=0, cloud=tastes.search.cloud)
    for more in range(2, most + 1):
        search.add_class(more, [fit for shape, fit in tastes.search.fits.items() if shape == (more, 0)])
        if more > count and _pays(search.best(more), search.best(count), scores.size):
            count = more
        elif more > max(count, FEW_GROUPS):
            break
    return search.best(count)


def _pays(finer: Model, coarser: Model, assessors: float) -> bool:
    added = finer.n_classes - coarser.n_classes
    beyond_chance = added * chance_gain(finer) if finer.n_classes > FEW_GROUPS else 0
    return (
        merit(finer) - merit(coarser) > beyond_chance
        and finer.fitness - coarser.fitness > added * LEAST_GAIN * assessors
    )
