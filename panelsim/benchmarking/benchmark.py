"""`benchmark`, and its result."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np
import pandas as pd

from panelsim.benchmarking import corrections
from panelsim.benchmarking.cases import CASES, Case, datasets
from panelsim.benchmarking.trial import WATCHED, Entry, run_trial
from panelsim.modelling.fit import choose_engine
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.limits import MAX_REPLICATES, check_limit
from panelsim.runtime.runner import Runner, Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TOLD = "panel-told"
CORRECTIONS = {"panel-blind": corrections.blind, TOLD: corrections.told}
USUAL_ENTRIES = ("panel", *CORRECTIONS)
KEYS = ["engine", "map", "distortion", "samples"]
SCORES = ["accuracy", "rmse", "constant_accuracy", "constant_rmse"]


def benchmark(
    engine: Any = USUAL_ENTRIES,
    *,
    runs: int = 30,
    maps: Sequence[int] = (),
    samples: Sequence[int] = (),
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    save_in: str | os.PathLike[str] | None = None,
) -> Benchmark:
    """Run the 36 cases of Noel et al., or those with the given `maps` and `samples`.

    `engine` is "panel", "panel-blind", "panel-told", "gplearn" or a scikit-learn regressor, or a list of
    them. The last three options are as in `plan`.
    """
    entries = [_entry(each) for each in (engine if isinstance(engine, list | tuple) else [engine])]
    if len({entry.name for entry in entries}) < len(entries) or not entries:
        raise InputError("Enter each engine once. Benchmark two settings of one regressor in separate calls.")
    runs, seed, cases = check_count("runs", runs), check_count("seed", seed, 0), _cases(maps, samples)
    check_limit(total := runs * len(cases) * len(entries), MAX_REPLICATES, "benchmark fits")
    digests = {entry.name: joblib.hash(entry) for entry in entries}
    tasks = (
        Task(
            {"engine": entry.name, **asdict(case), "run": run, "seed": seed, "entry": digests[entry.name]},
            run_trial,
            (entry, case, run, seed),
        )
        for run in range(1, runs + 1)
        for entry in entries
        for case in cases
    )
    with Runner(save_in, jobs=jobs, scheduler=scheduler) as runner:
        outcomes = runner.run(tasks, total, "Fitting")
        rows = [{**each.task.key, **(each.value or {}), "error": each.error} for each in outcomes]
    trials = pd.DataFrame(rows, columns=[*KEYS, "run", *SCORES, "history", "error"])
    if trials["error"].notna().all():
        raise InputError(f"Every fit failed. The first said: {trials['error'][0]}")
    return Benchmark(trials, cases, seed)


def _entry(engine: Any) -> Entry:
    if isinstance(engine, str) and engine in CORRECTIONS:
        return Entry(engine, choose_engine("panel"), CORRECTIONS[engine])
    if isinstance(engine, str) and engine not in ("panel", "gplearn"):
        raise InputError(f"There is no engine {engine!r}. Choose from {', '.join(USUAL_ENTRIES)}, gplearn.")
    chosen = choose_engine(engine, jobs=1)
    return Entry(chosen.name, chosen)


def _cases(maps: Sequence[int], samples: Sequence[int]) -> tuple[Case, ...]:
    for name, wanted in (("map", maps), ("samples", samples)):
        known = sorted({getattr(case, name) for case in CASES})
        if unknown := set(wanted) - set(known):
            raise InputError(f"The benchmark has no case with {name} {unknown.pop()!r}. Choose from {known}.")
    return tuple(
        case for case in CASES if (not maps or case.map in maps) and (not samples or case.samples in samples)
    )


@dataclass(frozen=True, repr=False, eq=False)
class Benchmark(Result):
    trials: pd.DataFrame  # one row a fit
    cases: tuple[Case, ...]
    seed: int

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row an engine and case: means over the runs, beside those of a constant prediction."""
        groups = self.trials.groupby(KEYS, sort=False)
        table = groups[SCORES].mean()
        table.insert(1, "accuracy_variance", groups["accuracy"].var())
        table = table.assign(runs=groups.size(), failed=groups["error"].count()).reset_index()
        table.insert(1, "told", table["engine"] == TOLD)
        return table.round(5)

    @cached_property
    def generations(self) -> pd.DataFrame:
        """Mean accuracy at every second generation, for the engines that evolve."""
        evolved = self.trials[self.trials["history"].map(np.size, na_action="ignore") > 0]
        wide = pd.DataFrame(evolved["history"].tolist(), pd.MultiIndex.from_frame(evolved[KEYS]), WATCHED)
        means = wide.groupby(KEYS, sort=False).mean().reset_index()
        return means.melt(KEYS, var_name="generation", value_name="accuracy").round(5)

    def datasets(self, run: int = 1) -> dict[str, pd.DataFrame]:
        """The training table of each case and the test table of each map, in that run."""
        return datasets(self.cases, run, self.seed)

    def answer(self) -> list[str]:
        table = self.table
        tired = table[table["distortion"] == "strong-fatigue"]
        by_engine = tired.groupby("engine", sort=False)["accuracy"].mean()
        scores = ", ".join(f"{engine} {value:.0%}" for engine, value in by_engine.items())
        said = [
            "Under strong distortion with fatigue, the share of recipes predicted within one point is: "
            f"{scores}. A constant, the true median, gets {tired['constant_accuracy'].mean():.0%}.",
            f"These are means over {len(tired) // len(by_engine)} cases and {table['runs'][0]} runs of each.",
        ]
        if table["told"].any():
            said[1] += f" {TOLD} is told the distortion's parameters, which no real study knows."
        if failed := table["failed"].sum():
            said.append(f"{failed:,} fits failed; benchmark_runs.csv says why. Means are over the others.")
        return said

    def tables(self) -> dict[str, pd.DataFrame]:
        runs = self.trials.drop(columns="history")
        return {"benchmark": self.table, "generations": self.generations, "benchmark_runs": runs}

    def summary(self) -> dict[str, Any]:
        means = self.table.groupby(["engine", "distortion"], sort=False)[SCORES].mean().reset_index()
        return {
            "n_cases": len(self.cases),
            "n_failed": self.table["failed"].sum(),
            "means": means.to_dict("records"),
        }

    def plot(self, score: str = "accuracy") -> Figure:
        """Each engine's "accuracy" or "rmse" against the number of samples."""
        from panelsim.benchmarking.plots import plot_scores

        return plot_scores(self.table, score)
