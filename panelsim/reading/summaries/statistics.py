"""The statistics that people add to a sheet, and the lines that equal them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelsim.reading.summaries.lines import Mask, Values, unlike_ratings


def matching_lines(values: Values, bases: Mask, tried: Mask, gaps: float = 0.25) -> dict[int, dict[int, str]]:
    """For each base, the lines outside it that are one of its statistics, but for that share of gaps."""
    base, line = np.nonzero(
        ~bases & tried & (~np.isnan(values)).any(axis=1) & (bases.sum(axis=1) > 1)[:, None]
    )
    used, base = np.unique(base, return_inverse=True)
    forgiven = unlike_ratings(values)[line]  # a rating may have been corrected since
    typed, tolerance = values[line], rounding(values)[line, None]
    found: dict[int, dict[int, str]] = {}
    for what, statistic in statistics_of(values, bases[used]) if len(used) else ():
        expected = statistic[base]
        agree, known = np.abs(typed - expected) <= tolerance, ~np.isnan(expected)
        blank = (known & np.isnan(typed)).sum(axis=1)
        slips = (known & ~agree).sum(axis=1) - blank * (blank <= gaps * known.sum(axis=1))
        for pair in np.flatnonzero((slips <= forgiven * (agree.sum(axis=1) // 20)) & (agree.sum(axis=1) > 1)):
            found.setdefault(int(used[base[pair]]), {}).setdefault(int(line[pair]), what)
    return found


def rounding(values: Values) -> NDArray[np.float64]:
    """Half of the last decimal place that each line shows."""
    units = 10.0 ** -np.arange(6)[:, None, None]
    shown = (np.abs(values / units - np.rint(values / units)) > 1e-6).any(axis=2).sum(axis=0)
    return 0.5 * 10.0**-shown + 1e-9


def statistics_of(values: Values, bases: Mask) -> list[tuple[str, Values]]:
    """Each is bases by cells."""
    ordered = np.sort(np.where(bases[:, None], values.T, np.nan))
    weights, zeroed = bases.astype(float), np.nan_to_num(values)
    count = weights @ ~np.isnan(values)

    def nth(place: Values) -> Values:
        return np.take_along_axis(ordered, np.maximum(place, 0).astype(int)[..., None], axis=2)[..., 0]

    some, several = np.where(count > 0, count, np.nan), np.where(count > 1, count - 1, np.nan)
    mean, lowest, highest = weights @ zeroed / some, ordered[..., 0], nth(count - 1)
    squares = np.maximum(weights @ zeroed**2 - some * mean**2, 0)
    above = (mean[:, None] > mean[:, :, None] + 1e-9).sum(axis=2)
    below = (mean[:, None] < mean[:, :, None] - 1e-9).sum(axis=2)
    middle = (above - below + mean.shape[1] + 1) / 2
    first, last = values[bases.argmax(axis=1)], values[::-1][bases[:, ::-1].argmax(axis=1)]
    difference = np.where((bases.sum(axis=1) == 2)[:, None], last - first, np.nan)
    return [
        ("maximum", highest), ("minimum", lowest), ("count", some), ("mean", mean), ("sum", mean * some),
        ("median", (nth((count - 1) // 2) + nth(count // 2)) / 2), ("range", highest - lowest),
        ("difference", difference), ("difference", -difference), ("variance", squares / several),
        ("standard deviation", np.sqrt(squares / several)), ("standard deviation", np.sqrt(squares / some)),
        ("mode", nth(_place_of_mode(ordered))), ("standard error", np.sqrt(squares / several / some)),
        *(("rank", rank + 0 * mean) for rank in (above + 1, below + 1, middle, mean.shape[1] + 1 - middle)),
    ]  # fmt: skip


def _place_of_mode(ordered: Values) -> NDArray[Any]:
    places = np.arange(ordered.shape[2])
    starts = np.where(ordered != np.roll(ordered, 1, axis=2), places, 0)
    return (places - np.maximum.accumulate(starts, axis=2)).argmax(axis=2)


def chance(line: Values, base: Values, pool: Values, what: str) -> float:
    """How likely a real product is to hit those values: as others do, as each person does, or as it does."""
    known = ~np.isnan(line)
    line, base, pool = line[known], base[:, known], pool[~np.isnan(pool)]
    shares = [np.mean(pool[:2000, None] == line, axis=0), np.mean(base == line, axis=0)]
    if what != "count" or len(np.unique(pool)) < 7:
        shares.append(np.mean(line[:, None] == line, axis=0))
    return float(np.clip(1.2 * np.max(shares, axis=0), 0.02, 1).prod())
