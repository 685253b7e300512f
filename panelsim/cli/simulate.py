"""`panelsim simulate`."""

from typing import Annotated

import typer

from panelsim.cli.options import DEFAULT_OUT, Out, ScenarioName, ScenarioSeed


def simulate(
    scenario: ScenarioName,
    stages: Annotated[
        bool, typer.Option("--stages", help="Add the value after every distortion to truth.csv.")
    ] = False,
    seed: ScenarioSeed = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Simulate a study, and write its ratings beside the truth."""
    from panelsim.cli.scenarios import ScenarioJob
    from panelsim.panel.study import simulate
    from panelsim.report.study import findings

    job = ScenarioJob("simulate", scenario, seed, out)
    job.deliver(findings(simulate(job.scenario, seed, stages=stages)))
