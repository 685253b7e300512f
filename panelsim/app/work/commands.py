"""The app runs the very command that it shows, so the two cannot disagree."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from panelsim.files.questions import Choice, pasteable
from panelsim.report.files_read import gathering_files_read
from panelsim.runtime.errors import InputError

OUT = "results"
SCENARIO = "scenario.toml"
_PACKAGES = {"analyse": "decision", "calibrate": "calibration", "design": "designs", "plan": "planning"}


@dataclass(frozen=True)
class Finished:
    command: str
    summary: dict[str, Any]
    files: list[str]  # in OUT
    scenario: str | None = None  # the text of SCENARIO
    kept: Path | None = None  # a copy that outlasts the app

    def contents(self, folder: Path) -> Iterator[tuple[str, bytes]]:
        """Without the user's own files in `folder`, whose other columns must not travel with the results."""
        for name in self.files:
            yield f"{OUT}/{name}", (folder / OUT / name).read_bytes()
        yield "command.txt", f"{self.command}\n".encode()
        if self.scenario:
            yield SCENARIO, self.scenario.encode()


def command_line(name: str, file: str | None = None, options: Mapping[str, Any] | None = None) -> str:
    """Options that are None or empty are left out."""
    given = {key: value for key, value in (options or {}).items() if value not in (None, "", (), [])}
    words = ["panelsim", name, file and pasteable(file), Choice("", given).arguments(), "--out", OUT]
    return " ".join(filter(None, words))


def run_command(command: str) -> Finished:
    _, name, *arguments = shlex.split(command)
    program = typer.Typer(add_completion=False)
    program.command()(getattr(import_module(f"panelsim.{_PACKAGES[name]}.command"), name))
    try:
        with gathering_files_read():
            typer.main.get_command(program).main(
                arguments, name, standalone_mode=False, windows_expand_args=False
            )
    except typer.BadParameter as error:
        raise InputError(error.format_message()) from None
    files = [each.name for each in sorted(Path(OUT).iterdir()) if each.is_file() and each.name[0] != "."]
    return Finished(command, json.loads(Path(OUT, "summary.json").read_bytes()), files)
