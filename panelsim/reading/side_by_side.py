"""Sheets that hold more than one table."""

from itertools import pairwise

import numpy as np

from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.crossing import is_text, same_groups
from panelsim.reading.header import JOINT
from panelsim.reading.tables import Table
from panelsim.runtime.errors import InputError


def only_first_table(table: Table) -> Table:
    """A few rows of figures beside the ratings are left out. A second table of ratings is refused."""
    names = [name.rpartition(JOINT)[2] for name in table.names]  # without a title over each table
    starts = [int(gap) + 1 for gap in np.flatnonzero(np.diff(table.numbers) > 1)]
    for start, end in reversed(list(pairwise([*starts, len(table.names)]))):
        filled = np.flatnonzero(table.cells[start:end].any(axis=0))
        if start < 2 or end - start < 2 or len(filled) == 0:
            continue
        labels = table.cells[start, filled]
        worded = all(label and not table.text(label)[0].isdigit() for label in labels[:20])
        if (
            worded
            and filled[-1] - filled[0] < len(filled) <= len(table.rows) / 2
            and len(set(labels)) == len(labels)
        ):
            table = table.without_columns(range(start, end), "a small table beside the ratings")
            names = names[:start] + names[end:]
            continue
        labelled_alike = names[start] == names[0] and (names[0] or is_text(table, start))
        if labelled_alike and (
            set(names[start + 1 : end]) & set(names[:start]) or not same_groups(table, 0, start)
        ):
            raise _two_tables(table, start)
    if headings.assessor_rank(names[0]) and names[0] in names[1:]:
        second = names.index(names[0], 1)
        if len(set(names)) < len(names) - 1 or not same_groups(table, 0, second):
            raise _two_tables(table, second)
    return table


def _two_tables(table: Table, start: int) -> InputError:
    return InputError(
        f"{table.source} has a second table beside the first, from column {table.numbers[start]} "
        f"({quoted(table.names[start])}). Give each table a sheet of its own, or make them one, with a "
        "different heading for each product."
    )
