"""Handing candidates' replicates to the runner, and gathering what comes back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from panelsim.planning.candidates import Candidate, Values, combinations
from panelsim.planning.estimates import Estimates, Option
from panelsim.planning.tasks import replicate_seed, run_ceiling, run_replicate
from panelsim.runtime.runner import Runner, Task
from panelsim.scenario.scenario import Scenario

LOOKS = (3, 12, 50)  # replicates after which a watcher sees the estimates so far

Watcher = Callable[[Sequence[Option]], object]


@dataclass(frozen=True)
class Replicator:
    scenario: Scenario
    seed: int
    runner: Runner

    def options(self, choices: Sequence[Values], replicates: int) -> list[Option]:
        """Checked, but not yet run."""
        assumptions = combinations(self.scenario, assumptions=True)
        return [
            Option([Estimates(Candidate.of(self.scenario, choice, each), replicates) for each in assumptions])
            for choice in choices
        ]

    def run(
        self, options: Sequence[Option], replicates: int, label: str, watch: Watcher | None = None
    ) -> None:
        """Round by round, so that every candidate has a rough estimate early."""
        estimates = [found for option in options for found in option.estimates]
        segmented = [found for found in estimates if found.candidate.scenario.panel.n_segments > 1]

        def tasks() -> Iterator[Task]:
            for number in range(1, replicates + 1):
                for found in estimates:
                    yield _task(
                        found,
                        run_replicate,
                        replicate_seed(self.seed, number),
                        list(found.values),
                        replicate=number,
                    )
            for found in segmented:
                yield _task(found, run_ceiling, self.seed, replicate="ceiling")

        count = replicates * len(estimates)
        for index, outcome in enumerate(self.runner.run(tasks(), count + len(segmented), label)):
            if index >= count:
                segmented[index - count].ceilings |= outcome.value or {}
                continue
            found = estimates[index % len(estimates)]
            found.add(outcome)
            looks = found is estimates[-1] and found.done in LOOKS and 3 * found.done < replicates
            if watch and looks and not outcome.reused:
                watch(options)


def _task(found: Estimates, function: Callable[..., Any], seed: int, *names: list[str], **key: Any) -> Task:
    candidate = found.candidate
    key = {"scenario": candidate.digest, "candidate": found.labels(), "seed": seed, "measures": names, **key}
    return Task(key, function, (candidate.scenario, candidate.fixed_design, seed, *names))
