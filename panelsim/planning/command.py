"""`panelsim plan`."""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any

import typer

from panelsim.report.command_options import (
    DEFAULT_OUT,
    SAVED,
    Jobs,
    Out,
    ScenarioName,
    ScenarioSeed,
    Scheduler,
)

# The app runs this very command, and sets these: to be given the table so far, and to keep the replicates.
watcher: ContextVar[Callable[[Any], object] | None] = ContextVar("watcher", default=None)
resume_from: ContextVar[Path | None] = ContextVar("resume_from", default=None)


def plan(
    scenario: ScenarioName,
    replicates: Annotated[
        int | None, typer.Option(metavar="N", help="Use this many instead of the scenario's.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: ScenarioSeed = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Find the cheapest study that reaches a goal. If stopped, the same command resumes."""
    from panelsim.planning.plan import plan_study
    from panelsim.planning.report import findings
    from panelsim.scenario.job import ScenarioJob

    job = ScenarioJob("plan", scenario, seed, out)
    if replicates is not None:
        job.scenario = job.scenario.with_values({"plan.replicates": replicates})
    planned = plan_study(
        job.scenario, seed, jobs=jobs, scheduler=scheduler, save_in=resume_from.get() or out / SAVED,
        tell=lambda sentence: print(sentence, file=sys.stderr), watch=watcher.get(),
    )  # fmt: skip
    job.write_results(findings(planned))
