"""Compiling hot loops with numba: cached on disk, with a word to the user when it happens."""

import functools
import multiprocessing
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops use vector instructions. NaN and infinity keep their meaning.
_FAST_ARITHMETIC = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile `function` on its first call. Division by zero behaves as in numpy."""
    compiled = numba.njit(error_model="numpy", fastmath=_FAST_ARITHMETIC)(function)
    with suppress(RuntimeError):  # neither the install folder nor the home folder can be written to
        compiled.enable_caching()
    return compiled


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
