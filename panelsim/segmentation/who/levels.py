"""A trait as a few levels, none so small that it could name someone."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

FEWEST_IN_A_LEVEL = 10
MOST_CODES = 7  # numbers with so few values may be codes, as for regions, and not amounts
BANDS = 3


@dataclass(frozen=True, eq=False)
class Levels:
    codes: NDArray[np.intp]  # of each assessor whose trait is known
    names: list[str]


def levels_of(known: pd.Series) -> Levels:
    if not pd.api.types.is_numeric_dtype(known):
        return _categories(known.astype(str))
    values, counts = np.unique(known, return_counts=True)
    # The last value of each band but the top one. Cuts inside the range give away nobody's extreme.
    below, ends = counts.cumsum()[:-1], [0]
    thirds = len(known) * np.arange(1, BANDS) / BANDS
    few = len(values) <= MOST_CODES
    if len(known) < BANDS * FEWEST_IN_A_LEVEL:
        thirds = np.array([len(known) / 2])
    cuts = []
    for cut in range(len(below)) if few else np.abs(below - thirds[:, None]).argmin(axis=1):
        if min(below[cut] - ends[-1], len(known) - below[cut]) >= FEWEST_IN_A_LEVEL:
            cuts.append(cut)
            ends.append(below[cut])
    names = [_band(values, first + 1, last) for first, last in pairwise([-1, *cuts, len(values) - 1])]
    return Levels(np.searchsorted(values[cuts], known), names)


def _band(values: NDArray[np.float64], first: int, last: int) -> str:
    low, high, before = (f"{values[each]:.10g}" for each in (first, last, first - 1))
    if first == last:
        return low
    if first == 0:
        return f"up to {high}"
    return f"over {before}" if last == len(values) - 1 else f"over {before} to {high}"


def _categories(known: pd.Series) -> Levels:
    """Rare categories are pooled, and join the smallest of the others if they are still too few."""
    counts = known.value_counts().sort_index()
    names = sorted(counts.index[counts >= FEWEST_IN_A_LEVEL], key=_naturally)
    codes = pd.Index(names).get_indexer(known)
    rare = codes < 0
    if rare.sum() >= FEWEST_IN_A_LEVEL or not names:
        names.append("all others")
        codes[rare] = len(names) - 1
    elif rare.any():
        codes[rare] = smallest = int(counts[names].argmin())
        names[smallest] += " or other"
    return Levels(codes, names)


def _naturally(name: str) -> tuple[float, bool, str]:
    """So that "<18" comes before "18-24", and that before "100 or more"."""
    number = re.search(r"\d+", name.replace(",", ""))
    return float(number[0]) if number else np.inf, not name.startswith("<"), name.casefold()
