"""Turning a value on the rating scale into the category that an assessor ticks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelsim.scenario.scale import ResponseScale

MIDDLE_NARROWING = 0.2  # each border of the neutral category moves inwards by this
END_AVOIDANCE = 0.35  # the border of each end category moves outwards by this
MOST_COMPARISONS = 16


def borders(scale: ResponseScale, uneven: bool) -> NDArray[np.float64] | None:
    """Where one category ends and the next begins, or None if that is always halfway."""
    if scale.cuts is not None:
        return np.array(scale.cuts)
    if not uneven or scale.points is None or scale.points < 5:
        return None
    cuts = scale.low + 0.5 + np.arange(scale.points - 1, dtype=np.float64)
    cuts[[0, -1]] += -END_AVOIDANCE, END_AVOIDANCE
    if scale.points % 2:
        cuts[[scale.points // 2 - 1, scale.points // 2]] += MIDDLE_NARROWING, -MIDDLE_NARROWING
    return cuts


def category(value: Any, low: float, cuts: NDArray[np.float64] | None) -> Any:
    """A value on a border goes up."""
    if cuts is None:
        return np.floor(value + (0.5 - low)) + low
    if len(cuts) > MOST_COMPARISONS or not np.ndim(value):
        return low + cuts.searchsorted(value, "right")
    # Several times quicker than a search, whose branches cannot be predicted.
    return low + (cuts[:, None] <= value).sum(axis=0, dtype=np.uint8).astype(float)
