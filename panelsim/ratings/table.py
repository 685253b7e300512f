"""The ratings table that the simulator and the reader make and every analysis takes.

One row is one rating. `position` is missing throughout when the serving order is unknown, and
`attrs["scale"]` holds the scale's two ends when they are known.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

COLUMNS = ("assessor", "session", "position", "product", "rating")

# Tried in order, so the first that holds every rating is the tightest usual one.
USUAL_SCALES = ((1, 5), (1, 7), (1, 9), (-4, 4), (0, 10), (0, 15), (0, 100), (-100, 100))
MOST_CATEGORIES = 21


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    whole_numbers: bool

    @property
    def has_categories(self) -> bool:
        """False for a line scale, even one recorded in whole numbers."""
        return self.whole_numbers and self.high - self.low < MOST_CATEGORIES


def scale_of(table: pd.DataFrame, ratings: NDArray[np.float64]) -> Scale:
    """The table's stated scale, or else the tightest usual scale that holds its ratings."""
    lowest, highest = float(ratings.min()), float(ratings.max())
    stated = [table.attrs["scale"]] if "scale" in table.attrs else []
    candidates = [*stated, *USUAL_SCALES, (lowest, highest)]
    low, high = next((low, high) for low, high in candidates if low <= lowest and highest <= high)
    return Scale(float(low), float(high), bool((ratings == np.rint(ratings)).all()))
