"""A fitted mixture as a partition of the whole panel, and the working groups that cut a smooth spread."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.taste.counts import Search, chance_gain
from panelsim.ratings.taste.fitting import Scores, TasteSteps, posterior
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model
from panelsim.ratings.taste.tastes import Tastes
from panelsim.segmentation.method import Partition
from panelsim.segmentation.threshold.answers import AnswerModel, AnswerPartition, Answers

ROUNDS = 4  # of placing the categories afresh, which a mixture does better than one crowd
UNEQUAL = 0.5  # log spreads that differ by less cost more precision to estimate than they give
FEW_GROUPS, MOST_GROUPS = 3, 6
# Pulls towards one noise for all products, so that a part is not lost in the noise of one that marks it out.
SIMILAR_NOISE, EVEN_NOISE = 100.0, 1000.0
LEAST_GAIN = 0.025  # in log-likelihood an assessor, for a further group to be worth a client's attention


class MixturePartition(Partition):
    """Fitted to one score for each category, so that no random draw moves anyone."""

    def __init__(self, tastes: Tastes, model: Model, part_of_class: NDArray[np.intp], cuts: bool) -> None:
        self._tastes, self._parts = tastes, np.eye(part_of_class.max() + 1)[part_of_class]
        self._equal_spreads = cuts or np.ptp(np.log(model.spreads)) < UNEQUAL
        self._noise_prior, scores = EVEN_NOISE if cuts else SIMILAR_NOISE, tastes.sample.plain_scores
        for _ in range(0 if cuts else ROUNDS):
            model = self._steps(scores).fit([model], 2)
            scores = tastes.sample.category_scores(model)
        self._scores = tastes.ballot.plain_scores if cuts else tastes.ballot.category_scores(model)
        self.model = self._steps(self._scores).fit([model], 6)
        self.membership = self._membership(self._scores, self.model)

    def _steps(self, scores: Scores) -> TasteSteps:
        return TasteSteps(scores, equal_spreads=self._equal_spreads, noise_prior=self._noise_prior)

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


def cut_into_groups(tastes: Tastes, count: int | None = None) -> Partition:
    """Classes with no taste factors beside them, so that the groups carry all that they can of taste."""
    fewest, most = count or 2, count or min(MOST_GROUPS, tastes.most_classes)
    if tastes.ballot.coarse:
        answers, rng = Answers.on(tastes.ballot), np.random.default_rng([tastes.seed, 3])
        sample = Answers(answers.counts[tastes.sampled])
        fits = (sample.fit(each, rng) for each in range(fewest, most + 1))
        return AnswerPartition(answers, _as_many_as_pay(fits, len(sample.counts)))
    model = plain_classes(tastes, tastes.sample.plain_scores, fewest, most)
    return MixturePartition(tastes, model, np.arange(model.n_classes), cuts=True)


def even_steps(scores: Scores) -> TasteSteps:
    return TasteSteps(scores, equal_spreads=True, noise_prior=EVEN_NOISE)


def plain_classes(tastes: Tastes, scores: Scores, fewest: int, most: int) -> Model:
    """With no taste factors."""
    rng = np.random.default_rng([tastes.seed, 3])
    search = Search(even_steps(scores), rng, most_factors=0, cloud=tastes.search.cloud)

    def fits() -> Iterator[Model]:
        for count in range(2, most + 1):
            search.add_class(count, [fit for shape, fit in tastes.search.fits.items() if shape == (count, 0)])
            if count >= fewest:
                yield search.best(count)

    return _as_many_as_pay(fits(), scores.size)


def _as_many_as_pay[Fit: (Model, AnswerModel)](fits: Iterator[Fit], assessors: float) -> Fit:
    """Of fits with ever more classes. Where two dislikes cross, only the fourth class pays."""
    kept = next(fits)
    for finer in fits:
        gain = (finer.fitness - kept.fitness) / (finer.n_classes - kept.n_classes)
        beyond_chance = chance_gain(finer) * (finer.n_classes > FEW_GROUPS)
        if gain > max(finer.means.shape[1] + beyond_chance, LEAST_GAIN * assessors):
            kept = finer
        elif finer.n_classes > FEW_GROUPS:
            break
    return kept
