"""Scenario files, and the examples that ship with panelsim."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from panelsim.files.text import read_text
from panelsim.files.words import quoted
from panelsim.runtime.errors import InputError
from panelsim.scenario.scenario import FILE_KEYS, Scenario
from panelsim.scenario.shipped import examples

MOST_BYTES = 5_000_000
# The heading of version 0.1.0's calibrated scenarios, whose numbers are liking as it is felt.
CALIBRATED_AS_FELT = re.compile(r"^# Calibrated to .* Edit it freely, then: panelsim plan", re.MULTILINE)

ScenarioSource = Scenario | str | os.PathLike[str]  # or its file, or an example's name


def scenario_file(source: str | os.PathLike[str]) -> Path:
    """The user's own file if there is one of that name, and otherwise a shipped example."""
    path = Path(source).expanduser()
    if path.is_file() or not path.name:
        return path
    own = path.with_name(f"{path.name}.toml")
    if own.is_file():
        return own
    example = examples().get(os.fspath(source))
    if example is not None and example.suffix == ".toml":
        return example
    names = ", ".join(name for name, file in examples().items() if file.suffix == ".toml")
    raise InputError(
        f"There is no scenario file {path}. Check its name and folder, or use an example: {names}."
    )


def as_scenario(scenario: ScenarioSource) -> Scenario:
    if isinstance(scenario, str | os.PathLike):
        return load_scenario(scenario)
    if not isinstance(scenario, Scenario):
        raise InputError('This needs a scenario. Make one with panelsim.load_scenario("bread").')
    return scenario


def load_scenario(source: str | os.PathLike[str]) -> Scenario:
    """Read and check a TOML file, or the example of that name. Files that it names lie beside it."""
    path = scenario_file(source)
    tables = read_tables(path)
    _anchor_files(tables, "", path.absolute().parent)
    try:
        return Scenario(**tables)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def read_tables(path: Path) -> dict[str, Any]:
    """The file as it was typed. No file that it names is opened."""
    text = re.sub(r"\r\n?", "\n", read_text(path, MOST_BYTES)).replace("\N{NO-BREAK SPACE}", " ")
    try:
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is not valid TOML. {_syntax_advice(str(error), text)}") from None
    panel = tables.get("panel")
    if (
        CALIBRATED_AS_FELT.search(text)
        and isinstance(panel, dict)
        and "on_ballot" not in map(str.lower, panel)
    ):
        panel["on_ballot"] = False
    return tables


def _syntax_advice(message: str, text: str) -> str:
    number = message.rpartition("at line ")[2].partition(",")[0]
    line = f" The line is {quoted(text.split(chr(10))[int(number) - 1])}." if number.isdecimal() else ""
    return (
        f"{message[:200]}.{line} Write each key once, as key = value, with text in straight quotes, "
        "a point for decimals and / in paths."
    )


def _anchor_files(table: dict[str, Any], prefix: str, folder: Path) -> None:
    """Also inside `plan.vary`, whose keys end as the keys that they vary."""
    for key, value in table.items():
        if isinstance(value, dict) and prefix.count(".") < 4:
            _anchor_files(value, f"{prefix}{key}.", folder)
        elif f"{prefix}{key}".lower().endswith(FILE_KEYS):
            table[key] = (
                [_beside(each, folder) for each in value]
                if isinstance(value, list)
                else _beside(value, folder)
            )


def _beside(name: Any, folder: Path) -> Any:
    return str(folder / Path(name).expanduser()) if isinstance(name, str) else name
