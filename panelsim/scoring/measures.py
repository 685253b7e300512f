"""The figures that a plan reports, their Monte Carlo intervals, and goals on them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Z = 1.96


@dataclass(frozen=True)
class Measure:
    title: str
    phrase: str  # {} is the figure
    is_chance: bool = True  # each replicate gives yes or no
    is_share: bool = True
    lower_is_better: bool = False

    def text(self, value: float) -> str:
        return f"{value:.0%}" if self.is_share else f"{value:.2f}"

    def estimate(self, values: NDArray[np.float64]) -> tuple[float, float, float]:
        """The mean of those that are known, with a 95% interval: Wilson's for a chance, else Student's."""
        known = values[~np.isnan(values)]
        if len(known) < 2:
            return (known[0] if len(known) else np.nan), np.nan, np.nan
        n, mean = len(known), float(known.mean())
        if self.is_chance:
            centre = (n * mean + Z**2 / 2) / (n + Z**2)
            margin = Z * np.sqrt(n * mean * (1 - mean) + Z**2 / 4) / (n + Z**2)
        else:
            centre, margin = mean, stdtrit(n - 1, 0.975) * known.std(ddof=1) / np.sqrt(n)
        return mean, max(centre - margin, min(mean, 0)), min(centre + margin, 1 if self.is_share else np.inf)

    def lead(self, value: float, goal: float) -> float:
        """How far `value` is on the good side of `goal`."""
        return round(goal - value if self.lower_is_better else value - goal, 9)


def _amount(title: str, phrase: str, lower_is_better: bool = False) -> Measure:
    return Measure(title, phrase, is_chance=False, is_share=False, lower_is_better=lower_is_better)


MEASURES = {
    "right_count": Measure("Right number of segments", "finds the right number of segments {} of the time"),
    "ari": _amount("Recovery (ARI)", "recovers the segments with an ARI of {}"),
    "correct": Measure("Placed rightly", "places {} of assessors in their true segment", is_chance=False),
    "n_segments": _amount("Segments found", "finds {} segments on average"),
    "false_segments": Measure(
        "False segments", "reports segments where there are none {} of the time", lower_is_better=True
    ),
    "power": Measure("Power", "detects the stated difference between two products {} of the time"),
    "power_letters": Measure("Power by letters", "gives the two products different letters {} of the time"),
    "any_difference": Measure("Any difference", "finds that the products differ {} of the time"),
    "best_product": Measure("Best product first", "ranks the best product first {} of the time"),
    "means_rmse": _amount("Error of means", "misses product means by {} points", True),
    "model_rmse": _amount("Error of formulas", "predicts each assessor's liking to {} points (RMSE)", True),
    "model_accuracy": Measure(
        "Formulas within a point", "predicts {} of likings within a point", is_chance=False
    ),
    "own_mean_rmse": _amount("Error of own mean", "has own means that miss by {} points", True),
}
MODEL_MEASURES = ("model_rmse", "model_accuracy", "own_mean_rmse")
CEILINGS = ("ari_ceiling", "correct_ceiling")
