"""`plan`: which study is the cheapest that will answer the question."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from panelsim.planning import sentences
from panelsim.planning.candidates import combinations, described
from panelsim.planning.estimates import Goal, Option, cheapest, closest, goal_of
from panelsim.planning.replicator import Replicator
from panelsim.planning.sizing import probe, search_sizes
from panelsim.planning.tasks import replicate_seed
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.runner import Runner
from panelsim.scenario.load import ScenarioSource, as_scenario
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plan(scenario: ScenarioSource, seed: int | None = None, **options: Any) -> pd.DataFrame:
    """The table of plan.csv, one row a candidate study. `options` are those of `plan_study`.

    `attrs["answer"]` holds the recommendation.
    """
    return plan_study(scenario, seed, **options).table


def plan_study(
    scenario: ScenarioSource,
    seed: int | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    save_in: str | os.PathLike[str] | None = None,
    tell: Callable[[str], object] | None = None,
) -> "StudyPlan":
    """Simulate and analyse each candidate in the scenario's `[plan]` many times.

    `jobs` defaults to all cores, and `scheduler` is a Dask cluster's address. Each finished replicate is
    kept in the folder `save_in`, from which a later call resumes. `tell` is given rough answers on the way.
    """
    scenario = as_scenario(scenario)
    seed = scenario.seed if seed is None else check_count("seed", seed, 0)
    settings, goal, choices = scenario.plan, goal_of(scenario), combinations(scenario, assumptions=False)
    _check(scenario, goal)
    with Runner(save_in, jobs=jobs, scheduler=scheduler) as runner:
        replicator = Replicator(scenario, seed, runner)
        if settings.search:
            options = [
                each
                for choice in choices
                for each in search_sizes(replicator, choice, goal, *settings.search)
            ]
        else:
            options = replicator.options(choices, settings.replicates)
            watch = None if tell is None else lambda so_far: tell(sentences.first_look(so_far, goal))
            replicator.run(options, settings.replicates, "Simulating and analysing studies", watch)
        probed = None if cheapest(options, goal) else probe(replicator, closest(options, goal), goal)
    return StudyPlan(scenario, seed, goal, options, probed)


def _check(scenario: Scenario, goal: Goal) -> None:
    may_vary = any(key.startswith(("panel.segments", "products")) for key in scenario.plan.vary)
    for name in [*goal, *["model_rmse"] * scenario.plan.models]:
        if (lack := MEASURES[name].lacks(scenario)) and not may_vary:
            raise InputError(f"plan.goal.{name} {lack}.")
    if scenario.plan.search and scenario.design.file:
        raise InputError("plan.search cannot resize the design in design.file. Remove one of the two.")


@dataclass(frozen=True, repr=False, eq=False)
class StudyPlan(Result):
    scenario: Scenario
    seed: int
    goal: Goal
    options: Sequence[Option]
    probed: Option | None  # a larger study, tried because no option reached the goal

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a candidate. Each measure has a 95% Monte Carlo interval in `_low` and `_high`."""
        chosen = cheapest(self.options, self.goal)
        rows = [
            found.row(self.goal) | {"recommended": option is chosen}
            for option in self.options
            for found in option.estimates
        ]
        measured = [name for name in rows[0] if name.startswith(tuple(MEASURES))]
        table = pd.DataFrame(rows).round(dict.fromkeys(measured, 4))
        table.attrs["answer"] = " ".join(self.answer())
        return table

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """Every replicate's own values. `simulate` with its `study_seed` gives its ratings again."""
        seeds = [replicate_seed(self.seed, 1 + index) for index in range(self.scenario.plan.replicates)]
        parts = [found.replicates(seeds) for option in self.options for found in option.estimates]
        return pd.concat(parts, ignore_index=True)

    @property
    def series(self) -> list[str]:
        """For each row of `table`, what sets it apart besides the panel's size."""
        labels = (found.labels() for option in self.options for found in option.estimates)
        return [
            described({key.split(".")[-1]: value for key, value in each.items() if key != "panel.assessors"})
            for each in labels
        ]

    def answer(self) -> list[str]:
        return sentences.answer(self.options, self.goal, self.probed)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"plan": self.table, "replicates": self.replicates}

    def summary(self) -> dict[str, Any]:
        chosen = cheapest(self.options, self.goal)
        return {
            "n_candidates": len(self.table),
            "replicates": self.scenario.plan.replicates,
            "n_failed": int(self.table["failed"].sum()),
            "goal": self.goal,
            "recommended": chosen and chosen.weakest(self.goal).row(self.goal),
        }

    def plot(self) -> "Figure":
        """The goal's measures and the usual ones, against the size of the panel."""
        from panelsim.planning.plots import plot_against_size

        usual = (*self.goal, "right_count", "ari", "false_segments", "power", "best_product")
        titles = {name: MEASURES[name].title for name in usual if self.table[name].notna().any()}
        return plot_against_size(self.table, self.series, titles or {"failed": "Failed fits"}, self.goal)
