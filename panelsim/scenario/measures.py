"""Every measure of a study: how it is computed, which way is better, and when it applies.

A scenario's goals, and a plan's tables, plots and sentences, all derive from `MEASURES`. It stands below the
simulator so that a misspelt goal is refused when the scenario is read.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Z = 1.96

Scenario: TypeAlias = Any  # these two stand above this file
Replicate: TypeAlias = Any  # in scoring/replicate.py

# Each gives what a scenario lacks for a measure to mean anything, or None.
Requirement = Callable[[Scenario], str | None]


def _segments(scenario: Scenario) -> str | None:
    return None if scenario.panel.n_segments > 1 else "needs segments. Set panel.segments to 2 or more"


def _recipes(scenario: Scenario) -> str | None:
    return (
        None if scenario.recipes.ingredients else "needs recipes. Set products.ingredients or products.file"
    )


def _rms(errors: NDArray[np.float64]) -> float:
    return float(np.sqrt(np.mean(errors**2)))


@dataclass(frozen=True)
class Measure:
    title: str
    phrase: str  # {} is the value
    analysis: str  # the attribute of a Replicate that it rests on
    compute: Callable[[Replicate], float]
    kind: Literal["chance", "share", "amount"] = "chance"  # for a chance, each replicate gives yes or no
    lower_is_better: bool = False
    requires: tuple[Requirement, ...] = ()

    def lacks(self, scenario: Scenario) -> str | None:
        return next(filter(None, (requirement(scenario) for requirement in self.requires)), None)

    def text(self, value: float) -> str:
        return f"{value:.2f}" if self.kind == "amount" else f"{value:.0%}"

    def estimate(self, values: NDArray[np.float64]) -> tuple[float, float, float]:
        """The mean of those that are known, with a 95% interval: Wilson's for a chance, else Student's.

        scipy.stats has Wilson's too, but importing it takes 0.4 s in every worker.
        """
        known = values[~np.isnan(values)]
        if len(known) < 2:
            return (known[0] if len(known) else np.nan), np.nan, np.nan
        n, mean = len(known), float(known.mean())
        if self.kind == "chance":
            centre = (n * mean + Z**2 / 2) / (n + Z**2)
            margin = Z * np.sqrt(n * mean * (1 - mean) + Z**2 / 4) / (n + Z**2)
        else:
            centre, margin = mean, stdtrit(n - 1, 0.975) * known.std(ddof=1) / np.sqrt(n)
        most = np.inf if self.kind == "amount" else 1
        return mean, max(centre - margin, min(mean, 0)), min(centre + margin, most)

    def lead(self, value: float, goal: float) -> float:
        """How far `value` is on the good side of `goal`."""
        return round(goal - value if self.lower_is_better else value - goal, 9)


MEASURES = {
    "right_count": Measure(
        "Right number of segments", "finds the right number of segments {} of the time",
        "segmentation", lambda r: r.segmentation.n_segments == r.scenario.panel.n_segments,
    ),
    "ari": Measure(
        "Recovery (ARI)", "recovers the segments with an ARI of {}",
        "segmentation", lambda r: r.recovery.ari,
        "amount", requires=(_segments,),
    ),
    "correct": Measure(
        "Placed rightly", "places {} of assessors in their true segment",
        "segmentation", lambda r: r.recovery.correct,
        "share", requires=(_segments,),
    ),
    "n_segments": Measure(
        "Segments found", "finds {} segments on average",
        "segmentation", lambda r: r.segmentation.n_segments, "amount",
    ),
    "false_segments": Measure(
        "False segments", "reports segments where there are none {} of the time",
        "without_segments", lambda r: r.without_segments.n_segments > 1, lower_is_better=True,
    ),
    "power": Measure(
        "Power", "detects the stated difference between two products {} of the time",
        "pair", lambda r: r.is_significant(r.pair.p_value),
    ),
    "power_letters": Measure(
        "Power by letters", "gives the two products different letters {} of the time",
        "pair", lambda r: r.is_significant(r.pair.adjusted_p_value),
    ),
    "any_difference": Measure(
        "Any difference", "finds that the products differ {} of the time",
        "comparison", lambda r: r.is_significant(r.comparison.p_value),
    ),
    "best_product": Measure(
        "Best product first", "ranks the best product first {} of the time",
        "comparison", lambda r: r.is_best(r.comparison.best),
    ),
    "means_rmse": Measure(
        "Error of means", "misses product means by {} points",
        "comparison", lambda r: np.std(r.errors_of_means), "amount", lower_is_better=True,
    ),
    "model_rmse": Measure(
        "Error of formulas", "predicts each assessor's liking to {} points (RMSE)",
        "models", lambda r: _rms(r.formulas.errors),
        "amount", lower_is_better=True, requires=(_recipes,),
    ),
    "model_accuracy": Measure(
        "Formulas within a point", "predicts {} of likings within a point",
        "models", lambda r: float(np.mean(np.abs(r.formulas.errors) <= r.scenario.scale.unit)),
        "share", requires=(_recipes,),
    ),
    "own_mean_rmse": Measure(
        "Error of own mean", "has own means that miss by {} points",
        "models", lambda r: _rms(r.formulas.own_mean_errors),
        "amount", lower_is_better=True, requires=(_recipes,),
    ),
}  # fmt: skip
