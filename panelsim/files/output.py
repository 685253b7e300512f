"""A results folder that holds one whole run and never costs the user a file.

A hidden record lists the files of the run in the folder with their checksums. Only files that
still match it are ever replaced or removed.
"""

import json
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from panelsim.runtime.atomic import STAGING_PREFIX, write_atomic
from panelsim.runtime.errors import InputError

RECORD = ".panelsim.json"
WRITTEN_BY_EVERY_RUN = ("summary.json", "report.html", "results.xlsx")
ABANDONED_AFTER_SECONDS = 24 * 3600
ELSEWHERE = "choose another folder with --out"


@dataclass(frozen=True)
class _Record:
    files: dict[str, list[str]] = field(default_factory=dict)  # two checksums while runs change places
    folders: list[str] = field(default_factory=list)
    format: int = 1


def check_output_folder(
    path: Path, inputs: Iterable[Path] = (), *, keep: Sequence[str] = (), names: Iterable[str] = ()
) -> None:
    """Refuse now, before long work, a folder that `output_folder` would refuse afterwards.

    `names` lists files that the run will write, besides those that every run writes.
    """
    _check(Path(path), list(inputs), keep, [*WRITTEN_BY_EVERY_RUN, *names])


@contextmanager
def output_folder(path: Path, inputs: Iterable[Path] = (), keep: Sequence[str] = ()) -> Iterator[Path]:
    """Yield an empty folder to write into. On success its files replace the earlier run in `path`.

    `keep` names subfolders of `path` that the caller fills one file at a time. They are left as
    they are, and a later run that does not keep them is sent elsewhere.
    """
    path = Path(path)
    _check_writable(path)
    created = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path)
    try:
        with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=path) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            yield new
            written = sorted(file for file in new.rglob("*") if file.is_file())
            files = {file.relative_to(new).as_posix(): [_checksum(file)] for file in written}
            earlier = _check(path, list(inputs), keep, files)
            _exchange(path, new, old, _Record(files, list(keep)), earlier)
    except BaseException:
        if created:
            with suppress(OSError):
                path.rmdir()
        raise


def _check(path: Path, inputs: list[Path], keep: Sequence[str], names: Iterable[str]) -> _Record:
    """What is left of the earlier run, once it is certain that nothing of the user's is in the way."""
    _check_writable(path)
    earlier = _read_record(path)
    present = [name for name in dict.fromkeys([*earlier.files, *names]) if os.path.lexists(path / name)]
    for file in (path / name for name in present):
        if file.exists() and any(os.path.exists(each) and file.samefile(each) for each in inputs):
            raise InputError(
                f"{file} is an input of this command, and new results in {path} would replace it. "
                f"Please {ELSEWHERE}, such as --out {path / 'next'}."
            )
    for name in present:
        file = path / name
        if name not in earlier.files:
            raise InputError(
                f"{file} was not written by panelsim and would be lost. Move it, or {ELSEWHERE}."
            )
        if file.is_symlink() or not file.is_file() or _checksum(file) not in earlier.files[name]:
            raise InputError(f"{file} was edited after panelsim wrote it. Move it, or {ELSEWHERE}.")
    for folder in (path / name for name in earlier.folders if name not in keep):
        if folder.exists():
            raise InputError(f"{folder} holds the saved work of another command. Delete it, or {ELSEWHERE}.")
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
        return _Record(files, [str(name) for name in stored["folders"]])
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return _Record()


def _write_record(path: Path, record: _Record) -> None:
    write_atomic(path / RECORD, json.dumps(asdict(record), indent=1).encode())


def _exchange(path: Path, new: Path, old: Path, record: _Record, earlier: _Record) -> None:
    """All old files leave before a new one arrives, so that even a kill cannot mix two runs."""
    both = {name: earlier.files.get(name, []) + sums for name, sums in record.files.items()}
    _write_record(path, _Record(earlier.files | both, record.folders))
    moves = [(path / name, old / name) for name in sorted(earlier.files, key=_vouches_for_run, reverse=True)]
    moves += [(new / name, path / name) for name in sorted(record.files, key=_vouches_for_run)]
    started = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            started.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(started):
            if not source.exists():
                target.replace(source)
        raise
    _write_record(path, record)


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
