"""Lines that are percentiles of the others. They are often whole marks, which a real line can hit by luck.

A line's luck is the chance of that. The less it is, the surer a summary. It is infinite for no match.
"""

import re
from collections.abc import Sequence

import numpy as np

from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import (
    FEW_LINES,
    Mask,
    Values,
    has_its_own_pattern,
    named_as_statistics,
    oddly_named,
    off_range_lines,
    thinned,
    unlike_ratings,
)
from panelsim.reading.summaries.statistics import chance, rounding

MOST_TOGETHER = 5
FEWEST_PEOPLE = 8
AT_THE_TOP = 10  # times rarer than at the foot of a table
A_LABEL = 3000  # times likelier to be unlike the panel's for a percentile than for a person
ALL_ALIKE = 0.004  # about the chance that someone gives one particular mark to everything
_SHARES = np.r_[0:21, 0.5, 19.5, 20 / 3, 40 / 3] / 20
# Any other share is one of so many that it must be so much less likely to be luck.
_TRIES = np.where(np.isin(_SHARES, (0.25, 0.5, 0.75)), 1, len(_SHARES))
_LABEL = re.compile(r"(?i)[a-z]?\d\d?|.*(qua[rn]til|per[cz]entil).*")  # such as Q1, which is odd among names


def luck_of_products(values: Values) -> Values:
    """A percentile may stand anywhere alone, or with others at an end."""
    values, count = thinned(values), len(values)
    luck = np.full(count, np.inf)
    for run in [*np.eye(count, dtype=bool), *_at_the_ends(count)] if count <= 2 * FEW_LINES else ():
        if len(base := values[~run]) > 2 and np.isfinite(tries := _tries(values[run], base)).all():
            for line, times in zip(np.flatnonzero(run).tolist(), tries, strict=True):
                if has_its_own_pattern(values, line, ~run):
                    luck[line] = min(luck[line], times * chance(values[line], base, base, "percentile"))
    return luck


def luck_of_people(values: Values, names: Sequence[str], series: Series) -> Values:
    """A percentile is labelled unlike the panel, or else stands at an end of it."""
    values, named = thinned(values), named_as_statistics(names)
    if len(values) <= FEWEST_PEOPLE:
        return np.full(len(values), np.inf)
    numbered = series.inside & (series.inside.mean() > 0.5)
    coded = np.array([bool(_LABEL.fullmatch(name)) for name in names])
    odd = oddly_named(names, series) | unlike_ratings(values) & ~off_range_lines(values)
    odd |= coded & (not numbered.any() and coded.mean() < 0.4)
    odd = (odd | np.array([name.endswith("%") for name in names])) & ~named  # Max and Min may be people
    luck = np.full(len(values), np.inf)
    for apart in (odd, odd | named) if odd.any() else ():
        if (~apart).sum() >= FEWEST_PEOPLE:
            luck[odd] = np.minimum(luck[odd], _luck(values[odd], values[~apart]) / A_LABEL)
    for run in _at_the_ends(len(values)):
        if (numbered & run).any() or (~run).sum() < FEWEST_PEOPLE:
            continue
        lines = np.flatnonzero(run)[:: 1 if run[-1] else -1]  # from the panel outwards
        if np.isfinite(own := _luck(values[lines], values[~run])).all():
            # Percentiles that nowhere meet vouch for each other, and a line past one is hardly a person.
            if not odd[run].any() and np.diff(np.sort(values[run], axis=0), axis=0).all():
                own = np.minimum(own, (3 * own).prod())
            own *= (1 if run[-1] else AT_THE_TOP) / np.where(odd[lines], A_LABEL, 1)
            luck[lines] = np.minimum(luck[lines], np.minimum.accumulate(own))
    return luck


def _luck(lines: Values, base: Values) -> Values:
    return _tries(lines, base) * chance_of_people(lines, base)


def chance_of_people(lines: Values, panel: Values) -> Values:
    """How likely one more person is to give just those marks: product by product, or as others did whole."""
    shares = np.array([(panel == line).sum(axis=0) + 0.5 for line in lines]) / len(panel)
    flat = np.fmax.reduce(lines, axis=1) == np.fmin.reduce(lines, axis=1)
    whole = [(panel == line).all(axis=1).mean() for line in lines]
    return np.max([shares.prod(axis=1, where=~np.isnan(lines)), ALL_ALIKE * flat, whole], axis=0)


def _at_the_ends(count: int) -> list[Mask]:
    index, sizes = np.arange(count), range(1, min(MOST_TOGETHER + 1, count))
    return [run for size in sizes for run in (index >= count - size, index < size)]


def _tries(lines: Values, base: Values) -> Values:
    """For each line, how many shares it takes to find one that it equals, or infinity."""
    ordered, count, share = np.sort(base, axis=0), np.isfinite(base).sum(axis=0), _SHARES[:, None]
    below = (count * share).round(9)
    # The rules of spreadsheets and of statistical programs, in Hyndman and Fan's numbering 7, 6, 5, 1 and 2.
    places = [below - share, below + share - 1, below - 0.5, np.ceil(below) - 1]
    places += [(np.ceil(below) + np.floor(below) - 1) / 2]
    place, cells = np.clip(places, 0, np.maximum(count - 1, 0)), np.arange(len(count))
    low, high = (ordered[each(place).astype(int), cells] for each in (np.floor, np.ceil))
    exact = (low + place % 1 * (high - low)).round(9)
    expected = np.concatenate([exact, np.floor(exact + 0.5), np.rint(exact)])
    margins = np.where((margins := rounding(lines)) < 0.5, margins, 1e-9)
    found = np.full(len(lines), np.inf)
    for line in np.flatnonzero((np.isfinite(lines) == (count > 0)).all(axis=1) & count.any()):
        agree = ~(np.abs(expected - lines[line]) > margins[line]).any(axis=2)
        found[line] = np.where(agree, _TRIES, np.inf).min()
    return found
