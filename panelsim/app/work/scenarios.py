"""The scenario that a screen describes, written out as the file that its command then reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w

from panelsim.app.folder import safe_name
from panelsim.app.work.commands import SCENARIO
from panelsim.app.workers import tell_page
from panelsim.runtime.atomic import write_atomic
from panelsim.runtime.errors import InputError

if TYPE_CHECKING:
    from panelsim.scenario.scenario import Scenario

Source = str | dict[str, Any]  # the name of a file in the job's folder, or tables
DEEPEST = 20


def open_scenario(source: Source) -> Scenario:
    """Any files that it names must be among those that the user gave with it."""
    from panelsim.scenario.load import read_tables
    from panelsim.scenario.scenario import FILE_KEYS, Scenario

    tables = read_tables(Path(source)) if isinstance(source, str) else source
    return Scenario(**_confined(tables, {key.split(".")[-1] for key in FILE_KEYS}))


def write_scenario(scenario: Scenario) -> str:
    from panelsim.scenario.keys import typed

    text = tomli_w.dumps(_plain(typed(scenario)))
    write_atomic(Path(SCENARIO), text.encode())
    tell_page("scenario", text)
    return text


def _confined(value: Any, file_keys: set[str], names_file: bool = False, depth: int = 0) -> Any:
    """At any depth, since `plan.vary` can set a file's key directly or as part of a whole table."""
    if depth > DEEPEST:
        raise InputError("The scenario's tables are nested too deeply. Check that it is the right file.")
    if isinstance(value, dict):
        return {
            key: _confined(each, file_keys, key.lower().split(".")[-1].strip() in file_keys, depth + 1)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_confined(each, file_keys, names_file, depth + 1) for each in value]
    if not (names_file and isinstance(value, str)):
        return value
    if (name := safe_name(value)) not in {each.name for each in Path().iterdir()}:
        raise InputError(
            f"The scenario names the file {name}, and the app reads only the files that you give it. "
            "Add it under “Files that the scenario names”."
        )
    return name


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.as_posix() if isinstance(value, Path) else value
