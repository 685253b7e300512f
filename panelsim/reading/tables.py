"""The table inside a grid: its real header, without titles, empty rows, totals and closing notes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes, Grid
from panelsim.files.numbers import plain_numbers
from panelsim.files.sources import Source, read_grid
from panelsim.files.words import listed, quoted
from panelsim.reading.vocabulary import STATISTIC, is_summary, words
from panelsim.runtime.errors import InputError

HEAD_ROWS = 100
TAIL_ROWS = 20


@dataclass(frozen=True)
class Table:
    source: str
    header: Codes
    names: tuple[str, ...]  # the header as text
    cells: Codes  # columns by rows
    rows: NDArray[np.intp]  # as a spreadsheet numbers them
    texts: pa.Array
    decimal_comma: bool
    totals: tuple[str, ...]  # labels of the summary rows that were left out

    def text(self, code: int) -> str:
        return self.texts[int(code)].as_py()

    def take_rows(self, chosen: NDArray[np.bool_]) -> Self:
        return self if chosen.all() else replace(self, cells=self.cells[:, chosen], rows=self.rows[chosen])

    def take_columns(self, chosen: Sequence[int]) -> Self:
        if len(chosen) == len(self.names):
            return self
        names = tuple(self.names[index] for index in chosen)
        return replace(self, header=self.header[list(chosen)], names=names, cells=self.cells[list(chosen)])

    def column(self, name: str) -> int:
        """The column that a user named, in any letter case, with spaces or underscores."""
        for form in (str.strip, str.casefold, words):
            found = [index for index, each in enumerate(self.names) if form(each) == form(name)]
            if len(found) > 1:
                raise InputError(
                    f"{self.source} has {len(found)} columns named {quoted(name)}. Rename all but one."
                )
            if found:
                return found[0]
        alike = sorted(self.names, key=lambda each: -len(set(words(each)) & set(words(name))))
        raise InputError(f"{self.source} has no column {quoted(name)}. Its columns are {listed(alike, 12)}.")

    def place(self, column: int, row: int) -> str:
        """The start of a message about one cell."""
        return f"Row {self.rows[row]} of {self.source}, column {quoted(self.names[column])},"


def read_table(source: Source, sheet: str | int | None = None) -> pd.DataFrame:
    """Trimmed text cells under the real header. Blanks are "", and the index holds the row numbers."""
    table = load_table(source, sheet)
    columns = {index: table.texts.take(codes).to_pandas().array for index, codes in enumerate(table.cells)}
    return pd.DataFrame(columns, index=table.rows).set_axis(list(table.names), axis=1)


def load_table(
    source: Source, sheet: str | int | None = None, is_heading: Callable[[str], bool] = lambda name: False
) -> Table:
    """`is_heading` recognises expected column names, which tells a header from a title as wide as it."""
    grid = read_grid(source, sheet)
    filled = np.flatnonzero(grid.cells.any(axis=0))
    if len(filled) == 0:
        raise InputError(f"There is nothing in {grid.source}. Check that it is the right one.")
    top = 0 if grid.header_first else _header_row(grid, filled[:HEAD_ROWS], is_heading)
    body, totals = _without_tail(grid, filled[filled > top])
    header = _fitted_header(grid, top, body)
    body = _without_repeated_headers(grid, top, body)
    if len(body) == 0:
        raise InputError(f"There is a header but no rows of data in {grid.source}. Export it again in full.")
    unbroken = body[-1] - body[0] == len(body) - 1
    cells = grid.cells[:, body[0] : body[-1] + 1] if unbroken else grid.cells[:, body]
    names = tuple(grid.texts.take(header).to_pylist())
    table = Table(grid.source, header, names, cells, body + 1, grid.texts, grid.decimal_comma, totals)
    return table.take_columns(np.flatnonzero((header != BLANK) | cells.any(axis=1)).tolist())


def _header_row(grid: Grid, rows: NDArray[np.intp], is_heading: Callable[[str], bool]) -> int:
    """The first row that spans the table. Its corner may be empty."""
    head = grid.cells[:, rows]
    filled = head != BLANK
    counts = filled.sum(axis=0)
    wide = (counts > counts.max() / 2) | (counts == counts.max() - 1) & (counts > 1)
    usual = filled[:, counts > 1].mean(axis=1) > 0.5 if counts.max() > 1 else filled.any(axis=1)
    spanning = wide & filled[np.flatnonzero(usual)[1:]].all(axis=0)
    first = int((spanning if spanning.any() else wide).argmax())

    def texts(row: int) -> pa.Array:
        return grid.texts.take(head[filled[:, row], row][:200])

    def is_text(row: int) -> bool:
        return bool(np.isnan(plain_numbers(texts(row))).all())

    # A header that leaves some columns unnamed does not span the table, but the data under it do.
    if first > 0 and wide[first - 1] and is_text(first - 1) and not is_text(first):
        unnamed = (filled[:, first] & ~filled[:, first - 1]).sum()
        first -= bool(rows[first] == rows[first - 1] + 1 and unnamed < counts[first] / 2)
    rivals = [first, *(row for row in range(first + 1, min(first + 10, len(rows))) if spanning[row])]
    known = {row: sum(map(is_heading, texts(row).to_pylist())) for row in rivals}
    best = max(rivals, key=lambda row: known[row])
    return int(rows[best if known[best] > 1 and is_text(best) else first])


def _fitted_header(grid: Grid, top: int, body: NDArray[np.intp]) -> Codes:
    """Refuse rows of a text file that run past the header, since their cells have slipped."""
    header = grid.cells[:, top]
    if grid.widths is None or grid.widths[top] == len(header):
        return header
    beyond = grid.cells[grid.widths[top] :, body].any(axis=0)
    if not beyond.any():
        return header
    if header[0] != BLANK and (grid.widths[body] == grid.widths[top] + 1).all():
        labels = grid.cells[0, body]
        if len(np.unique(labels)) == len(labels):  # R writes no heading over its row names
            return np.roll(header, 1)
    row = body[beyond.argmax()]
    raise InputError(
        f"Row {row + 1} of {grid.source} has {grid.widths[row]} cells, but the header in row {top + 1} has "
        f"{grid.widths[top]}. Put quotation marks around a name or number that contains the separator."
    )


def _without_repeated_headers(grid: Grid, top: int, body: NDArray[np.intp]) -> NDArray[np.intp]:
    """Files pasted end to end repeat their header."""
    header = grid.cells[:, top]
    if np.isfinite(plain_numbers(grid.texts.take(header[:200]))).all():
        return body
    alike = np.flatnonzero(grid.cells[0, body] == header[0])
    return np.delete(body, alike[(grid.cells[:, body[alike]] == header[:, None]).all(axis=0)])


def _without_tail(grid: Grid, body: NDArray[np.intp]) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """Leave out closing notes and rows of totals, and name the totals."""
    if len(body) < 2 or len(grid.cells) < 2:
        return body, ()
    end, totals, unsure = len(body), list[str](), list[str]()
    for index in range(len(body) - 1, max(len(body) - TAIL_ROWS, 0), -1):
        row = grid.cells[:, body[index]]
        column = int((row != BLANK).argmax())
        label = grid.texts[row[column]].as_py()
        if np.count_nonzero(row) == 1:
            after_gap = body[index] > body[index - 1] + 1
            if after_gap or len(label.split()) > 2 or ":" in label or label.startswith("#"):
                end = index
        elif is_summary(label) or " ".join(words(label)) in (*STATISTIC, "n"):
            if np.count_nonzero(grid.cells[column, body] == row[column]) > 1:
                break  # a product or a person of that name
            unsure.insert(0, label)
            if is_summary(label):
                end, totals, unsure = index, [*unsure, *totals], []
        elif _has_fractions(grid, row) and not _has_fractions(grid, grid.cells[:, body[:5]].ravel()):
            unsure.insert(0, label)  # worked out from the rows above, if a row of means precedes it
        else:
            break
    return body[:end], tuple(totals)


def _has_fractions(grid: Grid, cells: Codes) -> bool:
    return bool((plain_numbers(grid.texts.take(cells)) % 0.5 > 0).any())
