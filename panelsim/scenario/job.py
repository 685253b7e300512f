"""The start and the end of every command that takes a SCENARIO."""

from pathlib import Path

from panelsim.files.output import check_output_folder
from panelsim.report.findings import Findings
from panelsim.report.saving import write_results
from panelsim.scenario.load import load_scenario, scenario_file


class ScenarioJob:
    """A bad scenario or an unusable folder is refused before any work starts."""

    def __init__(self, command: str, name: str, seed: int | None, out: Path) -> None:
        self.scenario = load_scenario(name)
        self._command, self._name, self._out = command, name, out
        self._seed = self.scenario.seed if seed is None else seed
        self._files = [scenario_file(name), *self.scenario.files]
        check_output_folder(out, self._files, names=[f"{command}.csv"])

    def write_results(self, findings: Findings) -> None:
        inputs = {"scenario": self._name, **self.scenario.settings()}
        write_results(
            findings, self._out, command=self._command, inputs=inputs, seed=self._seed, protect=self._files,
        )  # fmt: skip
