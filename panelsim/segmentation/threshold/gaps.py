"""Whether a real gap lies between two classes of a fitted mixture.

A mixture will cut any spread of taste into classes. So each pair of neighbours is looked at along the
line that joins them, and two peaks there must fit better than one peak with a flat shoulder.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from panelsim.ratings.em import Climb
from panelsim.ratings.taste.counts import tells_noise_from_taste
from panelsim.ratings.taste.fitting import Scores, TasteSteps, sweep
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model
from panelsim.runtime.compiled import kernel

STRAYS = 1e-3  # a floor on the density, so that no one far-off person decides
ALIKE_NOISE = 10.0  # assessors' worth of pull towards one noise variance at both ends
UNKNOWN_NOISE = 0.2  # about the least at which the shoulder's points still run together
FOLDS = 5
SHOULDER_POINTS = 10


@dataclass(frozen=True)
class Gap:
    classes: tuple[int, int]
    distance: float  # Mahalanobis, for someone who tasted every product
    evidence: float  # the log-likelihood of two peaks, less that of one


def find_gaps(
    scores: Scores, model: Model, smooth: Model, pairs: list[tuple[int, int]] | None = None
) -> list[Gap]:
    """Between the `pairs`, or else between neighbours. Each person is placed by a fit to the others, since a
    line that was drawn through them would show a gap by chance."""
    apart = model.distances
    pairs = pairs or [
        (int(a), int(b)) for a, b in zip(*minimum_spanning_tree(apart + 1e-6).nonzero(), strict=True)
    ]
    fold, placed = np.arange(len(scores.matrix)) % FOLDS, []
    for each in range(FOLDS):
        others = TasteSteps(scores.subset(np.flatnonzero(fold != each))).fit([model], 10)
        placed.append(_place(scores.subset(np.flatnonzero(fold == each)), others, pairs))
    people = np.concatenate(placed, axis=2)
    return [
        Gap(pair, apart[pair], _evidence(line, model.shares[list(pair)], _least_noise(model, smooth, *pair)))
        for pair, line in zip(pairs, people, strict=True)
    ]


def _least_noise(model: Model, smooth: Model, a: int, b: int) -> float:
    """The share of a class's variance along the line that is surely noise, and no spread of taste."""
    if not tells_noise_from_taste(smooth):
        return UNKNOWN_NOISE
    line = model.means[b] - model.means[a]
    weights = np.linalg.solve(model.covariance, line)
    noise = np.minimum(smooth.noise, smooth.noise.mean())
    return min(weights**2 @ noise / (weights @ line), 1) * min(*model.spreads[[a, b]], 1)


def _place(scores: Scores, model: Model, pairs: list[tuple[int, int]]) -> Array:
    """For each pair: everyone's place on the line from 0 to 1, its precision, the density that the other
    classes would give them, and their case weight."""
    d, count, nu = model.n_factors + 1, model.n_classes, 1 / model.tail
    lines = np.array([model.means[b] - model.means[a] for a, b in pairs])
    effects = np.vstack([model.rows[:-1], lines])
    gram = np.concatenate(
        [sweep(cells, effects, model.noise, d - 1)[0] for cells, _ in scores.blocks], axis=2
    )
    own = gram.diagonal().T[d:]
    squares = own[-1] - 2 * gram[d : d + count, -1] + own[:count]
    rated, placed = (~np.isnan(scores.matrix)).sum(axis=1), []
    for (a, b), length in zip(pairs, own[count:-1] + 1e-9, strict=True):
        place = (squares[a] - squares[b]) / (2 * length) + 0.5
        aside = np.maximum(squares[a] - length * place**2, 0)
        precision = length * (nu + rated - 1) / (nu + aside)
        nearer = ((nu + aside) / (nu + squares)) ** ((nu + rated) / 2)
        others = np.delete(model.shares[:, None] * nearer, [a, b], axis=0).sum(axis=0)
        placed.append([place, precision, others / model.shares[[a, b]].sum(), scores.weights])
    return np.array(placed)


