"""Whether a real gap lies between two classes of a fitted mixture.

A mixture will cut any spread of taste into classes. So each pair of neighbours is looked at along the
line that joins them, and two peaks there must fit better than one peak with a flat shoulder.
"""

import math
from dataclasses import dataclass

import numpy as np

from panelsim.ratings.em import Climb
from panelsim.ratings.taste.counts import tells_noise_from_taste
from panelsim.ratings.taste.fitting import Scores, TasteSteps
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model
from panelsim.runtime.compiled import kernel
from panelsim.segmentation.threshold.neighbours import Pair, placed_between

STRAYS = 1e-3  # a floor on the density, so that no one far-off person decides
ALIKE_NOISE = 10.0  # assessors' worth of pull towards one noise variance at both ends
UNKNOWN_NOISE = 0.2  # about the least at which the shoulder's points still run together
SHOULDER_POINTS = 10


@dataclass(frozen=True)
class Gap:
    classes: Pair
    distance: float  # Mahalanobis, for someone who tasted every product
    evidence: float  # the log-likelihood of two peaks, less that of one


def find_gaps(scores: Scores, model: Model, smooth: Model, pairs: list[Pair]) -> list[Gap]:
    apart, people = model.distances, placed_between(TasteSteps(scores), model, pairs)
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
