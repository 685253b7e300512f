"""`panelsim run`."""

from panelsim.cli.options import DEFAULT_OUT, Out, ScenarioName, ScenarioSeed


def run(scenario: ScenarioName, seed: ScenarioSeed = None, out: Out = DEFAULT_OUT) -> None:
    """Simulate a study, analyse it, and score the findings against the truth."""
    from panelsim.cli.scenarios import ScenarioJob
    from panelsim.planning.rehearsal import run
    from panelsim.report.rehearsal import findings

    job = ScenarioJob("run", scenario, seed, out)
    job.deliver(findings(run(job.scenario, seed)))
