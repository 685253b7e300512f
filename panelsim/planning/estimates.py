"""What a candidate's replicates came to, and whether that reaches the goal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from panelsim.planning.candidates import EACH, SIZE, Candidate, described, shown
from panelsim.runtime.runner import Outcome
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.scenario import Scenario

Goal = Mapping[str, float]

USUAL_GOAL = 0.8
MOST_FAILED = 0.05  # beyond this share, the fits that worked are no fair sample


def goal_of(scenario: Scenario) -> Goal:
    usual = "right_count" if scenario.panel.n_segments > 1 else "power"
    return scenario.plan.goal or {usual: USUAL_GOAL}


class Estimates:
    def __init__(self, candidate: Candidate, replicates: int) -> None:
        self.candidate, self.done = candidate, 0
        plan = candidate.scenario.plan
        models = plan.models or any(MEASURES[name].analysis == "models" for name in plan.goal)
        self.values = {
            name: np.full(replicates, np.nan)
            for name, measure in MEASURES.items()
            if models or measure.analysis != "models"
        }
        self.errors: dict[int, str] = {}
        self.ceilings = {"ari_ceiling": np.nan, "correct_ceiling": np.nan}

    def add(self, outcome: Outcome) -> None:
        computed = outcome.value or {"error": outcome.error}
        for name, values in self.values.items():
            values[self.done] = None if MEASURES[name].lacks(self.candidate.scenario) else computed.get(name)
        if "error" in computed:
            self.errors[self.done] = computed["error"]
        self.done += 1

    def estimate(self, name: str) -> tuple[float, float, float]:
        return MEASURES[name].estimate(self.values[name][: self.done])

    def lead(self, name: str, goal: float, surely: bool = False) -> float:
        """Over the goal; `surely` takes the worse end of the interval. Too many failed fits give −∞."""
        if np.isnan(self.values[name][: self.done]).mean() > MOST_FAILED:
            return -np.inf
        mean, *ends = self.estimate(name)
        return min(MEASURES[name].lead(value, goal) for value in (ends if surely else [mean]))

    def labels(self) -> dict[str, Any]:
        candidate = self.candidate
        return {key: shown(value) for key, value in {**candidate.choice, **candidate.assumption}.items()}

    def row(self, goal: Goal) -> dict[str, Any]:
        row = {**self.labels(), **self.candidate.sizes, "replicates": self.done, "failed": len(self.errors)}
        for name in self.values:
            row |= zip((name, f"{name}_low", f"{name}_high"), self.estimate(name), strict=True)
            if f"{name}_ceiling" in self.ceilings:
                row[f"{name}_ceiling"] = self.ceilings[f"{name}_ceiling"]
        return row | {"meets_goal": all(self.lead(*each) >= 0 for each in goal.items())}

    def replicates(self, seeds: Sequence[int]) -> pd.DataFrame:
        numbers = {"replicate": np.arange(1, self.done + 1), "study_seed": seeds[: self.done]}
        errors = [self.errors.get(index) for index in range(self.done)]
        return pd.DataFrame({**self.labels(), **numbers, **self.values, "error": errors})


@dataclass(frozen=True, eq=False)
class Option:
    """One study that the scientist could choose, with estimates for each assumption about the people."""

    estimates: Sequence[Estimates]

    @property
    def candidate(self) -> Candidate:
        return self.estimates[0].candidate

    @property
    def cost(self) -> float:
        return max(found.candidate.sizes["cost"] for found in self.estimates)

    def lead(self, goal: Goal, surely: bool = False) -> float:
        """On its weakest measure, under the least kind assumption."""
        return min(found.lead(*each, surely) for found in self.estimates for each in goal.items())

    def weakest(self, goal: Goal) -> Estimates:
        return min(self.estimates, key=lambda found: Option([found]).lead(goal))

    def __str__(self) -> str:
        sizes = self.candidate.sizes
        others = described(
            {key: each for key, each in self.candidate.choice.items() if key not in (SIZE, EACH)}
        )
        text = f"{sizes['assessors']:,} assessors with {sizes['per_assessor']} products each"
        return f"{text} ({others})" if others else text


def cheapest(options: Sequence[Option], goal: Goal, surely: bool = False) -> Option | None:
    enough = [option for option in options if option.lead(goal, surely) >= 0]
    return min(enough, key=lambda option: (option.cost, -option.lead(goal)), default=None)


def closest(options: Sequence[Option], goal: Goal) -> Option:
    return max(options, key=lambda option: (option.lead(goal), option.cost))
