"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from panelsim.files.grid import Codes, Grid, encode
from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.files.text import UNICODE, decode
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_CELLS, MAX_COLUMNS, check_limit

SEPARATORS = ",;\t|"
SAMPLE_CHARACTERS = 100_000
SAMPLE_ROWS = 200
BLOCK_BYTES = 1 << 23
_WHOLE_FIELD = re.compile(r"[^,;\t|]*|\s*-?\d+,\d+\s*")


def read_delimited(path: Path, encoding: str | None = None) -> Grid:
    text, used = decode(path, encoding)
    notes = [] if used in UNICODE or text.isascii() else [f"The text was read in the encoding {used}."]
    if notes and not encoding:
        notes[0] += " If names look wrong, add --encoding with the right one, such as cp1250."
    try:
        separator, width = _dialect(text)
        check_limit(width, MAX_COLUMNS, "columns")
        ends_cleanly = text.endswith(("\n", "\r"))
        content = (text if ends_cleanly else text + "\n").encode()
        del text
        grid = _parse(content, separator, width, str(path))
    except csv.Error, pa.ArrowInvalid:
        raise InputError(
            f"{path} does not split into rows and columns. Look for a quotation mark that is never closed, "
            "or save the table again as CSV."
        ) from None
    if b'"' in content:
        _refuse_swallowed_rows(grid, separator, width)
    if not ends_cleanly:
        _refuse_cut_row(grid, width)
    return replace(grid, notes=tuple(notes))


def _dialect(text: str) -> tuple[str, int]:
    """The separator that leaves the most whole fields, and the usual number of fields in a row."""
    sample = text[:SAMPLE_CHARACTERS]
    separator = next((each for each in SEPARATORS + " " if each in sample), ",")
    rivals = [each for each in SEPARATORS if each in sample]
    if len(rivals) > 1:
        separator = max(rivals, key=lambda each: _whole_fields(_rows(sample, each)))
    widths = Counter(len(row) for row in _rows(sample, separator) if len(row) > 1)
    if widths.total() < 5:  # rows so long that the sample holds few
        widths = Counter(line.count(separator) + 1 for line in text[: 4 * BLOCK_BYTES].splitlines()[:20])
        return separator, max(widths, default=1)
    return separator, widths.most_common(1)[0][0]


def _rows(text: str, separator: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text, newline=""), delimiter=separator), SAMPLE_ROWS))


def _whole_fields(rows: list[list[str]]) -> int:
    return sum(bool(_WHOLE_FIELD.fullmatch(field)) for row in rows if len(row) > 1 for field in row)


def _parse(content: bytes, separator: str, width: int, source: str) -> Grid:
    """Arrow reads the rows of the usual width. Titles, notes and ragged rows are put back among them."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    others = [
        next(csv.reader([text], delimiter=separator, skipinitialspace=True)) for text in ragged.values()
    ]
    widths = np.full(len(table) + len(others), width)
    widths[list(ragged)] = [len(row) for row in others]
    check_limit(len(widths) * int(widths.max(initial=0)), MAX_CELLS, "cells")
    pieces = [chunk for column in table.columns for chunk in column.chunks]
    codes, texts = encode([*pieces, pa.array([field for row in others for field in row], pa.string())])
    cells = regular = codes[: width * len(table)].reshape(width, len(table))
    if others:
        aside = np.isin(np.arange(len(widths)), list(ragged))
        cells = np.zeros((max(width, widths.max()), len(widths)), np.int32)
        cells[:width, ~aside] = regular
        cells.T[aside[:, None] & (np.arange(len(cells)) < widths[:, None])] = codes[regular.size :]
    return Grid(source, cells, texts, widths, decimal_comma=separator == ";")


def _refuse_swallowed_rows(grid: Grid, separator: str, width: int) -> None:
    """A stray quotation mark makes one cell of the rows after it. A comment's lines are not like rows."""
    field = f"[^{separator}\r\n]*"
    row_like = f"[\r\n]{field}([{separator}]{field}){{{min(width - 1, 20)}}}"
    suspects = np.flatnonzero(pc.match_substring_regex(grid.texts, row_like).to_numpy(zero_copy_only=False))
    if width < 2 or len(suspects) == 0:
        return
    head = grid.cells[:, :SAMPLE_ROWS]
    numeric = np.isfinite(plain_numbers(grid.texts.take(head.ravel()))).reshape(head.shape).mean(axis=1) > 0.3
    for code in suspects[:SAMPLE_ROWS]:
        column, row = np.argwhere(grid.cells == code)[0]
        lines = [line.split(separator) for line in grid.texts[code].as_py().splitlines()[1:]]
        lines = [fields for fields in lines if len(fields) >= min(width, 21)]
        if any(_is_like_a_row(fields, numeric, head, grid) for fields in lines):
            raise InputError(
                f"Row {row + 1} of {grid.source} opens a quotation mark in column {column + 1} that is not "
                "closed, so the rows after it would be lost. Remove or close it."
            )


def _is_like_a_row(fields: list[str], numeric: NDArray[np.bool_], head: Codes, grid: Grid) -> bool:
    """Numbers where the table has them or, if it has none, its own answers."""
    typed = pa.array([field.strip() for field in fields[: len(numeric)]])
    if numeric[: len(typed)].any():
        numbers = np.isfinite(plain_numbers(typed)) | is_missing(typed)
        return bool(numbers[numeric[: len(typed)]].mean() > 0.6)
    return bool(pc.mean(pc.is_in(typed, grid.texts.take(head.ravel()))).as_py() >= 0.5)


def _refuse_cut_row(grid: Grid, width: int) -> None:
    assert grid.widths is not None
    before, last = grid.widths[-21:-1], grid.widths[-1]
    if last >= width or len(before) == 0 or (before != width).any() or not grid.cells[:, -2].any():
        return
    first_cell = grid.texts[grid.cells[0, -1]].as_py()
    if last > 1 or len(first_cell.split()) < 3:  # not a closing remark
        raise InputError(
            f"{grid.source} seems cut off: its last row, {len(grid.widths)}, stops after {last} of {width} "
            "columns. Copy or export the file again, or complete that row."
        )
