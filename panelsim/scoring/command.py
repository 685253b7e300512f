"""`panelsim run`."""

from panelsim.report.command_options import DEFAULT_OUT, Out, ScenarioName, ScenarioSeed


def run(scenario: ScenarioName, seed: ScenarioSeed = None, out: Out = DEFAULT_OUT) -> None:
    """Simulate a study, analyse it, and score the findings against the truth."""
    from panelsim.scenario.job import ScenarioJob
    from panelsim.scoring.report import findings
    from panelsim.scoring.run import run

    job = ScenarioJob("run", scenario, seed, out)
    job.write_results(findings(run(job.scenario, seed)))
