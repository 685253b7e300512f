"""What the searches share: their random draws, and effort counted in steps and never in seconds."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Stream = NDArray[np.int64]

MOST_SEARCHED = 2_000  # a search changes only this many rows, at the end of the list


class Effort(NamedTuple):
    """A unit of `work` is about one move priced. A search gives up sooner once the work since its
    last improvement, times the faults that are left, passes `patience`."""

    work: int
    patience: int


def new_stream() -> Stream:
    """Searches always start alike. A user's seed relabels the products afterwards."""
    return np.ones(1, np.int64)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a kernel. With no entry from Python, it compiles much faster."""
    return register_jitable(error_model="numpy", forceinline=True)(function)


@inner
def below(stream: Stream, limit: int) -> int:
    """A draw from 0 to `limit` − 1, by Knuth's 64-bit linear congruence."""
    stream[0] = stream[0] * 6364136223846793005 + 1442695040888963407
    return (((stream[0] >> 33) & 0x7FFFFFFF) * limit) >> 31
