"""`panelsim simulate`."""

from typing import Annotated

import typer

from panelsim.report.command_options import DEFAULT_OUT, Out, ScenarioName, ScenarioSeed


def simulate(
    scenario: ScenarioName,
    stages: Annotated[
        bool, typer.Option("--stages", help="Add the value after every distortion to truth.csv.")
    ] = False,
    seed: ScenarioSeed = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Simulate a study, and write its ratings beside the truth."""
    from panelsim.panel.report import findings
    from panelsim.panel.study import simulate
    from panelsim.scenario.job import ScenarioJob

    job = ScenarioJob("simulate", scenario, seed, out)
    job.write_results(findings(simulate(job.scenario, seed, stages=stages)))
