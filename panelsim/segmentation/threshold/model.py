"""The mixture on latent scores, and its fit by accelerated EM.

An assessor in segment g scores product j as

    (mean[g, j] + level + factors . loadings[:, j] + noise[j]) / u

with a normal level, factors and noise, and scale use u squared ~ Gamma(nu / 2, rate nu / 2). A small
share of assessors answer at random and belong to no segment.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.em import Climb, best_climb
from panelsim.segmentation.threshold import kernels
from panelsim.segmentation.threshold.scores import LatentScale

Array = NDArray[np.float64]

BLOCK = 512  # assessors handled at once, so that the working arrays stay in cache
RIDGE = 18.0  # prior precision of a loading
NOISE_PRIOR = 100.0  # ratings' worth of pull towards one noise variance for all products
SHARE_PRIOR = 5.0  # assessors' worth of pull towards equal segments
LEAST_NOISE = 0.02
MOST_CARELESS = 0.12
TAIL_RANGE = (1 / 300, 1 / 3)  # of 1 / nu
MOST_CYCLES = 100


class Scores:
    """Latent scores, laid out for the kernels."""

    def __init__(self, matrix: Array, scale: LatentScale, weights: Array | None = None) -> None:
        self.matrix, self.scale = matrix, scale
        self.weights = np.ones(len(matrix)) if weights is None else weights
        self.size = float(self.weights.sum())
        self.n_products = matrix.shape[1]
        self.blocks = [self._block(slice(start, start + BLOCK)) for start in range(0, len(matrix), BLOCK)]

    def _block(self, rows: slice) -> tuple[Array, Array]:
        rated, score = ~np.isnan(self.matrix[rows].T), np.nan_to_num(self.matrix[rows].T)
        count, variance = rated.sum(axis=0), self.scale.careless_variance
        distance = (rated * (score - self.scale.careless_mean) ** 2).sum(axis=0) / variance
        careless = -(distance + count * math.log(2 * math.pi * variance)) / 2
        cells = np.ascontiguousarray([rated, score, score**2], dtype=float)
        return cells, np.array([count, self.weights[rows], careless, np.zeros(len(count))])

    def subset(self, rows: NDArray[np.intp]) -> "Scores":
        """The given assessors, of whom some may be drawn more than once."""
        distinct, times = np.unique(rows, return_counts=True)
        return Scores(self.matrix[distinct], self.scale, self.weights[distinct] * times)


@dataclass(frozen=True)
class Model:
    """Parameters in one vector, so that EM steps can be extrapolated."""

    vector: Array  # effects, log noise, log shares with the careless last, 1 / nu
    n_factors: int
    n_segments: int
    fitness: float = -math.inf  # log-likelihood plus log prior

    @classmethod
    def build(
        cls, level: float, loadings: Array, means: Array, noise: Array, shares: Array, tail: float
    ) -> Self:
        parts = [
            np.full(len(noise), level),
            loadings.ravel(),
            means.ravel(),
            np.log(noise),
            np.log(shares),
            np.array([tail]),
        ]
        return cls(np.concatenate(parts), len(loadings), len(means))

    def unpack(self, vector: Array | None = None) -> tuple[Array, Array, Array, float]:
        """Effects, noise variances, shares and 1 / nu."""
        vector = self.vector if vector is None else vector
        rows = vector[: -self.n_segments - 2].reshape(self.n_factors + self.n_segments + 2, -1)
        shares = np.exp(vector[-self.n_segments - 2 : -1])
        tail = min(max(vector[-1], TAIL_RANGE[0]), TAIL_RANGE[1])
        return rows[:-1], np.exp(rows[-1]), shares / shares.sum(), tail

    @property
    def loadings(self) -> Array:
        """The level, then the taste factors."""
        return self.unpack()[0][: self.n_factors + 1]

    @property
    def means(self) -> Array:
        return self.unpack()[0][self.n_factors + 1 :]

    @property
    def shares(self) -> Array:
        """Among assessors who are not careless."""
        shares = self.unpack()[2][:-1]
        return shares / shares.sum()


def expect(
    block: tuple[Array, Array], effects: Array, noise: Array, shares: Array, tail: float
) -> tuple[Array, Array, Array]:
    """The E-step for one block: the kernels' swept cross-products, segment moments and totals."""
    cells, people = block
    k, n, segments = len(effects), people.shape[1], len(shares) - 1
    gram, det, moments = np.zeros((k + 1, k + 1, n)), np.ones(n), np.empty((3, segments, n))
    kernels.integrate_factors(cells, effects, 1 / noise, k - segments, gram, det)
    people[3] = np.log(2 * math.pi * noise) @ cells[0] / -2
    return gram, moments, kernels.classify(gram, det, people, shares, 1 / tail, moments)


