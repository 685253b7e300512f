"""A grid of cells from whatever the user has: a text file, a workbook, Parquet or a DataFrame."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from panelsim.files.grid import Grid, as_text, encode
from panelsim.files.text import check_file
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_CELLS, check_limit

type Source = str | os.PathLike[str] | pd.DataFrame

FRAME = "the table"  # what messages call a DataFrame
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_grid(source: Source, sheet: str | int | None = None, encoding: str | None = None) -> Grid:
    """A file's first bytes tell its format, since exports are often named .xls whatever they hold."""
    if isinstance(source, pd.DataFrame):
        return _frame_grid(source, FRAME)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give the path of a file or a pandas DataFrame, not a {type(source).__name__}.")
    path = check_file(source)
    with path.open("rb") as file:
        mark = file.read(4)
    if mark in _WORKBOOK_MARKS:
        from panelsim.files.workbook import read_workbook

        return read_workbook(path, sheet)
    if sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    if mark == b"PAR1":
        return _frame_grid(_read_parquet(path), str(path))
    from panelsim.files.delimited import read_delimited

    return read_delimited(path, encoding)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            check_limit(file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS, "cells")
            return file.read().to_pandas()
    except pa.ArrowException, OSError:
        raise InputError(f"{path} is a Parquet file that is cut off or damaged. Export it again.") from None


def _frame_grid(frame: pd.DataFrame, source: str) -> Grid:
    """The header is row 1, as in the frame's CSV. An index that says anything comes first."""
    check_limit(frame.size, MAX_CELLS, "cells")
    columns = [(_heading(name), column) for name, column in frame.items()]
    if frame.columns.nlevels > 1 and frame.columns.get_level_values(-1).has_duplicates:
        columns = [(" - ".join(filter(None, map(_heading, name))), column) for name, column in frame.items()]
    if frame.index.names != [None] or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = [(name, frame.index.get_level_values(level)) for level, name in enumerate(frame.index.names)]
        columns = [(_heading(name), level) for name, level in levels if name not in frame.columns] + columns
    factors = [pd.factorize(column if column.dtype != object else _hashable(column)) for _, column in columns]
    header = pa.array([name for name, _ in columns], pa.string())
    codes, texts = encode([header, *(_texts(values) for _, values in factors)])
    cells = np.zeros((len(columns), len(frame) + 1), np.int32)
    cells[:, 0], start = codes[: len(columns)], len(columns)
    for column, (places, values) in zip(cells, factors, strict=True):
        column[1:] = np.append(codes[start : start + len(values)], 0)[places]  # -1, missing, is blank
        start += len(values)
    return Grid(source, cells, texts, header_first=True)


def _heading(name: object) -> str:
    """pandas calls an empty header cell "Unnamed: 0", and a pivot table has tuples for names."""
    if isinstance(name, tuple):
        return next(filter(None, map(_heading, reversed(name))), "")
    text = as_text(name)
    return "" if name is None or text.startswith("Unnamed: ") else text


def _hashable(column: pd.Series | pd.Index) -> pd.Series | pd.Index:
    return column.map(as_text, na_action="ignore")


def _texts(values: pd.Index) -> pa.Array:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(values.categories.dtype)
    plain = values if values.dtype.kind in "iuf" else values.astype(str)
    return pa.chunked_array(pa.array(plain)).combine_chunks()
