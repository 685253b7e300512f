"""Would-be assessors that may be something else, in any layout. They are questioned, and never dropped."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.amounts import states_unit
from panelsim.reading.scale import MISSING_CODES
from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import Mask, Values, at_the_ends
from panelsim.reading.summaries.people import true_to_their_names
from panelsim.reading.summaries.percentiles import FEWEST_PEOPLE, luck_of_people

BY_CHANCE = 5e-3
MOST_FACTS, RARE = 10, 0.04
_PHRASE = re.compile(r"[A-Z].* [a-z]{2,}\.?")  # Last year, where a surname would have a capital
_FACT = "may hold a result or a fact about each product, such as a share, a code or an ingredient"
_RELABEL, _MOVE = "label it as the others are", "move it in among the others, labelled as they are"

Doubt = tuple[Mask, str, str]  # the lines, what they may be, and what to do for a real assessor
LeaveOut = Callable[[list[str]], dict[str, Any]]  # the options that leave out the lines of those names


def refuse(doubts: Iterator[Doubt], names: Sequence[str], source: str, leave_out: LeaveOut) -> None:
    for doubtful, what, remedy in doubts:
        if found := list(
            dict.fromkeys(names[line] for line in np.flatnonzero(doubtful).tolist() if names[line])
        ):
            alone = [Choice(f"{quoted(name)} is no assessor", leave_out([name])) for name in found]
            together = Choice("none is an assessor" if found[1:] else "that is no assessor", leave_out(found))
            raise Question(
                f"In {source}, {headings_listed(found)} {what}. If that is an assessor, {remedy}.",
                [together, *alone * (len(found) > 1)],
                shown=1,
            )


def plain_doubts(values: Values, names: Sequence[str], across: bool = False) -> Iterator[Doubt]:
    """From the labels and the scale. `across` says that the people are columns, as facts usually are."""
    rated = np.isfinite(values).any(axis=1)
    if rated.sum() < 5:
        return
    series = Series(names)
    if (stretching := _stretching(values, rated, series)).any():
        what = (
            f"holds {np.nanmax(values[stretching]):g}, far off the others' scale, as a share or a code does"
        )
        yield stretching, what, "correct its marks"
    apart = _labelled_apart(names, series) & rated
    worded = apart & np.array([across and not name[-1:].isdigit() for name in names])
    # Men's means may stand in the middle where women's close the table.
    yield apart & (at_the_ends(apart | ~rated) & rated | worded).any(), _FACT, _RELABEL
    yield true_to_their_names(values, names), "may be worked out from the others", _MOVE


def all_doubts(values: Values, names: Sequence[str], across: bool = False) -> Iterator[Doubt]:
    """Also from the marks' patterns, which need the columns to be known as products."""
    yield from plain_doubts(values, names, across)
    series, rated = Series(names), np.isfinite(values).any(axis=1)
    if rated.sum() > FEWEST_PEOPLE and series.inside.mean() <= 0.5:
        amounts = rated.copy()
        amounts[rated] = _like_amounts(values[rated])
        yield amounts, _FACT, _MOVE
    yield luck_of_people(values, names, series) < BY_CHANCE, "may hold a percentile of the others", _MOVE


def _stretching(values: Values, rated: Mask, series: Series) -> Mask:
    """The few lines that alone need a longer scale. Within the panel, one such value is a slip or a code."""
    marks = np.where(np.isin(values, MISSING_CODES), np.nan, values)
    highs = np.nan_to_num(np.fmax.reduce(marks, axis=1))
    usual = np.sort(highs[rated])[-1 - min(MOST_FACTS, int(rated.sum()) // 4)]
    top = next((top for top in (1, 10, 15, 100) if usual <= top), np.inf)
    beyond = np.where(marks > top, marks, np.nan)
    several = np.fmax.reduce(beyond, axis=1) > np.fmin.reduce(beyond, axis=1)
    outer = at_the_ends((highs > top) | ~rated) & ~series.inside
    return np.where(highs > 1.5 * top, several | outer, several & outer)


def _labelled_apart(names: Sequence[str], series: Series) -> Mask:
    """Outside the panel's series or its initials, or worded as a heading is. C07b belongs with C07."""
    form, initials = series.forms[series.inside.argmax()], headings.initials_among(names)
    akin = np.array([each[:-1] == form for each in series.forms])
    apart = series.outside & ~akin & (len(names) > FEWEST_PEOPLE)
    for kind in (
        [states_unit(name) for name in names],
        [bool(initials) and len(name) > 3 for name in names],
        [bool(_PHRASE.fullmatch(name)) or headings.names_a_fact(name) for name in names] & ~series.inside,
    ):
        apart |= np.array(kind) & (np.sum(kind) <= min(MOST_FACTS, len(names) / 3))
    return apart


def _like_amounts(values: Values) -> Mask:
    """Lines at an end of the panel, with a pattern that is usual for amounts and rare for assessors."""
    highs, filled, steps = np.fmax.reduce(values, axis=1), np.isfinite(values), np.diff(values).round(6)
    found = np.zeros(len(values), bool)
    for pattern in (
        (highs <= 15) & (np.median(highs) > 50),  # on a smaller scale
        (values % 0.5 > 0).any(axis=1),  # in finer steps
        (steps == steps[:, :1]).all(axis=1) & (steps != 0).all(axis=1) & (values.shape[1] > 4),  # doses
        filled.all(axis=1) & (filled.mean() < 0.85),  # in incomplete blocks
    ):
        at_an_end = at_the_ends(pattern)
        if at_an_end.sum() <= min(MOST_FACTS, len(pattern) / 2) and (pattern & ~at_an_end).mean() <= RARE:
            found |= at_an_end
    return found
