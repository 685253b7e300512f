"""The table inside a grid: under its real header, without titles, empty rows and closing notes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes, Grid
from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.files.questions import headings_listed, pasteable
from panelsim.files.sources import Source, read_grid
from panelsim.files.words import quoted
from panelsim.reading.account import Account
from panelsim.reading.header import find_header
from panelsim.reading.vocabulary import STATISTIC, is_summary, words
from panelsim.runtime.errors import InputError

TAIL_ROWS = 20


@dataclass(frozen=True)
class Table:
    source: str
    names: tuple[str, ...]
    cells: Codes  # columns by rows
    rows: NDArray[np.intp]  # as a spreadsheet numbers them
    numbers: tuple[int, ...]  # of the columns, likewise
    texts: pa.Array
    decimal_comma: bool
    account: Account
    aliases: dict[int, tuple[str, ...]]  # by a column's number, from a header of several rows

    def text(self, code: int) -> str:
        return self.texts[int(code)].as_py()

    def use(self, columns: Iterable[int], role: str) -> None:
        self.account.roles |= {self.numbers[column]: role for column in columns}

    def leave_out(self, columns: Iterable[int], reason: str) -> None:
        self.account.reasons |= {self.numbers[column]: reason for column in columns}

    def without_rows(self, unwanted: NDArray[np.bool_], reason: str, labels: Sequence[str] = ()) -> Self:
        if not unwanted.any():
            return self
        self.account.leave_rows(self.rows[unwanted], reason, labels)
        return replace(self, cells=self.cells[:, ~unwanted], rows=self.rows[~unwanted])

    def without_columns(self, unwanted: Iterable[int], reason: str) -> Self:
        if not (unwanted := set(unwanted)):
            return self
        self.leave_out(unwanted, reason)
        kept = [column for column in range(len(self.names)) if column not in unwanted]
        names, numbers = (
            tuple(self.names[each] for each in kept),
            tuple(self.numbers[each] for each in kept),
        )
        return replace(self, names=names, numbers=numbers, cells=self.cells[kept])

    def matching(self, name: str) -> list[int]:
        """The columns that a user may mean, in any letter case, with spaces or underscores."""
        own = [(heading,) for heading in self.names]
        for headings in (own, [self.aliases.get(number, ()) for number in self.numbers]):
            for form in (str.strip, pasteable, str.casefold, words):
                wanted = form(name)
                if found := [column for column, each in enumerate(headings) if wanted in map(form, each)]:
                    return found
        return []

    def column(self, name: str) -> int:
        found = self.matching(name)
        if len(found) > 1:
            raise InputError(
                f"{self.source} has {len(found)} columns named {quoted(name)}. Rename all but one."
            )
        if not found:
            alike = sorted(self.names, key=lambda each: -len(set(words(each)) & set(words(name))))
            raise InputError(
                f"{self.source} has no column {quoted(name)}. Its columns are {headings_listed(alike)}."
            )
        return found[0]

    def place(self, column: int, row: int) -> str:
        """The start of a message about one cell."""
        return f"Row {self.rows[row]} of {self.source}, column {headings_listed([self.names[column]])},"


def read_table(source: Source, sheet: str | int | None = None) -> pd.DataFrame:
    """Trimmed text cells under the real header. Blanks are "", and the index holds the row numbers."""
    table = load_table(source, sheet)
    columns = {index: table.texts.take(codes).to_pandas().array for index, codes in enumerate(table.cells)}
    return pd.DataFrame(columns, index=table.rows).set_axis(list(table.names), axis=1)


def load_table(
    source: Source, sheet: str | int | None = None, is_heading: Callable[[str], bool] = lambda name: False
) -> Table:
    """`is_heading` recognises expected column names, which tells a header from a title as wide as it."""
    return without_closing_rows(table_in(read_grid(source, sheet), is_heading), totals=True)


def table_in(grid: Grid, is_heading: Callable[[str], bool]) -> Table:
    """With any rows of totals still in it."""
    filled = np.flatnonzero(grid.cells.any(axis=0))
    if len(filled) == 0:
        raise InputError(f"There is nothing in {grid.source}. Check that it is the right one.")
    header, account = find_header(grid, filled, is_heading), Account(grid)
    body = filled[filled > header.rows[-1]]
    if (
        len(body) > 1
        and not grid.cells[0, body[0]]
        and is_missing(grid.texts.take(grid.cells[:, body[0]])).all()
    ):
        account.leave_rows(body[:1] + 1, "no values")  # such as dashes in place of units
        body = body[1:]
    repeats = _repeated_headers(grid, header.rows, body)
    account.leave_rows(filled[filled < header.rows[0]] + 1, "above the header")
    account.leave_rows(body[repeats] + 1, "the header again")
    if len(body := np.delete(body, repeats)) == 0:
        raise InputError(f"There is a header but no rows of data in {grid.source}. Export it again in full.")
    unbroken = body[-1] - body[0] == len(body) - 1
    cells = grid.cells[:, body[0] : body[-1] + 1] if unbroken else grid.cells[:, body]
    used = np.flatnonzero(cells.any(axis=1) | np.array([bool(name) for name in header.names])).tolist()
    account.header_rows = [row + 1 for row in header.rows]
    account.headings = {column + 1: header.names[column] for column in used}
    table = Table(
        grid.source, tuple(account.headings.values()), cells if len(used) == len(cells) else cells[used],
        body + 1, tuple(account.headings), grid.texts, grid.decimal_comma, account,
        dict(enumerate(header.aliases, 1)),
    )  # fmt: skip
    return without_closing_rows(table, totals=False)


def _repeated_headers(grid: Grid, header_rows: list[int], body: NDArray[np.intp]) -> NDArray[np.intp]:
    """Files pasted end to end repeat their header."""
    found = [body[:0]]
    for header in grid.cells[:, header_rows].T:
        if not np.isfinite(plain_numbers(grid.texts.take(header[:200]))).all():
            alike = np.flatnonzero(grid.cells[0, body] == header[0])
            found.append(alike[(grid.cells[:, body[alike]] == header[:, None]).all(axis=0)])
    return np.sort(np.concatenate(found))


def without_closing_rows(table: Table, *, totals: bool) -> Table:
    """Leave out closing notes and, if asked, rows that are labelled as totals."""
    cells, count = table.cells, len(table.rows)
    if count < 2 or len(cells) < 2:
        return table
    end, labels, unsure = count, list[str](), list[str]()
    for index in range(count - 1, max(count - TAIL_ROWS, 0), -1):
        row = cells[:, index]
        column = int((row != BLANK).argmax())
        label = table.text(row[column])
        if np.count_nonzero(row) == 1:
            after_gap = table.rows[index] > table.rows[index - 1] + 1
            if after_gap or len(label.split()) > 2 or ":" in label or label.startswith(("#", "```")):
                end = index
        elif not totals:
            break
        elif is_summary(label) or " ".join(words(label)) in (*STATISTIC, "n"):
            if np.count_nonzero(cells[column] == row[column]) > 1:
                break  # a product or a person of that name
            unsure.insert(0, label)
            if is_summary(label):
                end, labels, unsure = index, [*unsure, *labels], []
        elif _has_fractions(table, row) and not _has_fractions(table, cells[:, :5].ravel()):
            unsure.insert(0, label)  # worked out from the rows above, if a row of means precedes it
        else:
            break
    return table.without_rows(
        np.arange(count) >= end, "totals" if labels else "notes under the table", labels
    )


def filled_down(table: Table) -> Table:
    """A label may be written once for its group of rows. Groups of one size show that no label was lost."""
    for column, codes in enumerate(table.cells[:2]):
        count = int(np.count_nonzero(codes))
        size = len(codes) // max(count, 1)
        if not (size > 1 < count == len(codes) / size and len(set(codes[::size]) - {BLANK}) == count):
            continue
        numbers = plain_numbers(table.texts.take(codes[::size]))
        if np.isnan(numbers).all() or (count > 5 and (np.diff(numbers) > 0).all()):  # and so no ratings
            table = replace(table, cells=table.cells.copy())
            table.cells[column] = codes[::size].repeat(size)
            name = quoted(table.names[column])
            table.account.notes.append(f"Each label under {name} was taken to hold for {size} rows.")
    return table


def _has_fractions(table: Table, cells: Codes) -> bool:
    return bool((plain_numbers(table.texts.take(cells)) % 0.5 > 0).any())
