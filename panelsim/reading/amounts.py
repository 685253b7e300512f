"""Numbers that may run into thousands, such as amounts and incomes, and so may have their digits grouped."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import matches
from panelsim.reading.tables import Table

_MEASURES = r"(?:[kmµ]?g|[mcd]?[lL]|ppm|oz)"
UNIT = rf"\s*(?:%|{_MEASURES})"  # after a number
_IN_A_HEADING = re.compile(rf"[%€$£]|(?:[(\[]|[_ ](?![lL])){_MEASURES}\b")  # a bare L is an initial
RETYPE = (
    "Its mark could be a decimal or a thousands separator: retype the numbers without separators, and with a "
    "point for decimals."
)
_GROUPED = (
    (r"-?\d{1,3}(,\d{3})+\.\d+|-?\d{1,3}(,\d{3}){2,}", ","),
    (r"-?\d{1,3}(\.\d{3})+,\d+|-?\d{1,3}(\.\d{3}){2,}", r"\."),
    ("-?\\d{1,3}([ '\xa0\u202f]\\d{3})+([.,]\\d+)?", "[ '\xa0\u202f]"),
)


def states_unit(heading: str) -> bool:
    return bool(_IN_A_HEADING.search(heading))


def ungrouped(texts: pa.Array) -> pa.Array:
    """Without the marks that can only part thousands."""
    for pattern, mark in _GROUPED:
        if (grouped := matches(texts, pattern)).any():
            texts = pc.if_else(grouped, pc.replace_substring_regex(texts, mark, ""), texts)
    return texts


def ambiguous(table: Table, texts: pa.Array) -> NDArray[np.bool_]:
    """1,250 is sure only beside other decimal commas, and 1.250 only away from them."""
    thousands = r"-?[1-9]\d{0,2}[.,]\d{3}"
    doubtful = matches(texts, thousands)
    if not doubtful.any():
        return doubtful
    sure = table.texts.filter(~matches(table.texts, thousands))
    commas, points = (matches(sure, rf"-?[\d.,]*\d[{mark}]\d+(?:{UNIT})?").any() for mark in ",.")
    decimal_comma = commas or (table.decimal_comma and not points)
    return doubtful & (matches(texts, ".*,.*") != decimal_comma)


def names_a_quantity(name: str) -> bool:
    """As `Salt (g)` does. With a number, as in `2 g salt`, it names a product by its dose."""
    return states_unit(name) and not any(map(str.isdigit, name))
