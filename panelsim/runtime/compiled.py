"""Compiling hot loops with numba: cached on disk, with a word to the user when it happens."""

import functools
import multiprocessing
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import event

PACKAGE = Path(__file__).parents[1]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on its first call. Its arithmetic is done as written, and as in numpy."""
    return _compile(function, fastmath=False)


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they use vector instructions. It must write to no array.

    A loop that writes is compiled twice, and where its arrays lie in memory decides which version runs.
    If the two rounded differently, the same seed would not always give the same result.
    """
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile[Function: Callable[..., Any]](function: Function, fastmath: set[str] | bool) -> Function:
    function.__qualname__ += f"_{_digest(function)}"  # which names its files in numba's cache
    compiled = numba.njit(error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError, OSError):  # neither the install folder nor the home folder can be written to
        compiled.enable_caching()
        _remove_broken_files(compiled.stats.cache_path)
    return compiled


def _digest(function: Callable[..., Any]) -> str:
    """numba goes by the date of one file, and so misses changes in what a function calls or imports."""
    constants = [each for each in function.__globals__.values() if isinstance(each, int | float)]
    package = PACKAGE / function.__module__.removeprefix("panelsim.").partition(".")[0]
    return f"{zlib.crc32(repr(constants).encode(), _compiled_sources(package)):08x}"


@functools.cache
def _compiled_sources(package: Path) -> int:
    sources = (file.read_bytes() for file in (Path(__file__), *sorted(package.rglob("*.py"))))
    return zlib.crc32(b"".join(text for text in sources if b"numba" in text or b"runtime.compiled" in text))


@functools.cache
def _remove_broken_files(folder: str) -> None:
    """A power cut can leave a file empty or cut short. A whole one ends as every pickle does."""
    for file in Path(folder).glob("*.nb[ic]"):
        if not file.read_bytes().endswith(pickle.STOP):
            file.unlink()


@functools.cache
def _announce() -> None:
    if multiprocessing.current_process().name in (
        "MainProcess",
        "LokyProcess-1",
    ):  # one worker speaks for all
        print("Compiling panelsim's fast loops. This happens once after installing.", file=sys.stderr)


class _CompileNotice(event.Listener):
    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("panelsim."):
            _announce()

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
