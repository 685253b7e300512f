"""Numbers and gaps, as people type them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import matches

NUMBER = r"[+\-−–]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+\-]?\d{1,3})?"
_MISSING = (
    r"|n[./]?\s?[ad]\.?|nan|<na>|null|none|nil|missing|blank|skipped|no answer"
    r"|not (tasted|rated|served|tested)|[.\-–—?*_/]{1,3}|#(n/a|nv|n/d)"
)
ERROR = r"#[\pL/0_¡¿]+[!?]|#{3,}|#(name|ref|value|error|spill|calc|getting_data)|err:\d{3}"  # of a formula


def plain_numbers(texts: pa.Array) -> NDArray[np.float64]:
    """Each text's value, with a point or a comma for decimals, or NaN where it is no number."""
    values = np.full(len(texts), np.nan)
    numeric = matches(texts, NUMBER)
    digits = texts.filter(numeric)
    for typed, standard in ((",", "."), ("−", "-"), ("–", "-")):
        digits = pc.replace_substring(digits, typed, standard)
    values[numeric] = digits.cast(pa.float64()).to_numpy()
    return np.where(np.isinf(values), np.nan, values)


def is_missing(texts: pa.Array) -> NDArray[np.bool_]:
    """Blank, or one of the usual marks for no value. Names are never tested: a product may be NA."""
    return matches(texts, _MISSING)


def captured(texts: pa.Array, pattern: str) -> pa.Array:
    """The one named group of a pattern that fits the whole text; empty where it does not fit."""
    return pc.extract_regex(texts, f"^(?:{pattern})$").flatten()[0].fill_null("")
