"""Two ways to correct one assessor's ratings before fitting: told the protocol, or blind to it."""

import numpy as np
from scipy.special import logsumexp, softmax

from panelsim.benchmarking.cases import DISTORTIONS, MIDDLE, SCALE
from panelsim.modelling.engine import Array
from panelsim.scenario.behaviour import Behaviour, Evolving

EDGES = np.linspace(-6, 6, 97)  # of a grid over how a sample felt
CENTRES = (EDGES[1:] + EDGES[:-1]) / 2
LIKING_VARIANCE = 2.0  # a vague prior, which is divided out again
LEAST_INFORMATION = 0.05
TIME_CONSTANTS = (5, 10, 20, 40, 80, 160)
DRIFT_VARIANCE = 1.0  # before the ratings are seen, a drift is about a point
CLEAR_ODDS = 9.0


def told(levels: Array, ratings: Array, distortion: str) -> tuple[Array, Array]:
    """Undo the distortions, whose parameters it is given, and weigh each rating by what is left of it.

    A rating bounds a function of how this sample and the last one felt, so the sitting is a hidden Markov
    chain. Smoothing gives how each sample felt; mood and sensitivity then come off by arithmetic.
    """
    behaviour = Behaviour.named(DISTORTIONS[distortion])
    if not behaviour.rounding:
        return ratings, np.ones(len(ratings))
    fatigue = 1 - np.exp(-np.arange(len(ratings)) / behaviour.tau)

    def course(value: Evolving) -> Array:
        return value.initial + (value.final - value.initial) * fatigue

    mood, sensitivity = course(behaviour.mood), course(behaviour.sensitivity)
    variance = LIKING_VARIANCE + course(behaviour.inconsistency) ** 2
    standard = (CENTRES - mood[:, None]) / (sensitivity * np.sqrt(variance))[:, None]
    prior = np.exp(-(standard**2) / 2) + 1e-300
    prior[0] *= np.exp(-(((ratings[0] - MIDDLE - CENTRES) / behaviour.first_query.initial) ** 2) / 2)
    posterior = _smoothed(prior, ratings, course(behaviour.exaggeration))
    mean = (posterior * standard).sum(axis=1)
    information = np.maximum(1 - (posterior * standard**2).sum(axis=1) + mean**2, LEAST_INFORMATION)
    precision = 1 / (variance / information - LIKING_VARIANCE)
    return MIDDLE + np.sqrt(variance) * mean / information, precision / precision.mean()


def _smoothed(prior: Array, ratings: Array, exaggeration: Array) -> Array:
    """Samples by grid cells: the forward-backward algorithm."""
    forward, backward = prior / prior.sum(axis=1, keepdims=True), np.ones_like(prior)
    for t in range(1, len(ratings)):
        forward[t] *= forward[t - 1] @ _consistent(ratings[t], exaggeration[t])
        forward[t] /= forward[t].sum()
    for t in range(len(ratings) - 1, 0, -1):
        backward[t - 1] = _consistent(ratings[t], exaggeration[t]) @ (prior[t] * backward[t])
        backward[t - 1] /= backward[t - 1].sum()
    posterior = forward * backward
    return posterior / posterior.sum(axis=1, keepdims=True)


def _consistent(rating: float, exaggeration: float) -> Array:
    """Last feeling by present feeling: how much of each cell would give this rating."""
    borders = np.array(
        [rating - 0.5 if rating > SCALE.low else -1e6, rating + 0.5 if rating < SCALE.high else 1e6]
    )
    reported = borders[:, None] - MIDDLE - CENTRES
    # Solves change + exaggeration * |change| * change = reported.
    low, high = CENTRES + 2 * reported / (1 + np.sqrt(1 + 4 * exaggeration * np.abs(reported)))
    return np.maximum(np.minimum(high[:, None], EDGES[1:]) - np.maximum(low[:, None], EDGES[:-1]), 1e-12)


def blind(levels: Array, ratings: Array, distortion: str) -> tuple[Array, Array]:
    """Take out any clear drift, back to the start of the sitting. `distortion` is unused.

    A quick drift rests on the first few ratings and yet moves all the rest. So its size is shrunk, and the
    time constants are averaged by their evidence.
    """
    count = len(ratings)
    plain = np.column_stack([np.ones(count), levels])
    fatigue = 1 - np.exp(-np.arange(count)[:, None] / np.array(TIME_CONSTANTS))
    courses, left = (each - plain @ np.linalg.lstsq(plain, each)[0] for each in (fatigue, ratings))
    squares = (courses**2).sum(axis=0)
    sizes = left @ courses / squares
    noise = (left @ left - (sizes**2 * squares).max()) / (count - plain.shape[1] - 1) + 1e-9
    doubt = noise / squares
    kept = DRIFT_VARIANCE / (DRIFT_VARIANCE + doubt)
    evidence = (np.log(doubt / (DRIFT_VARIANCE + doubt)) + kept * sizes**2 / doubt) / 2  # against no drift
    clear = logsumexp(evidence) > np.log(CLEAR_ODDS * len(TIME_CONSTANTS))
    return ratings - clear * fatigue @ (softmax(evidence) * kept * sizes), np.ones(count)
