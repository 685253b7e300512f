"""The start and the end of every command that takes a SCENARIO."""

from collections.abc import Sequence
from pathlib import Path

from panelsim.files.output import check_output_folder
from panelsim.files.still_needed import protect_earlier_results
from panelsim.report.findings import Findings
from panelsim.report.saving import write_results
from panelsim.scenario.load import load_scenario, scenario_file


class ScenarioJob:
    """A bad scenario or an unusable folder is refused before any work starts."""

    def __init__(
        self, command: str, name: str, seed: int | None, out: Path, keep: Sequence[str] = ()
    ) -> None:
        self.scenario = load_scenario(name)
        self._command, self._name, self._out, self._keep = command, name, out, keep
        self._seed = self.scenario.seed if seed is None else seed
        self._files = [scenario_file(name), *self.scenario.files]
        check_output_folder(out, self._files, keep=keep, names=[f"{command}.csv"])
        protect_earlier_results(out, command)

    def write_results(self, findings: Findings) -> None:
        inputs = {"scenario": self._name, **self.scenario.settings()}
        write_results(
            findings, self._out, command=self._command, inputs=inputs, seed=self._seed, protect=self._files,
            keep=self._keep,
        )  # fmt: skip
