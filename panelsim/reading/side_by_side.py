"""Sheets that hold more than one table."""

from itertools import pairwise

import numpy as np

from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.files.questions import Choice, Question
from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.crossing import is_text, same_groups
from panelsim.reading.header import JOINT
from panelsim.reading.tables import Table
from panelsim.runtime.errors import InputError

MOST_ROWS_BELOW = 200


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


def refuse_table_below(table: Table) -> None:
    """After an empty row come words over numbers, in columns that held numbers: another table's header."""
    gaps = np.flatnonzero(np.diff(table.rows) > 1) + 1
    if len(gaps) == 0 or not 5 <= gaps[0] >= len(table.rows) - MOST_ROWS_BELOW:
        return
    numbers, absent = np.isfinite(plain_numbers(table.texts)), is_missing(table.texts)
    cells = table.cells[numbers[table.cells[:, : gaps[0]][:, :200]].mean(axis=1) > 0.5, gaps[0] :]
    worded, numeric = (~numbers & ~absent)[cells].sum(axis=0) > 1, numbers[cells].sum(axis=0) > 1
    if (headers := np.flatnonzero((worded & ~numeric)[:-1] & numeric[1:]) + gaps[0]).size:
        rows = f"{table.rows[gaps[gaps <= headers[0]][-1]]}-{table.rows[-1]}"
        raise Question(
            f"Rows {rows} of {table.source} seem to hold another table. If it has more ratings, give it the "
            "same header as the first.",
            [Choice("it holds no ratings", {"ignore_row": [rows]})],
        )


def _two_tables(table: Table, start: int) -> InputError:
    return InputError(
        f"{table.source} has a second table beside the first, from column {table.numbers[start]} "
        f"({quoted(table.names[start])}). Give each table a sheet of its own, or make them one, with a "
        "different heading for each product."
    )
