"""Handing candidates' replicates to the runner, and tallying what comes back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from panelsim.planning.candidates import Candidate, Values, combinations
from panelsim.planning.estimates import Option, Tally
from panelsim.planning.replicate import replicate_seed, run_ceiling, run_replicate
from panelsim.runtime.runner import Runner, Task
from panelsim.scenario.scenario import Scenario

LOOKS = (3, 12, 50)  # replicates after which a watcher sees the figures so far

Watcher = Callable[[Sequence[Option]], object]


@dataclass(frozen=True)
class Trials:
    scenario: Scenario
    seed: int
    runner: Runner

    def options(self, choices: Sequence[Values], replicates: int) -> list[Option]:
        """Checked, but not yet run."""
        assumptions = combinations(self.scenario, assumptions=True)
        return [
            Option([Tally(Candidate.of(self.scenario, choice, each), replicates) for each in assumptions])
            for choice in choices
        ]

    def run(
        self, options: Sequence[Option], replicates: int, label: str, watch: Watcher | None = None
    ) -> None:
        """Round by round, so that every candidate has a rough figure early."""
        tallies = [tally for option in options for tally in option.tallies]
        segmented = [tally for tally in tallies if tally.candidate.scenario.panel.n_segments > 1]

        def tasks() -> Iterator[Task]:
            for number in range(1, replicates + 1):
                for tally in tallies:
                    yield _task(tally, run_replicate, replicate_seed(self.seed, number), replicate=number)
            for tally in segmented:
                yield _task(tally, run_ceiling, self.seed, replicate="ceiling")

        count = replicates * len(tallies)
        for index, outcome in enumerate(self.runner.run(tasks(), count + len(segmented), label)):
            if index >= count:
                segmented[index - count].ceilings |= outcome.value or {}
                continue
            tally = tallies[index % len(tallies)]
            tally.add(outcome)
            looks = tally is tallies[-1] and tally.done in LOOKS and 3 * tally.done < replicates
            if watch and looks and not outcome.reused:
                watch(options)


def _task(tally: Tally, function: Callable[..., Any], seed: int, **key: Any) -> Task:
    candidate = tally.candidate
    key = {"scenario": candidate.digest, "candidate": tally.labels(), "seed": seed, **key}
    return Task(key, function, (candidate.scenario, candidate.fixed_design, seed))
