"""Fitting the model to latent scores, and what it then believes about each assessor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.em import Climb, best_climb
from panelsim.ratings.taste import kernels
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.maximising import LEAST_TAIL, maximise
from panelsim.ratings.taste.model import Model

BLOCK = 512  # assessors handled at once, so that the working arrays stay in cache
TRIAL_ITERATIONS, MOST_ITERATIONS = 4, 200
NEVER = 1e4  # taken from a log density
Block = tuple[Array, Array]


class Scores:
    """Assessors by products on the latent scale, NaN where not rated, laid out for the kernels.

    `careless` is the mean and variance of the scores of someone who answers at random. A `coarse`
    ballot, of two or three points, cannot show who does that, or who uses the scale widely.
    """

    def __init__(
        self, matrix: Array, careless: tuple[float, float], weights: Array, coarse: bool = False
    ) -> None:
        self.matrix, self.careless, self.weights, self.coarse = matrix, careless, weights, coarse
        self.size, self.n_products = float(weights.sum()), matrix.shape[1]
        self.blocks = [self._block(slice(start, start + BLOCK)) for start in range(0, len(matrix), BLOCK)]

    def _block(self, rows: slice) -> Block:
        (mean, variance), scores = self.careless, self.matrix[rows].T
        rated = ~np.isnan(scores)
        score, count = np.where(rated, scores, 0), rated.sum(axis=0)
        distance = (rated * (score - mean) ** 2).sum(axis=0) / variance
        careless = -(distance + count * math.log(2 * math.pi * variance)) / 2 - NEVER * self.coarse
        cells = np.ascontiguousarray([rated, score, score**2], dtype=float)
        return cells, np.array([count, self.weights[rows], careless, np.zeros(len(count))])

    def subset(self, rows: NDArray[np.intp]) -> Scores:
        """The given assessors, of whom some may be drawn more than once."""
        distinct, times = np.unique(rows, return_counts=True)
        return Scores(self.matrix[distinct], self.careless, self.weights[distinct] * times, self.coarse)

    def reweighted(self, by: Array) -> Scores:
        return Scores(self.matrix, self.careless, self.weights * by, self.coarse)


def sweep(cells: Array, effects: Array, noise: Array, n_factors: int) -> tuple[Array, Array]:
    """The cross-products of `effects` and each assessor's scores, with the level and factors swept out."""
    gram, det = np.zeros((len(effects) + 1, len(effects) + 1, cells.shape[2])), np.ones(cells.shape[2])
    kernels.integrate_factors(cells, effects, 1 / noise, n_factors + 1, gram, det)
    return gram, det


def expect(block: Block, model: Model) -> tuple[Array, Array, Array]:
    """The E-step for one block: the swept cross-products, each class's moments, and totals."""
    (cells, people), rows = block, model.rows
    gram, det = sweep(cells, rows[:-1], np.exp(rows[-1]), model.n_factors)
    moments = np.empty((3, model.n_classes, len(det)))
    people[3] = (math.log(2 * math.pi) + rows[-1]) @ cells[0] / -2
    totals = kernels.classify(gram, det, people, model.spreads, model.all_shares, 1 / model.tail, moments)
    return gram, moments, totals


@dataclass(frozen=True)
class TasteSteps:
    scores: Scores
    class_prior: float = 1.0  # its usual strength keeps a search from chasing chance
    equal_spreads: bool = False
    noise_prior: float = 15.0  # any firmer, and a noisy product would pass for one that divides tastes

    def step(self, point: Model) -> tuple[float, Model]:
        size, following = len(point.rows), point.like(point.vector.copy())
        sums = np.zeros((size, size, self.scores.n_products))
        by_class, totals = np.zeros((3, point.n_classes)), np.zeros(4)
        for block in self.scores.blocks:
            gram, moments, block_totals = expect(block, point)
            kernels.accumulate(*block, gram, point.spreads, moments, sums, by_class)
            totals += block_totals
        log_prior = maximise(
            sums,
            by_class,
            totals,
            following.rows,
            following.rest,
            self.scores.size,
            self.class_prior,
            self.noise_prior,
        )
        if self.equal_spreads or self.scores.coarse:
            following.rest[: point.n_classes] = 0
        if self.scores.coarse:
            following.rest[-1] = LEAST_TAIL
        return totals[0] + log_prior, following

    def flatten(self, point: Model) -> Array:
        return point.vector

    def restore(self, vector: Array, like: Model) -> Model:
        return like.like(vector)

    def fit(self, starts: Sequence[Model], iterations: int = MOST_ITERATIONS) -> Model:
        tolerance = 0.05 * max(1, self.scores.size / 420) ** 0.5
        with np.errstate(over="ignore", invalid="ignore"):  # in a leap that is then thrown away
            best = best_climb(
                (Climb(self, start, tolerance) for start in starts), TRIAL_ITERATIONS, iterations
            )
        return replace(best.point, fitness=best.height)


@dataclass(frozen=True)
class Posterior:
    """What the model believes about each assessor, who are on the last axis."""

    membership: Array  # classes x assessors; what is short of 1 is the chance of being careless
    scale_use: Array  # classes x assessors: the mean of u
    factors: Array  # classes x (level and factors) x assessors
    factor_covariance: Array  # for a spread of 1


def posterior(scores: Scores, model: Model) -> Posterior:
    d, parts = model.n_factors + 1, []
    for cells, people in scores.blocks:
        everyone = people.copy()
        everyone[1] = 1
        gram, moments, _ = expect((cells, everyone), model)
        u = np.divide(moments[1], moments[0], out=np.ones_like(moments[0]), where=moments[0] > 1e-200)
        factors = u[:, None] * gram[:d, -1] - gram[:d, d:-1].transpose(1, 0, 2)
        upper = -gram[:d, :d]
        covariance = upper + upper.transpose(1, 0, 2) * (1 - np.eye(d))[..., None]
        parts.append((moments[0], u, factors, covariance))
    return Posterior(*(np.concatenate(part, axis=-1) for part in zip(*parts, strict=True)))
