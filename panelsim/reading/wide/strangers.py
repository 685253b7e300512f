"""Would-be assessors of a wide table that may be something else."""

import numpy as np

from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.reading.amounts import states_unit
from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import Mask, Values
from panelsim.reading.summaries.percentiles import FEWEST_PEOPLE, luck_of_people
from panelsim.reading.wide.block import Block

BY_CHANCE = 5e-3
MOST_FACTS, RARE = 10, 0.04


def refuse_strangers(block: Block) -> None:
    names, values = block.peoples_names, block.scores.values.T
    series, rated = Series(names), np.isfinite(values).sum(axis=1) > 0
    if block.people_down:
        _refuse_appendix(block, series, rated)
    elif block.options.assessor_column:
        return
    else:
        _refuse_facts_about_products(block, series, rated)
    doubtful = luck_of_people(values, names, series) < BY_CHANCE
    _ask(
        block,
        doubtful,
        "may hold a percentile of the others",
        "move it in among the others, labelled as they are",
    )


def _ask(block: Block, doubtful: Mask, what: str, remedy: str) -> None:
    if found := [name for name, doubt in zip(block.peoples_names, doubtful, strict=True) if doubt and name]:
        raise Question(
            f"In {block.table.source}, {headings_listed(found)} {what}. If that is an assessor, {remedy}.",
            [Choice("that is no assessor", {"ignore_row" if block.people_down else "ignore_column": found})],
        )


def _refuse_appendix(block: Block, series: Series, rated: Mask) -> None:
    """A few rows under an empty one, labelled unlike the panel, are more often results than assessors."""
    everyone = block.table.rows
    gaps = everyone[1:][np.diff(everyone) > 1]
    if len(gaps) == 0 or block.label is None:
        return
    labels, below = np.array(block.peoples_names)[rated], everyone[block.judged][rated] >= gaps[-1]
    forms = series.forms[rated]
    panel = set(forms[~below])
    if (
        len(panel) == 1
        and panel.isdisjoint(forms[below])
        and 0 < 4 * below.sum() <= len(below)
        and all(labels[below])
    ):
        raise Question(
            f"The last rows of {block.table.source}, {headings_listed(labels[below].tolist())}, stand apart "
            "and are labelled unlike the others. If they are assessors, label them as the others are.",
            [Choice("they are no assessors", {"ignore_row": labels[below].tolist()})],
        )


def _refuse_facts_about_products(block: Block, series: Series, rated: Mask) -> None:
    """An ingredient's amounts can be any marks, so they count only where headings tell nothing."""
    names, what = block.peoples_names, "may hold a fact about each product, such as an ingredient"
    apart = series.outside & (len(names) > 8) & ~np.array([name[-1:].isdigit() for name in names])
    measured = np.array(list(map(states_unit, names)))
    doubtful = (apart | measured & (measured.mean() < 0.5)) & rated
    _ask(block, doubtful, what, "head the column as the others are")
    if rated.sum() > FEWEST_PEOPLE and series.inside.mean() <= 0.5:
        doubtful[rated] = _like_amounts(block.scores.values.T[rated])
        _ask(block, doubtful, what, "move the column in among the others")


def _like_amounts(values: Values) -> Mask:
    """Lines at an end of the panel, with a pattern that is usual for amounts and rare for assessors."""
    highs, filled, steps = np.fmax.reduce(values, axis=1), np.isfinite(values), np.diff(values).round(6)
    found = np.zeros(len(values), bool)
    for pattern in (
        (highs <= 15) & (np.median(highs) > 50),  # on a smaller scale
        (np.ptp(steps, axis=1) == 0) & (steps != 0).all(axis=1) & (values.shape[1] > 4),  # a series of doses
        filled.all(axis=1) & (filled.mean() < 0.85),  # in incomplete blocks
    ):
        at_an_end = np.minimum.accumulate(pattern) | np.minimum.accumulate(pattern[::-1])[::-1]
        if at_an_end.sum() <= MOST_FACTS and np.sum(pattern & ~at_an_end) <= RARE * len(pattern):
            found |= at_an_end
    return found
