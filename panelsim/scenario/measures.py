"""Every measure of a study: how it is computed, which way is better, and when it applies.

A scenario's goals, and a plan's tables, plots and sentences, all derive from `MEASURES`. It stands below the
simulator so that a misspelt goal is refused when the scenario is read.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from panelsim.maps.population import separation

TIED = 0.005  # points of the 9-point scale

type Scenario = Any  # these two stand above this file
type Replicate = Any  # in scoring/replicate.py

# Each gives what a scenario lacks for a measure to mean anything, or None.
Requirement = Callable[[Scenario], str | None]


def _segments(scenario: Scenario) -> str | None:
    if scenario.panel.n_segments > 1 and separation(scenario.population.means) > 0.01:
        return None
    return (
        "needs segments, and this scenario has none, so finding nothing would count as right. To learn how "
        "far apart segments must be for each size to find them, set panel.segments = 2 and give "
        "panel.separation and panel.assessors several values in plan.vary"
    )


def _chosen_count(scenario: Scenario) -> str | None:
    if scenario.analysis.segments is None:
        return None
    return "is decided by analysis.segments, whatever the ratings. Remove that key, or use ari or correct"


def _products_differ(scenario: Scenario) -> bool:
    """A pilot that shows no differences has not shown that there are none."""
    if scenario.pilot and scenario.pilot.mean_error:
        return True
    drawn = scenario.plan.redraw and scenario.panel.means is None and scenario.panel.product_sd != 0
    return bool(drawn or np.ptp(scenario.product_means) > TIED * scenario.scale.unit)


def _a_best_product(scenario: Scenario) -> str | None:
    if _products_differ(scenario):
        return None
    return "needs a best product, but in this scenario all are liked alike. Use power, with plan.difference"


def _a_choice(scenario: Scenario) -> str | None:
    if scenario.plan.launched < scenario.products.count:
        return _a_best_product(scenario) if scenario.plan.launched == 1 else None
    return "needs more products than the line holds, or there is nothing to choose. Lower plan.line_size"


def _margin(scenario: Scenario) -> str | None:
    return None if scenario.plan.margin else "needs plan.margin, the loss that can be tolerated, such as 0.4"


def _recipes(scenario: Scenario) -> str | None:
    return (
        None if scenario.recipes.ingredients else "needs recipes. Set products.ingredients or products.file"
    )


def _nothing_to_detect(scenario: Scenario, goal: float) -> str | None:
    if scenario.plan.difference == 0 and goal > scenario.analysis.alpha:
        return (
            "has nothing to detect, since plan.difference is 0. To show that products are alike, use parity"
        )
    return None


def _nothing_differs(scenario: Scenario, goal: float) -> str | None:
    if goal > scenario.analysis.alpha and not _products_differ(scenario):
        return (
            "has nothing to find, since in this scenario all are liked alike. Use power, with plan.difference"
        )
    return None


def _any_product_passes(scenario: Scenario, goal: float) -> str | None:
    if scenario.plan.margin >= (length := scenario.scale.high - scenario.scale.low):
        return f"is met by any product, since the scale is only {length:g} points long. Lower plan.margin"
    return None


def _one_group_would_do(scenario: Scenario, goal: float) -> str | None:
    if 0 < goal <= (largest := scenario.population.shares.max()):
        return (
            f"is met by putting everyone in one group, which places {largest:.0%}. Ask for more, or use ari"
        )
    return None


def _rms(errors: NDArray[np.float64]) -> float:
    return float(np.sqrt(np.mean(errors**2)))


@dataclass(frozen=True)
class Measure:
    title: str
    phrase: str  # {} is the value, and the keys of [plan] can be named
    analysis: str  # the attribute of a Replicate that it rests on
    compute: Callable[[Replicate], float]
    kind: Literal["chance", "share", "amount"] = "chance"
    lower_is_better: bool = False
    requires: tuple[Requirement, ...] = ()
    can_be_a_goal: bool = True
    why_empty: Callable[[Scenario, float], str | None] = lambda scenario, goal: (
        None
    )  # as a goal of that value
    decimals: int = 2  # of an amount

    @property
    def finds_segments(self) -> bool:
        return _segments in self.requires

    def lacks(self, scenario: Scenario) -> str | None:
        return next(filter(None, (requirement(scenario) for requirement in self.requires)), None)

    def text(self, value: float) -> str:
        return f"{value:.{self.decimals}f}" if self.kind == "amount" else f"{value:.0%}"

    def estimate(self, values: NDArray[np.float64], level: float = 0.95) -> tuple[float, float, float]:
        """The mean of those that are known, with an interval: Wilson's for yes or no, else Student's.

        scipy.stats has Wilson's too, but importing it takes 0.4 s in every worker.
        """
        known = values[~np.isnan(values)]
        if len(known) < 2:
            return (known[0] if len(known) else np.nan), np.nan, np.nan
        n, mean = len(known), float(known.mean())
        if self.kind == "chance" and np.isin(known, (0, 1)).all():
            z = ndtri((1 + level) / 2)
            centre = (n * mean + z**2 / 2) / (n + z**2)
            margin = z * np.sqrt(n * mean * (1 - mean) + z**2 / 4) / (n + z**2)
        else:
            centre, margin = mean, stdtrit(n - 1, (1 + level) / 2) * known.std(ddof=1) / np.sqrt(n)
        most = np.inf if self.kind == "amount" else 1
        return mean, max(centre - margin, min(mean, 0)), min(centre + margin, most)

    def lead(self, value: float, goal: float) -> float:
        """How far `value` is on the good side of `goal`."""
        return round(goal - value if self.lower_is_better else value - goal, 9)


MEASURES = {
    "right_count": Measure(
        "Right number of segments", "finds the right number of segments {} of the time",
        "segmentation", lambda r: r.segmentation.n_segments == r.scenario.panel.n_segments,
        requires=(_segments, _chosen_count),
    ),
    "ari": Measure(
        "Recovery (ARI)", "recovers the segments with an ARI of {}",
        "recovery", lambda r: r.recovery.ari,
        "amount", requires=(_segments,),
    ),
    "correct": Measure(
        "Placed rightly", "places {} of assessors in their true segment",
        "recovery", lambda r: r.recovery.correct,
        "share", requires=(_segments,), why_empty=_one_group_would_do,
    ),
    "n_segments": Measure(
        "Segments found", "finds {} segments on average",
        "segmentation", lambda r: r.segmentation.n_segments, "amount", can_be_a_goal=False,
    ),
    "false_segments": Measure(
        "False segments", "reports segments where there are none {} of the time",
        "without_segments", lambda r: r.without_segments.n_segments > 1,
        lower_is_better=True, requires=(_chosen_count,),
    ),
    "power": Measure(
        "Power", "detects a difference of {difference:.3g} between two products {} of the time",
        "unequal_pair", lambda r: r.unequal_pair.differ, why_empty=_nothing_to_detect,
    ),
    "power_letters": Measure(
        "Power by letters", "gives the two products different letters {} of the time",
        "unequal_pair", lambda r: r.unequal_pair.differ_among_all, why_empty=_nothing_to_detect,
    ),
    "parity": Measure(
        "Parity shown", "shows that an equal product is no more than {margin:g} worse {} of the time",
        "equal_pair", lambda r: r.equal_pair.not_worse(r.scenario.plan.margin), requires=(_margin,),
        why_empty=_any_product_passes,
    ),
    "any_difference": Measure(
        "Any difference", "finds that the products differ {} of the time",
        "comparison", lambda r: r.is_significant(r.comparison.p_value), why_empty=_nothing_differs,
    ),
    "best_product": Measure(
        "Best product first", "ranks the best product first {} of the time",
        "comparison", lambda r: r.is_best(r.comparison.best), requires=(_a_best_product,),
    ),
    "means_rmse": Measure(
        "Error of means", "misses product means by {} points",
        "comparison", lambda r: np.std(r.errors_of_means), "amount", lower_is_better=True,
    ),
    "launch_loss": Measure(
        "Liking lost at launch", "loses {} points by launching its line of {line_size} and not the best one",
        "launch", lambda r: r.launch_loss, "amount", lower_is_better=True, requires=(_a_choice,), decimals=3,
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
        "amount", lower_is_better=True, requires=(_recipes,), can_be_a_goal=False,
    ),
}  # fmt: skip
