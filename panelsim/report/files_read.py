"""How each input file was read, gathered during a command for its screen, report and summary."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class FileRead:
    source: str
    sentences: list[str]
    left_out: list[dict[str, Any]]  # each has `columns` or `rows`, and a `reason`


_gathering: ContextVar[tuple[list[FileRead], Callable[[str], object]] | None] = ContextVar(
    "gathering", default=None
)


@contextmanager
def gathering_files_read(show: Callable[[str], object] = lambda sentence: None) -> Iterator[None]:
    """Results that are saved inside this block account for the files that were read inside it."""
    token = _gathering.set(([], show))
    try:
        yield
    finally:
        _gathering.reset(token)


def announce(read: FileRead) -> None:
    if (gathering := _gathering.get()) and read not in gathering[0]:
        gathering[0].append(read)
        gathering[1]("\n".join(read.sentences))


def files_read() -> list[FileRead]:
    gathering = _gathering.get()
    return list(gathering[0]) if gathering else []


def ratings_counted(ratings: pd.DataFrame) -> dict[str, Any]:
    rated = ratings if ratings["rating"].notna().all() else ratings.dropna(subset="rating")
    return {
        "n_assessors": rated["assessor"].nunique(),
        "n_products": rated["product"].nunique(),
        "n_ratings": len(rated),
        "mean_rating": float(rated["rating"].astype(float).mean()),
    }
