"""Handing replicates to the runner, in rounds, for as long as they can change the answer."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from panelsim.planning.candidates import Candidate, Values, combinations
from panelsim.planning.estimates import SETTLED, Estimates, Goal, Option
from panelsim.planning.tasks import replicate_seed, run_ceiling, run_replicate
from panelsim.runtime.runner import Runner, Task
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.scenario import Scenario

FIRST_ROUND = 20
GROWTH = 1.5
WATCH_SECONDS = 1.0


@dataclass(frozen=True)
class Replicator:
    """`watch` is given the options in hand now and then, and whether a round has just ended."""

    scenario: Scenario
    seed: int
    own: Mapping[str, Any]
    runner: Runner
    watch: Callable[[Sequence[Option], bool], object]
    errors: float = 0  # as `Candidate.of` takes them

    def options(self, choices: Sequence[Values]) -> list[Option]:
        """Checked, but not yet run."""
        assumptions = combinations(self.scenario, assumptions=True)
        return [
            Option(
                [
                    Estimates(Candidate.of(self.scenario, choice, each, self.own, self.errors))
                    for each in assumptions
                ]
            )
            for choice in choices
        ]

    def settle(
        self,
        options: Sequence[Option],
        goal: Goal,
        label: str,
        also: Iterable[str] = (),
        most: int | None = None,
    ) -> None:
        """The goal's measures get replicates until they are settled, and those in `also` get the most."""
        most, count = most or self.scenario.plan.replicates, FIRST_ROUND
        extra = [each for option in options for each in option.scored(dict.fromkeys(also, 0))]
        unsettled = [each for option in options for each in option.scored(goal)]
        while unsettled or extra:
            count = min(count if unsettled else most, most)
            self._run(options, [*unsettled, *extra], count, label)
            if count == most:
                break
            count = round(GROWTH * count)
            enough = min(
                (each.cost for each in options if each.leads(goal, SETTLED)[1] >= 0), default=float("inf")
            )
            unsettled = [
                each for option in options if option.cost <= enough for each in option.open_questions(goal)
            ]
        self._add_ceilings([found for option in options for found in option.estimates if found.count("ari")])

    def _run(
        self, options: Sequence[Option], wanted: Iterable[tuple[Estimates, str]], count: int, label: str
    ) -> None:
        analyses = dict.fromkeys((found, MEASURES[name].analysis) for found, name in wanted)
        work = [
            (*each, number) for number in range(count) for each in analyses if number >= each[0].done[each[1]]
        ]
        tasks = (
            self._task(
                found, run_replicate, replicate_seed(self.seed, number + 1), analysis, replicate=number + 1
            )
            for found, analysis, number in work
        )
        due = time.monotonic() + WATCH_SECONDS
        with closing(self.runner.run(tasks, len(work), label)) as outcomes:
            for (found, analysis, _), outcome in zip(work, outcomes, strict=True):
                found.add(analysis, outcome)
                if time.monotonic() > due:
                    self.watch(options, False)
                    due = time.monotonic() + WATCH_SECONDS
        self.watch(options, True)

    def _add_ceilings(self, segmented: Sequence[Estimates]) -> None:
        wanted = [found for found in segmented if not found.ceilings["correct"] >= 0]
        tasks = (self._task(found, run_ceiling, self.seed, replicate="ceiling") for found in wanted)
        for found, outcome in zip(
            wanted, self.runner.run(tasks, len(wanted), "Finding the ceilings"), strict=True
        ):
            found.ceilings |= {
                name.removesuffix("_ceiling"): each for name, each in (outcome.value or {}).items()
            }

    def _task(
        self, found: Estimates, function: Callable[..., Any], seed: int, *analysis: str, **key: Any
    ) -> Task:
        candidate = found.candidate
        key = {
            "scenario": candidate.digest,
            "candidate": found.labels(),
            "seed": seed,
            "analysis": analysis,
            **key,
        }
        return Task(key, function, (candidate.scenario, candidate.fixed_design, self.own, seed, *analysis))
