"""The private folder that holds the user's files and results while the app runs."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filelock import FileLock

PREFIX = "panelsim-app-"
IN_USE = "in-use.lock"
LONGEST_NAME = 60
# A command runs beside the files that it is given, so none may look like code or like a library's settings.
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".toml")


@dataclass(frozen=True)
class File:
    name: str  # as commands and messages call it
    path: Path

    def place_in(self, folder: Path) -> None:
        if not (target := folder / self.name).exists():
            try:
                os.link(self.path, target)
            except OSError:
                shutil.copyfile(self.path, target)


def safe_name(given: str, taken: Collection[str] = ()) -> str:
    """The user's own name for a file, less any folder and whatever a command line would misread."""
    file = PurePosixPath(re.sub(r"[^\w .()+/-]", "_", given.replace("\\", "/")))
    stem, suffix = (file.stem, file.suffix) if file.suffix.lower() in SUFFIXES else (file.name, ".dat")
    stem = " ".join(stem[:LONGEST_NAME].split()).lstrip(" .-") or "file"
    while f"{stem}{suffix}".casefold() in map(str.casefold, taken):
        stem += "_2"
    return stem + suffix


@contextmanager
def private_folder() -> Iterator[Path]:
    """Only its owner can open it. Libraries' own temporary files go inside it too."""
    _remove_abandoned(Path(tempfile.gettempdir()))
    folder, usual = Path(tempfile.mkdtemp(prefix=PREFIX)), tempfile.tempdir
    try:
        with FileLock(folder / IN_USE):
            (folder / "jobs").mkdir()
            tempfile.tempdir = str(folder)
            yield folder
    finally:
        tempfile.tempdir = usual
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    """Closing the window on Windows, like a power cut, leaves an app no time to tidy up."""
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):  # it is in use, or someone else's
            is_own = os.name == "nt" or folder.lstat().st_uid == os.getuid()
            if is_own and (folder / "jobs").is_dir():
                with FileLock(folder / IN_USE, timeout=0):
                    pass
                shutil.rmtree(folder)
