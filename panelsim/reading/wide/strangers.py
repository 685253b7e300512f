"""Would-be assessors of a wide table that may be something else."""

from collections.abc import Callable, Iterator

import numpy as np

from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.reading.series import Series
from panelsim.reading.strangers import Doubt, refuse
from panelsim.reading.summaries.lines import Mask
from panelsim.reading.wide.block import Block


def refuse_strangers(block: Block, doubts: Callable[..., Iterator[Doubt]]) -> None:
    names, values = block.peoples_names, block.scores.values.T
    if block.people_down:
        _refuse_appendix(block, np.isfinite(values).any(axis=1))
    elif block.options.assessor_column:
        return
    option = "ignore_row" if block.people_down else "ignore_column"
    found = doubts(values, names, across=not block.people_down)
    refuse(found, names, block.table.source, lambda labels: {option: labels})


def _refuse_appendix(block: Block, rated: Mask) -> None:
    """A few rows under an empty one, labelled unlike the panel, are more often results than assessors."""
    everyone = block.table.rows
    gaps = everyone[1:][np.diff(everyone) > 1]
    if len(gaps) == 0 or block.label is None:
        return
    labels, below = np.array(block.peoples_names)[rated], everyone[block.judged][rated] >= gaps[-1]
    forms = Series(block.peoples_names).forms[rated]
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
