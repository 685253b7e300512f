"""Tables as CSV files and as one workbook, with users' text kept as text."""

import codecs
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from panelsim.files.guard import guard

CELLS_AT_A_TIME = 500_000
MOST_SHEET_CELLS = 150_000  # about a second's writing
MOST_SHEET_COLUMNS = 16_384
_BOOLEANS, _NUMBERS = (bool, np.bool_), (int, float, np.number)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write UTF-8 with numbers at full precision, a piece at a time so that memory stays flat."""
    header = _fields(pa.array([str(name) for name in table.columns], pa.string()))
    columns = [_prepared(column) for _, column in table.items()]
    texts = [header, *(column.dictionary for column in columns if pa.types.is_dictionary(column.type))]
    step = max(1, CELLS_AT_A_TIME // max(1, len(columns)))
    with open(path, "wb") as file:
        if any(pc.all(pc.string_is_ascii(text)).as_py() is False for text in texts):
            file.write(codecs.BOM_UTF8)  # without it Excel garbles accents
        file.write(",".join(header.to_pylist()).encode() + b"\n")
        for start in range(0, len(table), step):
            cells = [_as_text(column.slice(start, step)) for column in columns]
            lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
            file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer())
            file.write(b"\n")


def _prepared(column: pd.Series) -> pa.Array:
    """Fractions as they are; anything else as codes into its distinct values, each formatted once."""
    if pd.api.types.is_float_dtype(column):
        return pa.array(column.to_numpy(dtype=float, na_value=np.nan), from_pandas=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.array.categories
    else:
        codes, values = pd.factorize(column)
        codes = codes.astype(np.min_scalar_type(-len(values) - 1))
    labels = _fields(pa.chunked_array(pa.array(values.astype(str))).cast(pa.string()).combine_chunks())
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), labels)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return column.dictionary.take(column.indices)
    return column.cast(pa.string())


def _fields(texts: pa.Array) -> pa.Array:
    """Semicolons and tabs are quoted too, since some spreadsheets split on them."""
    if not pc.any(pc.match_substring_regex(texts, r'[=+\-@",;\t\r\n]')).as_py():
        return texts
    texts = guard(texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, r'[",;\t\r\n]'), quoted, texts)


def write_workbook(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """One sheet a table. The sheet of a very long table points to its CSV file instead."""
    import xlsxwriter

    with open(path, "wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name[:31])
            if table.size > MOST_SHEET_CELLS or table.shape[1] > MOST_SHEET_COLUMNS:
                note = f"This table has {len(table):,} rows, too many for this workbook. It is in {name}.csv."
                sheet.write_string(0, 0, note)
                continue
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, bold)
            for index, (heading, column) in enumerate(table.items()):
                values = [str(heading), *column.astype(object).where(column.notna(), None)]
                widest = max(len(value) for value in values[:200] if isinstance(value, str))
                sheet.set_column(index, index, min(max(widest + 2, 10), 60))
                finite = (
                    column.dtype.kind in "iuf" and np.isfinite(column.to_numpy(float, na_value=np.nan)).all()
                )
                write_cell(sheet, 0, index, values[0])
                write = sheet.write_number if finite else partial(write_cell, sheet)
                for row, value in enumerate(values[1:], 1):
                    write(row, index, value)


def write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, _BOOLEANS):
        sheet.write_boolean(row, column, bool(value))
    elif isinstance(value, _NUMBERS) and math.isfinite(value):
        sheet.write_number(row, column, value)
    elif isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
        # xlsxwriter would take this for its own markup and leave it unescaped.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    elif value is not None:
        sheet.write_string(row, column, str(value))