def _step(scores: Scores, shape: Model, vector: Array) -> tuple[float, Array]:
    """The fitness of `vector`, and the next vector."""
    effects, noise, shares, tail = shape.unpack(vector)
    k, d = len(effects), shape.n_factors + 1
    sums, totals, members = (
        np.zeros((k + 1, k + 1, len(noise))),
        np.zeros(4),
        np.full(len(shares), SHARE_PRIOR),
    )
    for block in scores.blocks:
        gram, moments, block_totals = expect(block, effects, noise, shares, tail)
        kernels.accumulate(block[0], gram, moments, sums)
        totals += block_totals
        members[:-1] += moments[0].sum(axis=1)
    loglik, careless, tail_score, tail_information = totals.tolist()

    # A variance in taste has the same price whether factors or equal segments carry it.
    panel = effects[d:].sum(axis=0) / (k - d)
    priors = np.array([0.0] + [RIDGE] * (d - 1) + [RIDGE / (k - d) * (k - d > 1)] * (k - d))
    tastes = effects[d:] - panel
    penalty = RIDGE * (np.vdot(effects[1:d], effects[1:d]) + np.vdot(tastes, tastes) / (k - d))
    common = len(noise) / (1 / noise).sum()
    penalty += NOISE_PRIOR * np.log(noise / common).sum()
    penalty -= 2 * SHARE_PRIOR * np.log(shares[:-1] * (k - d)).sum()

    effects, residual = effects.copy(), np.empty(len(noise))
    kernels.maximise(sums, 1 / noise, d, priors, panel, effects, residual)
    count = sums[d:k, d:k].trace()
    noise = np.maximum((residual + NOISE_PRIOR * common) / (count + NOISE_PRIOR), LEAST_NOISE)
    members[-1] = min(careless + 0.5, MOST_CARELESS * scores.size)
    # EM is very slow for nu, so it takes a damped scoring step instead.
    tail -= min(max(0.6 * tail**2 * tail_score / (tail_information + 1e-12), -0.03), 0.03)
    tail = min(max(tail, TAIL_RANGE[0]), TAIL_RANGE[1])
    following = np.concatenate([effects.ravel(), np.log(noise), np.log(members / scores.size), [tail]])
    return loglik - penalty / 2, following


@dataclass(frozen=True)
class _Steps:
    scores: Scores

    def step(self, point: Model) -> tuple[float, Model]:
        fitness, following = _step(self.scores, point, point.vector)
        return fitness, self.restore(following, point)

    def flatten(self, point: Model) -> Array:
        return point.vector

    def restore(self, vector: Array, like: Model) -> Model:
        return Model(vector, like.n_factors, like.n_segments)


def fit(scores: Scores, start: Model, cycles: int = MOST_CYCLES) -> Model:
    return fit_best(scores, [start], cycles)


def fit_best(scores: Scores, starts: Sequence[Model], cycles: int = MOST_CYCLES) -> Model:
    tolerance = 0.05 * max(1, scores.size / 420) ** 0.5
    best = best_climb((Climb(_Steps(scores), start, tolerance) for start in starts), 4, 2 * cycles)
    return replace(best.point, fitness=best.height)


@dataclass(frozen=True)
class Posterior:
    """What the model believes about each assessor, who are on the last axis."""

    membership: Array  # segments x assessors; what is short of 1 is the chance of being careless
    scale_use: Array  # segments x assessors: the mean of u
    factors: Array  # segments x (level and factors) x assessors
    factor_covariance: Array


def posterior(scores: Scores, model: Model) -> Posterior:
    d, parts = model.n_factors + 1, []
    for block in scores.blocks:
        gram, moments, _ = expect(block, *model.unpack())
        u = np.divide(moments[1], moments[0], out=np.ones_like(moments[0]), where=moments[0] > 1e-200)
        factors = u[:, None] * gram[:d, -1] - gram[:d, d:-1].transpose(1, 0, 2)
        upper = -gram[:d, :d]
        covariance = upper + upper.transpose(1, 0, 2) * (1 - np.eye(d))[..., None]
        parts.append((moments[0] / block[1][1].clip(1e-300), u, factors, covariance))
    return Posterior(*(np.concatenate(part, axis=-1) for part in zip(*parts, strict=True)))
