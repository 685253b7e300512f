"""Which scale a file uses, and whether a value is too far off it to be a rating."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.table import scale_of
from panelsim.reading.entries import Entries
from panelsim.reading.options import ReadOptions
from panelsim.runtime.errors import InputError

MISSING_CODES = (-9999, -999, -99, -98, -9, -1, 66, 77, 88, 97, 98, 99, 888, 998, 999, 9999)
RARE = 0.02


def find_scale(entries: Entries, options: ReadOptions) -> tuple[float, float]:
    rating = entries.rating
    counts = pd.Series(rating).value_counts(sort=False)
    values = counts.index.to_numpy()
    if options.scale:
        low, high = options.scale
        strays = values[(values < low) | (values > high)]
    else:
        strays = _strays(values, counts.to_numpy())
        scale = scale_of(pd.DataFrame(), values)
        low, high = scale.low, scale.high
    if len(strays):
        entry = int(np.isin(rating, strays).argmax())
        rest = values[~np.isin(values, strays)]
        others = f"the other ratings run from {rest.min():g} to {rest.max():g}" if len(rest) else ""
        raise InputError(
            f"{entries.place(entry)} holds {rating[entry]:g}, but "
            f"{f'the scale is {low:g} to {high:g}' if options.scale else others}. Correct it; or, if it "
            f"stands for no rating, add --missing {rating[entry]:g}; or state the real scale with "
            "--scale LOW-HIGH."
        )
    ends_seen = (values.min(), values.max()) == (low, high)
    if options.reverse and not (options.scale or ends_seen or (low, high) == (1, 9)):
        raise InputError(
            f"The ratings run from {values.min():g} to {values.max():g}, which leaves the scale's ends in "
            "doubt. To reverse it, state it with --scale LOW-HIGH."
        )
    return low, high


def _strays(values: NDArray[np.float64], counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Values that look like slips of the finger or like codes for no answer."""
    for low, high in ((0, 10), (-4, 4), (0, 15), (0, 100), (-100, 100)):
        outside = (values < low) | (values > high)
        if not outside.any():
            break
        if outside.all():
            continue
        odd, usual = values[outside], values[~outside]
        gap = np.maximum(odd - usual.max(), usual.min() - odd)
        far = gap > max(np.ptp(usual), 4)
        rare = counts[outside].sum() <= RARE * counts.sum()
        lone = len(odd) <= 2 and len(usual) >= 2 * len(odd) and gap.min() >= 2 and high <= 10 and low == 0
        coded = np.isin(odd, MISSING_CODES).all() and (far.all() or usual.max() > 5)
        if high <= 10 and low == 0 and rare and usual.max() > 4:
            return odd[far] if far.any() else odd
        if coded or lone or (far.all() and (rare or len(odd) < len(usual) / 2)):
            return odd
    return _stray_ends(values, counts)


def _stray_ends(values: NDArray[np.float64], counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """A 0 or a 10 among 1 to 9, or a 9 among 1 to 5, where the neighbours' counts make it implausible."""
    if len(values) > 11 or not np.isin(values, np.arange(11)).all():
        return values[:0]
    count = np.bincount(values.astype(int), counts, 11)
    suspect = np.zeros(11, bool)
    top = int(values.max())
    suspect[0] = top in (5, 7, 9) and count[top] >= 10  # such scales start at 1, and 0 often means not tasted
    suspect[10] = count[0] == 0 and count[10] < count[9] / 25
    suspect[9] = count[8] == count[10] == 0 and (
        count[7] >= 30 or (count[6] + count[7] == 0 and count[4] >= 5)
    )
    return np.flatnonzero(suspect & (count > 0)).astype(float)
