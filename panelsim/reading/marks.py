"""Cells as ratings: numbers, labelled numbers, the hedonic scale's words and marks for no rating."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import Codes, distinct, matches
from panelsim.files.numbers import captured, is_missing, plain_numbers

# The nine-point hedonic scale, from 1.
HEDONIC_WORDS = (
    *(f"dislike {degree}" for degree in ("extremely", "very much", "moderately", "slightly")),
    "neither like nor dislike",
    *(f"like {degree}" for degree in ("slightly", "moderately", "very much", "extremely")),
)
_SCORE = r"(?P<score>[+\-−]?\d{1,3})"
_WORDS = r"\pL[\pL\s,/'’\-]{2,}"
_LABELLED = (
    rf"[(\[]?{_SCORE}[\s.:=)\]\-–—]+\(?{_WORDS}[.)]?",
    rf"{_WORDS}\s*(?:[(\[=:–—]|-\s)\s*{_SCORE}[)\]]?",
)


@dataclass(frozen=True)
class Scores:
    values: NDArray[np.float64]  # NaN where there is no rating
    unreadable: NDArray[np.bool_]  # neither a rating nor a mark for none


def read_scores(texts: pa.Array, cells: Codes, missing: Sequence[str] = ()) -> Scores:
    """`missing` lists the user's own marks for no rating, such as 99."""
    places, codes = distinct(cells)
    typed = texts.take(codes)
    values = plain_numbers(typed)
    absent = np.zeros(len(values), bool)
    worded = np.isnan(values)
    values[worded], absent[worded] = _from_words(typed.filter(worded)), is_missing(typed.filter(worded))
    if missing:
        marks = pa.array([mark.strip().lower() for mark in missing])
        absent |= pc.is_in(pc.utf8_lower(typed), marks).to_numpy(zero_copy_only=False)
        absent |= np.isin(values, plain_numbers(marks))
    values[absent] = np.nan
    return Scores(values[places], (np.isnan(values) & ~absent)[places])


def _from_words(texts: pa.Array) -> NDArray[np.float64]:
    values = np.fmax(*(plain_numbers(captured(texts, pattern)) for pattern in _LABELLED))
    if matches(texts, ".*like.*").any():
        spoken = pc.replace_substring(pc.utf8_lower(texts), "like or dislike", "like nor dislike")
        place = pc.index_in(spoken, pa.array(HEDONIC_WORDS)).to_numpy(zero_copy_only=False)
        if _is_nine_point(place):
            values = np.fmax(values, place + 1.0)
    return values


def _is_nine_point(place: NDArray[np.float64]) -> bool:
    """Shorter scales share most of its words, but not both "very much" and "extremely"."""
    seen = set(place[~np.isnan(place)].astype(int))
    return bool(seen & {0, 8}) and bool(seen & {1, 7})
