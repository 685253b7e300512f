"""The cells of any source as integer codes into one list of distinct texts.

Trimming, matching and reading numbers then cost once a distinct text, not once a cell.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.guard import unguard

Codes = NDArray[np.int32]
BLANK = 0
_PADDING = " \t\r\n\x1a\xa0\u2009\u200b\u202f\u3000\ufeff"
_WIDE_NUMBER = re.compile(r"[－-]?\d+([．，.,]\d+)?")


@dataclass(frozen=True)
class Grid:
    source: str  # for messages
    cells: Codes  # columns by rows
    texts: pa.Array  # texts[BLANK] is empty
    widths: NDArray[np.intp] | None = None  # fields in each row of a text file
    decimal_comma: bool = False  # the file's separator says that commas are decimal
    header_first: bool = False  # the format itself says which row is the header
    notes: tuple[str, ...] = ()  # what the user should know of how the file was opened


def encode(pieces: Sequence[pa.Array]) -> tuple[Codes, pa.Array]:
    """The codes of all pieces' texts, end to end, and the trimmed, distinct texts that they index."""
    pieces = [pa.array([""]), *(piece.cast(pa.string()).fill_null("") for piece in pieces)]
    raw = pa.chunked_array(pieces).dictionary_encode()
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in raw.chunks])[1:]
    typed = raw.chunks[-1].dictionary
    trimmed = _composed(unguard(pc.utf8_trim(typed, _PADDING)))
    if trimmed.equals(typed):
        return codes, typed
    merged = trimmed.dictionary_encode()
    return merged.indices.to_numpy()[codes], merged.dictionary


def _composed(texts: pa.Array) -> pa.Array:
    """Macs may store a letter and its accent apart, and East Asian keyboards type wide digits."""
    plain = pc.string_is_ascii(texts)
    if pc.all(plain).as_py():
        return texts
    others = texts.filter(pc.invert(plain)).to_pylist()
    composed = [normalize("NFKC" if _WIDE_NUMBER.fullmatch(text) else "NFC", text) for text in others]
    return pc.replace_with_mask(texts, pc.invert(plain), pa.array(composed, pa.string()))


def distinct(codes: Codes) -> tuple[Codes, Codes]:
    """Each code's place among the distinct codes, and those codes in rising order. Needs no sorting."""
    used = np.zeros(int(codes.max(initial=0)) + 1, bool)
    used[codes] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[codes], np.flatnonzero(used).astype(np.int32)


def matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which texts fit the pattern as a whole, in any letter case."""
    found = pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True)
    return found.to_numpy(zero_copy_only=False)


def as_text(value: object) -> str:
    """A cell as it was typed: spreadsheets and pandas hold the code 127 as 127.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
