"""Choosing lambda and gamma so that a map spans twice the range of its single ingredients."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from panelsim.maps.sensory_map import EXTREME, SensoryMap
from panelsim.runtime.errors import InputError

Array = NDArray[np.float64]

FACTOR = 2.0
SIGMOID_REACH = 0.95  # the part of −4 to 4 that a tuned sigmoid uses
GRID = np.linspace(0, 1, 41)
STARTS = 6  # for each of the lowest and the highest point


def tune(sensory_map: SensoryMap) -> SensoryMap:
    """Without merging lambda scales single ingredients too and cannot change the factor, so it stays."""
    reach = sensory_map.reach
    tuned = replace(sensory_map, merging=False if reach is None else reach)
    candidates = _candidates(tuned)
    for _ in range(1 if reach is None else 3):
        candidates = np.vstack([candidates, _extremes(tuned, candidates)])
        if reach is not None:
            tuned = replace(tuned, lambda_=_doubling_lambda(tuned, candidates))
    furthest = float(np.abs(tuned.merged(candidates)).max())
    if furthest == 0:
        raise InputError("A map that is 0 everywhere cannot be tuned. Give an ingredient a response.")
    top = EXTREME if tuned.beta is None else np.arctanh(SIGMOID_REACH) / tuned.beta
    return replace(tuned, gamma=float(top / furthest))


def _doubling_lambda(sensory_map: SensoryMap, candidates: Array) -> float:
    wanted = FACTOR * np.ptp([response(_steps(sensory_map)) for response in sensory_map.responses])
    fixed = replace(sensory_map, lambda_=0.0).merged(candidates)
    scaled = replace(sensory_map, lambda_=1.0).merged(candidates) - fixed
    if np.ptp(scaled) == 0 or np.ptp(fixed) >= wanted:
        raise InputError(
            "No lambda gives this map twice the range of its single ingredients. "
            "Leave tuning off, and set lambda and gamma yourself."
        )
    largest = 2 * wanted / np.ptp(scaled)
    return brentq(lambda scale: np.ptp(fixed + scale * scaled) - wanted, 0, largest, xtol=1e-9 * largest)


def _steps(sensory_map: SensoryMap) -> Array:
    """Levels worth trying: a grid, and the corners where piecewise curves have their extremes."""
    return np.unique(np.concatenate([GRID, *(response.edges for response in sensory_map.responses)]))


def _candidates(sensory_map: SensoryMap) -> Array:
    """Random recipes, some with ingredients left out and some made of corners."""
    rng, shape = np.random.default_rng(0), (500, len(sensory_map.responses))
    sparse = rng.random(shape) * (rng.random(shape) < rng.random((shape[0], 1)))
    corners = np.column_stack([rng.choice(response.edges, shape[0]) for response in sensory_map.responses])
    return np.vstack([rng.random(shape), sparse, corners])


def _extremes(sensory_map: SensoryMap, candidates: Array) -> Array:
    """From the lowest and highest candidates, move one ingredient at a time to its best level."""
    ranked, steps = np.argsort(sensory_map.merged(candidates)), _steps(sensory_map)
    points = candidates[np.concatenate([ranked[:STARTS], ranked[-STARTS:]])]
    direction = np.repeat([-1, 1], STARTS)[:, None]
    for ingredient in list(range(points.shape[1])) * 2:
        trials = np.repeat(points, len(steps), axis=0)
        trials[:, ingredient] = np.tile(steps, len(points))
        values = sensory_map.merged(trials).reshape(len(points), -1)
        points[:, ingredient] = steps[(direction * values).argmax(axis=1)]
    return points
