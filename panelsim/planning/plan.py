"""`plan`: which study is the cheapest that will answer the question."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from panelsim.planning import sentences
from panelsim.planning.candidates import SEPARATION, combinations, described, varied
from panelsim.planning.estimates import TOO_MANY_FALSE, Goal, Option, cheapest, closest
from panelsim.planning.goals import asked_for, check_goal, goal_of
from panelsim.planning.replicator import Replicator
from panelsim.planning.sizing import Needed, probe, search_sizes, size_needed
from panelsim.planning.tasks import replicate_seed
from panelsim.report.result import Result
from panelsim.runtime.errors import check_count
from panelsim.runtime.own_code import send_by_value
from panelsim.runtime.runner import Runner
from panelsim.scenario.load import ScenarioSource, as_scenario
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SECONDS_TO_TELL = 5.0


def plan(scenario: ScenarioSource, seed: int | None = None, **options: Any) -> pd.DataFrame:
    """The table of plan.csv, one row a candidate study. `options` are those of `plan_study`.

    `attrs["answer"]` holds the recommendation.
    """
    return plan_study(scenario, seed, **options).table


def plan_study(
    scenario: ScenarioSource,
    seed: int | None = None,
    *,
    assessors: Any = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    save_in: str | os.PathLike[str] | None = None,
    tell: Callable[[str], object] | None = None,
    watch: Callable[[pd.DataFrame], object] | None = None,
) -> StudyPlan:
    """Simulate and analyse each candidate in the scenario's `[plan]`, until it is clear which will do.

    `assessors` is as `simulate` takes it. `jobs` defaults to all cores, and `scheduler` is a Dask cluster's
    address. Each finished replicate is kept in the folder `save_in`, from which a later call resumes.
    `tell` is given rough answers on the way, and `watch` the table so far, about once a second.
    An exception from either stops the plan.
    """
    scenario = as_scenario(scenario)
    seed = scenario.seed if seed is None else check_count("seed", seed, 0)
    search, also, choices = (
        scenario.plan.search,
        asked_for(scenario),
        combinations(scenario, assumptions=False),
    )
    own = {} if assessors is None else {"assessors": assessors}
    candidates = [
        varied(scenario, {**choice, **each})
        for choice in choices
        for each in combinations(scenario, assumptions=True)
    ]
    goal = goal_of(candidates)
    check_goal(goal, candidates)
    send_by_value(assessors)
    shown = _Shown(goal, tell, watch)
    with Runner(save_in, jobs=jobs, scheduler=scheduler) as runner:
        replicator = Replicator(scenario, seed, own, runner, shown.add)
        if search:
            options = [
                each for choice in choices for each in search_sizes(replicator, choice, goal, *search, also)
            ]
        else:
            options = replicator.options(choices)
            replicator.settle(options, goal, "Simulating and analysing studies", also)
        aside, chosen = replace(replicator, watch=shown.again), cheapest(options, goal)
        if any(MEASURES[name].finds_segments for name in goal):
            told = chosen or closest(options, goal)
            if "false_segments" in told.estimates[0].applicable:  # an analysis that invents them finds more
                aside.settle([told], {"false_segments": TOO_MANY_FALSE}, "Looking for false segments")
        needed = size_needed(aside, chosen, options, goal) if chosen else Needed()
        probed = (
            None if chosen or SEPARATION in scenario.plan.vary else probe(aside, closest(options, goal), goal)
        )
    return StudyPlan(scenario, seed, goal, options, needed, probed)


class _Shown:
    """Passes the plan so far to the caller."""

    def __init__(
        self, goal: Goal, tell: Callable[[str], object] | None, watch: Callable[[pd.DataFrame], object] | None
    ) -> None:
        self._goal, self._tell, self._watch = goal, tell, watch
        self._options: dict[Option, None] = {}
        self._due = time.monotonic() + SECONDS_TO_TELL

    def add(self, options: Sequence[Option], round_ended: bool) -> None:
        self._options |= dict.fromkeys(options)
        if self._tell and round_ended and time.monotonic() > self._due:
            self._due = time.monotonic() + 3 * SECONDS_TO_TELL
            self._tell(sentences.first_look(list(self._options), self._goal))
        self.again()

    def again(self, *_: object) -> None:
        if self._watch:
            self._watch(_table(list(self._options), self._goal))


def _table(options: Sequence[Option], goal: Goal) -> pd.DataFrame:
    chosen = cheapest(options, goal)
    table = pd.DataFrame(
        [
            found.row(goal) | {"recommended": option is chosen}
            for option in options
            for found in option.estimates
        ]
    )
    counts = {f"{name}_replicates": "Int64" for name in MEASURES}
    table = table.astype(counts | {"meets_goal": "boolean" if table["meets_goal"].hasnans else bool})
    return table.round({name: 4 for name in table if name.startswith(tuple(MEASURES))})


@dataclass(frozen=True, repr=False, eq=False)
class StudyPlan(Result):
    scenario: Scenario
    seed: int
    goal: Goal
    options: Sequence[Option]
    needed: Needed
    probed: Option | None  # a larger study, tried because no option reached the goal

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a candidate. Each measure has a 95% Monte Carlo interval, and its number of replicates."""
        table = _table(self.options, self.goal)
        table.attrs["answer"] = " ".join(self.answer())
        return table

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """Every replicate's own values. `simulate` with its `study_seed` gives its ratings again."""
        seeds = [replicate_seed(self.seed, 1 + index) for index in range(self.scenario.plan.replicates)]
        parts = [found.by_replicate(seeds) for option in self.options for found in option.estimates]
        return pd.concat(parts, ignore_index=True)

    @property
    def series(self) -> list[str]:
        """For each row of `table`, what sets it apart besides the panel's size."""
        labels = (found.labels() for option in self.options for found in option.estimates)
        return [
            described({key.split(".")[-1]: value for key, value in each.items() if key != "panel.assessors"})
            for each in labels
        ]

    @property
    def computed(self) -> list[str]:
        """The measures that have values, those that were asked for first."""
        names = dict.fromkeys([*self.goal, *asked_for(self.scenario), *MEASURES])
        return [name for name in names if self.table[name].notna().any()]

    def answer(self) -> list[str]:
        return sentences.answer(self.options, self.goal, self.needed, self.probed)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"plan": self.table, "replicates": self.replicates}

    def summary(self) -> dict[str, Any]:
        chosen = cheapest(self.options, self.goal)
        return {
            "n_candidates": len(self.table),
            "replicates": self.scenario.plan.replicates,
            "n_failed": int(self.table["failed"].sum()),
            "goal": self.goal,
            "assessors_low": self.needed.low,
            "assessors_high": self.needed.high,
            "recommended": chosen and chosen.weakest(self.goal).row(self.goal),
        }

    def plot(self) -> Figure:
        """The goal's measures and the others that were computed, against the size of the panel."""
        from panelsim.planning.plots import plot_against_size

        return plot_against_size(self.table, self.series, self.computed or ["failed"], self.goal)
