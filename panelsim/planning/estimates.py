"""What a candidate's replicates came to, and whether that reaches the goal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from panelsim.planning.candidates import EACH, SIZE, Candidate, described, shown
from panelsim.runtime.runner import Outcome
from panelsim.scenario.measures import MEASURES

Goal = Mapping[str, float]

MOST_FAILED = 0.05  # beyond this share, the fits that worked are no fair sample
TOO_MANY_FALSE = 0.1
CLOSELY = 0.1
SETTLED = 0.99  # stricter than the intervals shown, since a candidate is looked at several times


class Estimates:
    """One candidate's values so far. Each analysis has run on its own number of replicates."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate, self.done = candidate, Counter[str]()
        self.applicable = [
            name for name, measure in MEASURES.items() if not measure.lacks(candidate.scenario)
        ]
        self.errors: dict[int, str] = {}  # by replicate
        self.ceilings = {"ari": np.nan, "correct": np.nan}
        self._values: dict[str, list[float | None]] = defaultdict(list)

    def add(self, analysis: str, outcome: Outcome) -> None:
        for name in self.applicable:
            if MEASURES[name].analysis == analysis:
                self._values[name].append((outcome.value or {}).get(name))
        if outcome.error:
            self.errors.setdefault(self.done[analysis], outcome.error)
        self.done[analysis] += 1

    @property
    def replicates(self) -> int:
        return max(self.done.values(), default=0)

    def values(self, name: str) -> np.ndarray[Any, Any]:
        return np.array(self._values[name], float)

    def count(self, name: str) -> int:
        """Of the replicates that the measure rests on."""
        return int(np.isfinite(self.values(name)).sum())

    def estimate(self, name: str, level: float = 0.95) -> tuple[float, float, float]:
        return MEASURES[name].estimate(self.values(name), level)

    def leads(self, name: str, goal: float, level: float = 0.95) -> tuple[float, float, float]:
        """Over the goal: the estimate's, then the least and most in its interval. −∞ if many failed."""
        values = self.values(name)
        if not self.count(name) or np.isnan(values).mean() > MOST_FAILED:
            hopeless = len(values) and np.isnan(values).mean() > 4 * MOST_FAILED
            return -np.inf, -np.inf, -np.inf if hopeless else np.inf
        mean, *ends = (MEASURES[name].lead(value, goal) for value in self.estimate(name, level))
        return mean, min(ends), max(ends)

    def is_settled(self, name: str, goal: float) -> bool:
        """Clearly enough, or known so closely that more replicates would hardly change the size needed."""
        _, least, most = self.leads(name, goal, SETTLED)
        return least >= 0 or (
            MEASURES[name].kind == "chance" and most - least < CLOSELY * min(goal, 1 - goal)
        )

    def labels(self) -> dict[str, Any]:
        candidate = self.candidate
        return {key: shown(value) for key, value in {**candidate.choice, **candidate.assumption}.items()}

    def row(self, goal: Goal) -> dict[str, Any]:
        row = {
            **self.labels(),
            **self.candidate.sizes,
            "replicates": self.replicates,
            "failed": len(self.errors),
        }
        for name in MEASURES:
            row |= zip((name, f"{name}_low", f"{name}_high"), self.estimate(name), strict=True)
            row[f"{name}_replicates"] = self.count(name) or None
            if name in self.ceilings:
                row[f"{name}_ceiling"] = self.ceilings[name]
        met = [self.leads(name, goal[name])[0] >= 0 for name in goal if name in self.applicable]
        return row | {"meets_goal": all(met) if met else None}

    def by_replicate(self, seeds: Sequence[int]) -> pd.DataFrame:
        index = range(self.replicates)
        numbers = {"replicate": np.add(index, 1), "study_seed": seeds[: len(index)]}
        values = {name: pd.Series(self.values(name)) for name in MEASURES}
        return pd.DataFrame(
            {**self.labels(), **numbers, **values, "error": list(map(self.errors.get, index))}, index
        )


@dataclass(frozen=True, eq=False)
class Option:
    """One study that the scientist could choose, with estimates for each assumption about the people."""

    estimates: Sequence[Estimates]

    @property
    def candidate(self) -> Candidate:
        return self.estimates[0].candidate

    @property
    def size(self) -> int:
        return self.candidate.scenario.panel.assessors

    @property
    def cost(self) -> float:
        return max(found.candidate.sizes["cost"] for found in self.estimates)

    def scored(self, goal: Goal) -> Iterator[tuple[Estimates, str]]:
        """Each of the goal's measures, under each assumption where it applies."""
        return ((found, name) for found in self.estimates for name in goal if name in found.applicable)

    def leads(self, goal: Goal, level: float = 0.95) -> tuple[float, ...]:
        """As `Estimates.leads`, on its weakest measure and under the least kind assumption."""
        if {name for _, name in self.scored(goal)} != set(goal):
            return (-np.inf,) * 3
        return tuple(
            np.min([found.leads(name, goal[name], level) for found, name in self.scored(goal)], axis=0)
        )

    def lead(self, goal: Goal, surely: bool = False) -> float:
        return self.leads(goal)[surely]

    def open_questions(self, goal: Goal) -> list[tuple[Estimates, str]]:
        """Where more replicates could still change whether it reaches the goal."""
        if self.leads(goal, SETTLED)[2] < 0:
            return []
        return [(found, name) for found, name in self.scored(goal) if not found.is_settled(name, goal[name])]

    def weakest(self, goal: Goal) -> Estimates:
        scored = min(self.scored(goal), key=lambda each: each[0].leads(each[1], goal[each[1]]), default=None)
        return scored[0] if scored else self.estimates[0]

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
