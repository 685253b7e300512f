"""Finished tasks on disk: one JSON file each, named after its key and the engine that made it."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from panelsim.runtime.atomic import write_atomic
from panelsim.runtime.digest import engine_version

FORMAT = 1

Record = dict[str, Any]  # format, engine, key, value and error


def as_stored(value: Any) -> Any:
    """`value` as it will read back, so that fresh and reused results are the same. NaN becomes None."""
    return json.loads(to_json(value, fallback=lambda item: item.tolist(), inf_nan_mode="null"))


def save(folder: Path, key: Mapping[str, Any], value: Any, error: str | None) -> None:
    record = {"format": FORMAT, "engine": engine_version(), "key": key, "value": value, "error": error}
    write_atomic(_path(folder, key), json.dumps(as_stored(record)).encode())


def load(folder: Path, key: Mapping[str, Any]) -> Record | None:
    """What this engine saved under `key`, if it is there and whole."""
    record = read_record(_path(folder, key))
    return record if record and record["format"] == FORMAT else None


def _path(folder: Path, key: Mapping[str, Any]) -> Path:
    name = hashlib.sha256(json.dumps(as_stored(key), sort_keys=True).encode()).hexdigest()
    return folder / engine_version() / name[:1] / f"{name[1:32]}.json"


def read_record(path: Path) -> Record | None:
    try:
        record = json.loads(path.read_bytes())
    except FileNotFoundError, ValueError:  # a power cut can leave an empty file
        return None
    return record if isinstance(record, dict) and {"format", "value", "error"} <= record.keys() else None
