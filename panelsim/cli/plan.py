"""`panelsim plan`."""

import sys
from typing import Annotated

import typer

from panelsim.cli.options import DEFAULT_OUT, SAVED, Jobs, Out, ScenarioName, ScenarioSeed, Scheduler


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
    from panelsim.cli.scenarios import ScenarioJob
    from panelsim.planning.sweep.plan import plan_study
    from panelsim.report.plans import findings

    job = ScenarioJob("plan", scenario, seed, out, keep=[SAVED])
    if replicates is not None:
        job.scenario = job.scenario.with_values({"plan.replicates": replicates})
    planned = plan_study(
        job.scenario, seed, jobs=jobs, scheduler=scheduler, save_in=out / SAVED,
        tell=lambda sentence: print(sentence, file=sys.stderr),
    )  # fmt: skip
    job.deliver(findings(planned))
