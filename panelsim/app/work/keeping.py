"""Copies that outlast the app. A key to the codes cannot be lost, and a plan may have taken hours."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from panelsim.app.work.commands import Finished
from panelsim.runtime.errors import InputError


def keep(finished: Finished, name: str, parent: Path) -> Finished:
    """In a new folder that only its owner can open."""
    with _writing_in(parent):
        folder = Path(tempfile.mkdtemp(prefix=time.strftime(f"%Y-%m-%d %H.%M {name} "), dir=parent))
        for file, content in finished.contents(Path()):
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_bytes(content)
    return replace(finished, kept=folder)


def kept_folder(name: str, parent: Path) -> Path:
    with _writing_in(parent):
        (parent / name).mkdir(0o700, exist_ok=True)
    return parent / name


@contextmanager
def _writing_in(parent: Path) -> Iterator[None]:
    try:
        parent.mkdir(0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"Designs and plans cannot be kept in {parent}: {error.strerror}. "
            "To use another folder, start the app with --out and its name."
        ) from None
