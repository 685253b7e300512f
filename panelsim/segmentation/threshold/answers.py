"""Groups on a ballot of two or three points, whose answers no normal scores can stand for.

Each step up the ballot has the log odds `mean[class, product] + generosity`, and the middle has its own pull.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from panelsim.ratings.em import Climb, best_climb
from panelsim.ratings.k_means import k_means
from panelsim.ratings.taste.ballot import Ballot
from panelsim.ratings.taste.kernels import Array
from panelsim.segmentation.method import Partition

LEVELS, LEVEL_WEIGHTS = hermegauss(9)  # generosity is normal, and is integrated out at these points
RIDGE = 0.1  # keeps the odds of a unanimous class finite
STARTS = 6


@dataclass(frozen=True)
class AnswerModel:
    means: Array  # classes by products
    log_shares: Array
    generosity: float = 0.7  # its SD
    middle: float = 0.0
    fitness: float = -np.inf

    @property
    def n_classes(self) -> int:
        return len(self.means)


@dataclass(frozen=True)
class Answers:
    counts: Array  # assessors by products by categories

    @classmethod
    def on(cls, ballot: Ballot) -> Self:
        rating = ballot.ratings.rating
        return cls(
            np.stack([ballot.ratings.cell_totals(1.0 * (rating == each)) for each in np.unique(rating)], -1)
        )

    def fit(self, count: int, rng: np.random.Generator, known: AnswerModel | None = None) -> AnswerModel:
        """From fresh starts, or from the `known` model and one fresh start."""
        starts = (
            [known, self._start(count, rng)] if known else [self._start(count, rng) for _ in range(STARTS)]
        )
        best = best_climb((Climb(self, start, 0.05) for start in starts), 6, 200)
        return replace(best.point, fitness=best.height)

    def membership(self, model: AnswerModel) -> Array:
        return softmax(self._log_joint(model, self._chances(model)), axis=(1, 2)).sum(axis=2)

    def step(self, point: AnswerModel) -> tuple[float, AnswerModel]:
        """The M-step is one damped Newton step for each parameter."""
        chances, steps = self._chances(point), np.arange(self.counts.shape[2])
        joint = self._log_joint(point, chances)
        each = logsumexp(joint, axis=(1, 2), keepdims=True)
        belief = np.exp(joint - each)
        given = np.tensordot(belief, self.counts, (0, 0))
        tasted = given.sum(axis=-1, keepdims=True)
        surplus = given - tasted * chances
        slope, bend = surplus @ steps, tasted[..., 0] * (chances @ steps**2 - (chances @ steps) ** 2)
        means = (slope.sum(axis=1) - RIDGE * point.means) / (bend.sum(axis=1) + RIDGE)
        generosity = slope.sum(axis=(0, 2)) @ LEVELS / (bend.sum(axis=(0, 2)) @ LEVELS**2 + 1)
        middle = surplus[..., 1:-1].sum() / (given[..., 1:-1].sum() + 1)
        following = AnswerModel(
            point.means + means.clip(-1, 1),
            np.log((belief.sum(axis=(0, 2)) + 1) / (len(belief) + point.n_classes)),
            float(point.generosity + np.clip(generosity, -0.5, 0.5)),
            point.middle + np.clip(middle, -0.5, 0.5),
        )
        return float(each.sum() - RIDGE * np.sum(point.means**2) / 2), following

    def flatten(self, point: AnswerModel) -> Array:
        return np.concatenate([point.means.ravel(), point.log_shares, [point.generosity, point.middle]])

    def restore(self, vector: Array, like: AnswerModel) -> AnswerModel:
        means, log_shares = np.split(vector[:-2], [like.means.size])
        return AnswerModel(means.reshape(like.means.shape), log_shares - logsumexp(log_shares), *vector[-2:])

    def _chances(self, model: AnswerModel) -> Array:
        """Classes by levels of generosity by products by categories."""
        steps = np.arange(self.counts.shape[2])
        odds = (model.means[:, None] + model.generosity * LEVELS[:, None])[..., None] * steps
        return softmax(odds + model.middle * (steps % steps[-1] > 0), axis=-1)

    def _log_joint(self, model: AnswerModel, chances: Array) -> Array:
        prior = model.log_shares[:, None] + np.log(LEVEL_WEIGHTS / LEVEL_WEIGHTS.sum())
        return np.tensordot(self.counts, np.log(chances + 1e-12), ((1, 2), (2, 3))) + prior

    def _start(self, count: int, rng: np.random.Generator) -> AnswerModel:
        tasted, up = self.counts.sum(axis=2), self.counts @ np.linspace(0, 1, self.counts.shape[2])
        departures = up - tasted * up.sum(axis=0) / np.maximum(tasted.sum(axis=0), 1)
        departures -= tasted * (departures.sum(axis=1) / np.maximum(tasted.sum(axis=1), 1))[:, None]
        members = np.eye(count)[k_means(departures, np.sign(tasted), count, 8, rng)].T
        means = np.log((members @ up + 1) / (members @ (tasted - up) + 1))
        return AnswerModel(means, np.log(members.mean(axis=1)))


class AnswerPartition(Partition):
    def __init__(self, answers: Answers, model: AnswerModel) -> None:
        self._answers, self._model, self.membership = answers, model, answers.membership(model)

    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> Array:
        resample = Answers(self._answers.counts[rows])
        return resample.membership(resample.fit(self._model.n_classes, rng, self._model))
