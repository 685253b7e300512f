"""A results folder that holds one whole run and never costs the user a file.

A hidden record lists the run's files with their checksums. A new run moves them into a numbered
folder under `earlier`, unless they are unedited and it gives the very same results.
"""

import json
import os
import shutil
import time
import uuid
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from panelsim.runtime.atomic import STAGING_PREFIX, write_atomic
from panelsim.runtime.errors import InputError

RECORD = ".panelsim.json"
EARLIER, NEWER = "earlier", "newer"
WRITTEN_BY_EVERY_RUN = ("summary.json", "report.html", "results.xlsx")
ABANDONED_AFTER_SECONDS = 24 * 3600
ELSEWHERE = "choose another folder with --out"

Moves = list[tuple[Path, Path]]


@dataclass(frozen=True)
class Placed:
    folder: Path  # that holds the new results
    remark: str = ""  # where earlier results went, or why the new ones are not where they were wanted


@dataclass(frozen=True)
class _Record:
    files: dict[str, list[str]] = field(default_factory=dict)  # two checksums while runs change places
    command: str = ""
    format: int = 1


def check_output_folder(path: Path, inputs: Iterable[Path] = (), *, names: Iterable[str] = ()) -> None:
    """Refuse now, before long work, a folder that `fill_folder` would refuse afterwards.

    `names` lists files that the run will write, besides those that every run writes.
    """
    _earlier_run(Path(path), list(inputs), [*WRITTEN_BY_EVERY_RUN, *names])


def fill_folder(
    path: Path, write: Callable[[Path], object], command: str, inputs: Iterable[Path] = ()
) -> Placed:
    """`write` fills an empty folder. If it succeeds, its files take the earlier run's place in `path`."""
    _check_writable(path)
    created = not path.exists()
    # Not from tempfile: on Windows, files would keep its owner-only permissions when they move out.
    staging = path / f"{STAGING_PREFIX}{uuid.uuid4().hex[:12]}"
    new = staging / "new"
    new.mkdir(parents=True)
    _remove_abandoned(path)
    try:
        write(new)
        written = sorted(file for file in new.rglob("*") if file.is_file())
        record = _Record({file.relative_to(new).as_posix(): [_checksum(file)] for file in written}, command)
        return _place(path, new, record, _earlier_run(path, list(inputs), record.files))
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if created:
            with suppress(OSError):
                path.rmdir()


def _earlier_run(path: Path, inputs: list[Path], names: Iterable[str]) -> _Record:
    """What is left of the earlier run, once it is certain that nothing of the user's is in the way."""
    _check_writable(path)
    earlier = _read_record(path)
    present = [name for name in dict.fromkeys([*earlier.files, *names]) if os.path.lexists(path / name)]
    for file in (path / name for name in present):
        if file.exists() and any(os.path.exists(each) and file.samefile(each) for each in inputs):
            raise InputError(
                f"{file} is an input of this command, and new results in {path} would displace it. "
                f"Please {ELSEWHERE}, such as --out {path / 'next'}."
            )
    for name in present:
        if name not in earlier.files:
            raise InputError(
                f"{path / name} was not written by panelsim and would be lost. Move it, or {ELSEWHERE}."
            )
    return earlier


def _check_writable(path: Path) -> None:
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, but the results need a folder. Please {ELSEWHERE}.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"You have no permission to write in {nearest}. Please {ELSEWHERE}.")


def _read_record(path: Path) -> _Record:
    """Without a sound record, every file counts as the user's."""
    try:
        stored = json.loads((path / RECORD).read_bytes())
        files = {
            name: list(checksums)
            for name, checksums in stored["files"].items()
            if (path / name).parent.resolve().is_relative_to(path.resolve()) and os.path.lexists(path / name)
        }
        return _Record(files, "".join(filter(str.isalpha, stored.get("command", ""))))
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        return _Record()


def _write_record(path: Path, record: _Record) -> None:
    write_atomic(path / RECORD, json.dumps(asdict(record), indent=1).encode())


def _place(path: Path, new: Path, record: _Record, earlier: _Record) -> Placed:
    try:
        if not earlier.files or _is_repeated(path, record, earlier):
            _exchange(path, new, new.with_name("old"), record, earlier)
            return Placed(path)
        aside = _numbered_folder(path / EARLIER, earlier.command)
        _exchange(path, new, aside, record, earlier)
    except PermissionError as error:  # Windows will not move a file that Excel has open
        beside = _numbered_folder(path / NEWER, record.command)
        _write_record(new, record)
        _move([(new, beside)])
        held = error.filename or f"A file in {path}"
        return Placed(beside, f"{held} is open in another program, so the new results are in {beside}.")
    _write_record(aside, earlier)
    return Placed(path, f"The earlier results in {path} were moved to {aside}.")


def _is_repeated(path: Path, record: _Record, earlier: _Record) -> bool:
    """Workbooks only repeat the tables, and hold the time at which they were written."""
    return all(
        (path / name).is_file()
        and _checksum(path / name) in checksums
        and (record.files.get(name) == checksums or (name.endswith(".xlsx") and name in record.files))
        for name, checksums in earlier.files.items()
    )


def _numbered_folder(parent: Path, command: str) -> Path:
    numbers = [each.name.partition("-")[0] for each in parent.glob("*")]
    number = max(map(int, filter(str.isdecimal, numbers)), default=0) + 1
    return parent / f"{number}-{command or 'results'}"


def _exchange(path: Path, new: Path, old: Path, record: _Record, earlier: _Record) -> None:
    """All old files leave before a new one arrives, so that even a kill cannot mix two runs."""
    both = {name: earlier.files.get(name, []) + sums for name, sums in record.files.items()}
    _write_record(path, _Record(earlier.files | both, earlier.command))
    moves = [(path / name, old / name) for name in sorted(earlier.files, key=_vouches_for_run, reverse=True)]
    try:
        _move(moves + [(new / name, path / name) for name in sorted(record.files, key=_vouches_for_run)])
    except BaseException:
        _write_record(path, earlier)
        with suppress(OSError):
            os.removedirs(old)
        raise
    _write_record(path, record)


def _move(moves: Moves) -> None:
    """All of them or none."""
    started: Moves = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            started.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(started):
            if not os.path.lexists(source):
                target.replace(source)
        raise


def _vouches_for_run(name: str) -> bool:
    """The summary leaves first and arrives last, so a folder that has one is complete."""
    return name == "summary.json"


def _checksum(file: Path) -> str:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{file.stat().st_size}:{checksum:08x}"


def _remove_abandoned(path: Path) -> None:
    """Clear what killed runs left half written. Anything recent may belong to a live run."""
    for folder in path.glob(f"{STAGING_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                shutil.rmtree(folder)
