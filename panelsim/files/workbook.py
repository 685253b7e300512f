"""Excel and OpenDocument workbooks."""

import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from panelsim.files.grid import Grid, as_text, encode, matches
from panelsim.files.numbers import plain_numbers
from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.files.words import quoted
from panelsim.files.workbook_parts import check_size, hidden
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_WORKBOOK_CELLS, check_limit


def read_workbook(path: Path, sheet: str | int | None) -> Grid:
    """The sheet with that name or number (from 1), or else the only one that holds a table."""
    try:
        check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            if sheet is not None:
                names = [_named(names, [each.name for each in sheets], str(sheet), path)]
            grids = {name: _grid(book, name, path) for name in names}
    except CalamineError, zipfile.BadZipFile, zlib.error:
        grids = {}
    if not grids:
        raise InputError(
            f"{path} cannot be opened as a workbook: it is cut off, damaged, locked with a password, or "
            "another kind of file. Save it again as .xlsx or .csv."
        )
    tables = [name for name, grid in grids.items() if _holds_table(grid)]
    if len(tables) > 1:
        raise Question(
            f"{path} has tables on the sheets {headings_listed(tables)}. Any table but the ratings needs a "
            "file of its own. If each sheet holds one product, copy them into one with a column for the "
            "product.",
            [Choice(f"the ratings are on {quoted(name)}", {"sheet": name}) for name in tables],
        )
    name = tables[0] if tables else max(grids, key=lambda name: grids[name].cells.size)
    notes = [f"The sheet has hidden or filtered {what}, which were read too." for what in hidden(path, name)]
    return replace(grids[name], notes=tuple(notes))


def _named(visible: list[str], names: list[str], wanted: str, path: Path) -> str:
    known = {str(number): name for number, name in enumerate(visible, 1)}
    known |= {name.strip().casefold(): name for name in names}
    if (name := known.get(wanted.strip().casefold())) is None:
        raise InputError(
            f"{path} has no sheet {quoted(wanted)}. Give --sheet one of {headings_listed(visible)}."
        )
    return name


def _grid(book: CalamineWorkbook, name: str, path: Path) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in OpenDocument sheets
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    last_row, last_column = sheet.end or (0, 0)
    check_limit((last_row + 1) * (last_column + 1), MAX_WORKBOOK_CELLS, "cells in a sheet")
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    typed = [cell.value if isinstance(cell, CellError) else as_text(cell) for row in rows for cell in row]
    codes, texts = encode([pa.array(typed, pa.string())])
    cells = codes.reshape(len(rows), len(rows[0]) if rows else 0).T.copy()
    for (top, left), (bottom, right) in merged:
        if left == right:  # a label merged down a column belongs to each of its rows
            cells[left : left + 1, top : bottom + 1] = cells[left : left + 1, top : top + 1]
    return Grid(f"{path} (sheet '{sheet.name}')", cells, texts)


def _holds_table(grid: Grid) -> bool:
    """A cover or a page of notes has few rows of several cells, or hardly a number."""
    filled = np.count_nonzero(grid.cells, axis=0)
    full = grid.cells[:, filled > 1]
    numbers = np.isfinite(plain_numbers(grid.texts))[full]
    labelled = matches(grid.texts, r".{0,20}like .{0,20}|yes|no")  # "7 - Like moderately"
    return bool(full.shape[1] > 2 and (numbers | labelled[full]).sum() >= max(4, full.shape[1] - 1))
