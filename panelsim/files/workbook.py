"""Excel and OpenDocument workbooks."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from panelsim.files.grid import Grid, as_text, encode, matches
from panelsim.files.numbers import plain_numbers
from panelsim.files.words import listed
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_FILE_BYTES, MAX_WORKBOOK_CELLS, check_limit

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, sheet: str | int | None) -> Grid:
    """The sheet with that name or number (from 1), or else the only one that holds a table."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            if sheet is not None:
                names = [_named([each.name for each in sheets], str(sheet), path)]
            grids = {
                name: _grid(book.get_sheet_by_name(name, load_merged_cells=True), path) for name in names
            }
    except (CalamineError, zipfile.BadZipFile):
        grids = {}
    if not grids:
        raise InputError(
            f"{path} cannot be opened as a workbook: it is cut off, damaged, locked with a password, or "
            "another kind of file. Save it again as .xlsx or .csv."
        )
    tables = [name for name, grid in grids.items() if _holds_table(grid)]
    if len(tables) > 1:
        raise InputError(
            f"{path} has tables on the sheets {listed(tables)}. Choose the ratings with --sheet NAME; "
            "any other table needs a file of its own."
        )
    return grids[tables[0]] if tables else max(grids.values(), key=lambda grid: grid.cells.size)


def _check_size(path: Path) -> None:
    """A small file can unpack to a vast one, and one stray cell can make a sheet vast."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_limit(sum(part.file_size for part in archive.infolist()), MAX_FILE_BYTES, "unpacked bytes")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as part:
                    last = _LAST_CELL.search(part.read(4096))
                if last:
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
                    what = f"cells in a sheet (this one reaches {(last[1] + last[2]).decode()})"
                    check_limit(columns * int(last[2]), MAX_WORKBOOK_CELLS, what)


def _named(names: list[str], wanted: str, path: Path) -> str:
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name.strip().casefold(): name for name in names}
    if (name := known.get(wanted.strip().casefold())) is None:
        raise InputError(f"{path} has no sheet '{wanted}'. Give --sheet one of {listed(names)}.")
    return name


def _grid(sheet: CalamineSheet, path: Path) -> Grid:
    rows = sheet.to_python(skip_empty_area=False)
    codes, texts = encode([pa.array([as_text(cell) for row in rows for cell in row], pa.string())])
    cells = codes.reshape(len(rows), len(rows[0]) if rows else 0).T.copy()
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right:  # a label merged down a column belongs to each of its rows
            cells[left : left + 1, top : bottom + 1] = cells[left : left + 1, top : top + 1]
    return Grid(f"{path} (sheet '{sheet.name}')", cells, texts)


def _holds_table(grid: Grid) -> bool:
    """A cover or a page of notes has few rows of several cells, or hardly a number."""
    filled = np.count_nonzero(grid.cells, axis=0)
    full = grid.cells[:, filled > 1]
    numbers = np.isfinite(plain_numbers(grid.texts))[full]
    labelled = matches(grid.texts, r".{0,20}like .{0,20}")  # "7 - Like moderately"
    return bool(full.shape[1] > 2 and (numbers | labelled[full]).sum() >= max(4, full.shape[1] - 1))