def _evidence(people: Array, shares: Array, least: float) -> float:
    tolerance, first = 0.01 * max(1, people.shape[1] / 420) ** 0.5, shares[0] / shares.sum()
    shoulder = (np.arange(SHOULDER_POINTS) + 0.5) / SHOULDER_POINTS
    two_peaks = Climb(
        _LineSteps(people, np.ones(1), least),
        np.array([0, 1, math.log(first / (1 - first)), 0, 0]),
        tolerance,
    )
    starts = [[-0.1, 1.35, -1.0, 0, 0], [1.1, -0.35, -1.0, 0, 0]]
    one_peak = [Climb(_LineSteps(people, shoulder, least), np.array(start), tolerance) for start in starts]
    return two_peaks.run(60).height - max(each.run(60).height for each in one_peak)


@dataclass(frozen=True)
class _LineSteps:
    """A peak at one end of a stretch of the line, and equal weights at `points` along the stretch.

    A point holds the two ends, the peak's log odds, and the logs of factors on the noise variance of the
    peak and of the rest, which are at least `least`.
    """

    people: Array
    points: Array
    least: float

    def step(self, point: Array) -> tuple[float, Array]:
        following = point.copy()
        height = _line_step(self.people, self.points, following)
        return height, self.restore(following, point)

    def flatten(self, point: Array) -> Array:
        return point

    def restore(self, vector: Array, like: Array) -> Array:
        vector[3:] = np.maximum(vector[3:], math.log(self.least))
        return vector


@kernel
def _line_step(people: Array, points: Array, point: Array) -> float:
    start, length, peak = point[0], point[1] - point[0], 1 / (1 + math.exp(-point[2]))
    tight_peak, tight = math.exp(-point[3]), math.exp(-point[4])
    at_peak, at_point = peak * math.sqrt(tight_peak), (1 - peak) / len(points) * math.sqrt(tight)
    height = n0 = w0 = x0 = xx0 = n = w = ws = wss = wx = wxs = wxx = 0.0
    for i in range(people.shape[1]):
        x, precision = people[0, i], people[1, i]
        first = at_peak * math.exp(-precision * tight_peak * (x - start) ** 2 / 2)
        rest = along = squared = 0.0
        for s in points:
            density = at_point * math.exp(-precision * tight * (x - start - s * length) ** 2 / 2)
            rest, along, squared = rest + density, along + density * s, squared + density * s * s
        total = first + rest + people[2, i] + STRAYS
        height += people[3, i] * math.log(total)
        share = people[3, i] / total
        n0, n, share = n0 + share * first, n + share * rest, share * precision
        w0, x0, xx0 = w0 + share * first, x0 + share * first * x, xx0 + share * first * x * x
        w, ws, wss = w + share * rest, ws + share * along, wss + share * squared
        wx, wxs, wxx = wx + share * rest * x, wxs + share * along * x, wxx + share * rest * x * x
    unequal = point[3] - point[4]
    height -= ALIKE_NOISE * math.log(math.cosh(unequal / 2))
    ratio = tight_peak / tight
    all_w, all_x = w + ratio * w0 + 1e-9, wx + ratio * x0
    length = (all_w * wxs - ws * all_x) / (all_w * wss - ws * ws + 1e-12)
    start = (all_x - length * ws) / all_w
    around_peak = xx0 - 2 * start * x0 + start**2 * w0
    around = (
        wxx - 2 * start * wx - 2 * length * wxs + start**2 * w + 2 * start * length * ws + length**2 * wss
    )
    common = 2 / (tight_peak + tight)
    point[0], point[1], point[2] = start, start + length, math.log((n0 + 1e-3) / (n + 1e-3))
    point[3] = math.log((around_peak + ALIKE_NOISE * common) / (n0 + ALIKE_NOISE))
    point[4] = math.log((around + ALIKE_NOISE * common) / (n + ALIKE_NOISE))
    return height
