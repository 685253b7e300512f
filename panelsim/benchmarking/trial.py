"""One entry on one case in one run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from panelsim.benchmarking.cases import INGREDIENTS, SCALE, Case
from panelsim.modelling.engine import GENERATIONS, Array, Engine, Surfaces, Tastings

TOLERANCE = 1.0
WATCHED = range(1, GENERATIONS + 1, 2)  # every second generation, ending on the last; the first is 0

# Recipes in serving order, their ratings and the distortion's name -> what to fit, and its weights.
Correction = Callable[[Array, Array, str], tuple[Array, Array]]


@dataclass(frozen=True)
class Entry:
    name: str
    engine: Engine
    correction: Correction | None = None


def run_trial(entry: Entry, case: Case, run: int, seed: int) -> dict[str, Any]:
    """Accuracy and RMSE beside a constant's, and for an engine that evolves, accuracy by generation."""
    (levels, ratings), (tested, truth) = case.training(run, seed), case.test(run, seed)
    weights = np.ones(case.samples)
    if entry.correction:
        ratings, weights = entry.correction(levels, ratings, case.distortion)
    rows = np.arange(case.samples)
    tastings = Tastings(0 * rows, rows, ratings, weights, levels, INGREDIENTS, SCALE)
    improvements: dict[int, float] = {}

    def errors(surfaces: Surfaces) -> Array:
        return surfaces.liking(tested, rows[:1])[0] - truth

    def watch(generation: int, surfaces: Surfaces) -> None:
        improvements[generation] = _accuracy(errors(surfaces))

    own_seed = int(np.random.default_rng([seed, run, case.map, case.samples]).integers(2**31))
    final = errors(entry.engine.fit(tastings, own_seed, watch))
    history = [improvements[max(g for g in improvements if g <= upto)] for upto in WATCHED if improvements]
    return {
        "accuracy": _accuracy(final),
        "rmse": float(np.sqrt(np.mean(final**2))),
        "constant_accuracy": _accuracy(truth - np.median(truth)),
        "constant_rmse": float(truth.std()),
        "history": history,
    }


def _accuracy(errors: Array) -> float:
    return float(np.mean(np.abs(errors) <= TOLERANCE))
