"""Finished tasks on disk: one JSON file each, named after its key and the engine that made it."""

import functools
import hashlib
import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from panelsim.runtime.atomic import write_atomic

FORMAT = 1
PACKAGE = Path(__file__).parents[1]
PRESENTATION = {"cli", "report"}
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "mesa", "scikit-learn", "gplearn")

Record = dict[str, Any]  # format, engine, key, value and error


@functools.cache
def engine_version(package: Path = PACKAGE) -> str:
    """A digest of all the code that computes results, and of the versions of the libraries under it."""
    digest = hashlib.sha256(" ".join(map(version, LIBRARIES)).encode())
    for name in sorted(file.relative_to(package).as_posix() for file in package.rglob("*.py")):
        if name.split("/")[0] not in PRESENTATION:
            digest.update((name + (package / name).read_text(encoding="utf-8")).encode())
    return digest.hexdigest()[:16]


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
    except (FileNotFoundError, ValueError):  # a power cut can leave an empty file
        return None
    return record if isinstance(record, dict) and {"format", "value", "error"} <= record.keys() else None
