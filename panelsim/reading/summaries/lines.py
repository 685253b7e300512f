"""What sets a line apart from the others: its name, its values and its place."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from panelsim.reading.series import Series
from panelsim.reading.vocabulary import names_statistic

Values = NDArray[np.float64]  # lines by cells
Mask = NDArray[np.bool_]

MOST_CELLS = 48  # of a line: so many never agree by chance
FEW_LINES = 16  # up to which every run of lines is tried as a base


def thinned(values: Values) -> Values:
    return values[:, :: (values.shape[1] - 1) // MOST_CELLS + 1]


def named_as_statistics(names: Sequence[str]) -> Mask:
    return np.array([names_statistic(name) for name in names], bool)


def oddly_named(names: Sequence[str], series: Series) -> Mask:
    """A word, or nothing, among labels that are numbered. Or Q1 among C1, C2 and so on."""
    numbered = np.array([any(map(str.isdigit, name)) for name in names], bool)
    odd = ~numbered & (numbered.mean() > 0.5)
    if odd.any() and series.inside.mean() <= 0.5:  # a survey tool's random ids may have no digit by chance
        lengths = np.array([len(name) for name in names])
        odd &= ~np.isin(lengths, lengths[numbered])
    return odd | series.outside


def unlike_ratings(values: Values) -> Mask:
    """Values beyond nearly all the others, or finer fractions than most lines have."""
    counts, off_range = np.isfinite(values).sum(axis=1), off_range_lines(values)
    judged = ~off_range & (counts > 0)
    for step in (1, 0.5, 0.1):
        finer = (np.abs(values / step - np.rint(values / step)) > 1e-6).sum(axis=1) > 0.3 * counts
        if (judged & ~finer).sum() >= max(2, judged.sum() / 2):
            return off_range | finer & (finer.sum() <= 4 * FEW_LINES)
    return off_range


def off_range_lines(values: Values) -> Mask:
    counts = np.isfinite(values).sum(axis=1)
    if (counts > 0).sum() < 3:
        return counts < 0
    lows, highs = (np.sort(each.reduce(values[counts > 0], axis=1)) for each in (np.fmin, np.fmax))
    spare = min(4, (len(lows) - 1) // 2)
    top = max(highs[-1 - spare], 10)
    if top > 15:  # a line scale's end is seldom reached, so a well-liked product outdoes the others' best
        top = max(top, min(1.5 * top, 100))
    beyond = (values > top) | (values < min(lows[spare], -10))
    return beyond.sum(axis=1) > 0.3 * counts


def has_its_own_pattern(values: Values, line: int, base: Mask) -> bool:
    """Not merely a fixed step from the others, as in a study without noise. Nor always yes."""
    steps = [len(np.unique(each[~np.isnan(each)].round(6))) for each in values[base][:8] - values[line]]
    return max(steps) > 2 and (min(steps) > 1 or not np.isin(values[line], values[base]).all())


def near_an_end(count: int, reach: int) -> Mask:
    return np.minimum(np.arange(count), np.arange(count)[::-1]) < reach


def at_the_ends(lines: Mask) -> Mask:
    """Those of the lines that no other kind of line parts from an end."""
    return np.minimum.accumulate(lines) | np.minimum.accumulate(lines[::-1])[::-1]


def runs_between(suspect: Mask) -> list[Mask]:
    run = np.cumsum(suspect)
    return [(run == each) & ~suspect for each in np.unique(run[~suspect])[: 2 * FEW_LINES]]


def unique_bases(bases: Iterable[Mask]) -> Mask:
    first, *others = {base.tobytes(): base for base in bases}.values()
    return np.array([first, *(base for base in others if base.sum() > 1)])
