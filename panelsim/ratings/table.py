"""The ratings table that the simulator and the reader make and every analysis takes.

One row is one rating. `position` is missing throughout when the serving order is unknown. The scale
stands in a column, as "1 to 9", because nothing else outlives a merge, a concat or a saved file.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.runtime.errors import InputError

COLUMNS = ("assessor", "session", "position", "product", "rating")

# Tried in order, so the first that holds every rating is the tightest usual one.
USUAL_SCALES = ((0, 1), (1, 5), (0, 4), (1, 7), (1, 9), (-4, 4), (0, 10), (0, 15), (0, 100), (-100, 100))
MOST_CATEGORIES = 21
_ENDS = re.compile(r"(-?\d+\.?\d*) to (-?\d+\.?\d*)")


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    whole_numbers: bool
    in_doubt: bool = False  # guessed, from ratings that do not reach its top

    @property
    def has_categories(self) -> bool:
        """False for a line scale, even one recorded in whole numbers."""
        return self.whole_numbers and self.high - self.low < MOST_CATEGORIES


def with_scale(table: pd.DataFrame, low: float, high: float) -> pd.DataFrame:
    """State the scale in `table` itself, and give it back. `attrs` keeps it when columns are selected."""
    table["scale"] = pd.Categorical.from_codes(np.zeros(len(table), np.int8), [f"{low:g} to {high:g}"])
    table.attrs["scale"] = (low, high)
    return table


def stated_scale(table: pd.DataFrame) -> tuple[float, float] | None:
    """Merging with a table that has a column of that name leaves ours as `scale_x` or `scale_y`."""
    columns = [table[name] for name in ("scale", "scale_x", "scale_y") if name in table]
    texts = [_ENDS.fullmatch(str(text)) for column in columns for text in column.unique()]
    stated = sorted({(float(ends[1]), float(ends[2])) for ends in texts if ends})
    if len(stated) > 1:
        scales = " and ".join(f"{low:g} to {high:g}" for low, high in stated)
        raise InputError(f"The table mixes ratings on scales of {scales}. Analyse each scale on its own.")
    return stated[0] if stated else table.attrs.get("scale")


def scale_of(table: pd.DataFrame, ratings: NDArray[np.float64]) -> Scale:
    """The table's stated scale, or else the tightest usual scale that holds its ratings."""
    lowest, highest, stated = float(ratings.min()), float(ratings.max()), stated_scale(table)
    candidates = [stated or (np.inf, -np.inf), *USUAL_SCALES, (lowest, highest)]
    low, high = next((low, high) for low, high in candidates if low <= lowest and highest <= high)
    in_doubt = highest < high and (low, high) != tuple(stated or ())
    return Scale(float(low), float(high), bool((ratings == np.rint(ratings)).all()), in_doubt)
