"""The serving sheets as a workbook that is ready to print."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from panelsim.files.writing import MOST_SHEET_CELLS, write_cell


def write_serving_sheets(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """A workbook to print. Only its first sheet may leave the kitchen: the others name the products."""
    trays = tables["serving_sheets"]
    if trays["session"].max() > 1:
        trays = trays.sort_values("session", kind="stable")
    blind = trays.drop(columns=trays.filter(like="product_").columns)
    sheets = {
        "Serving order": blind.rename(
            columns=lambda name: name.replace("code_", "sample_").replace("sample_w", "w")
        ),
        "Kitchen trays": trays,
        "Codes": tables["key"].assign(warm_up=tables["key"]["warm_up"].map({True: "yes", False: ""})),
        "Portions": tables["portions"],
    }
    with open(path, "wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        for name, table in sheets.items():
            _print_ready_sheet(workbook, name, table)


def _print_ready_sheet(workbook: Any, name: str, table: pd.DataFrame) -> None:
    sheet = workbook.add_worksheet(name)
    if table.size > MOST_SHEET_CELLS:
        sheet.write_string(0, 0, f"{len(table):,} rows are too many to print. They are in the CSV files.")
        return
    cell = workbook.add_format({"align": "center", "valign": "vcenter", "text_wrap": True, "font_size": 12})
    sheet.set_row(0, None, workbook.add_format({"align": "center", "bold": True, "bottom": 2}))
    for column, (heading, values) in enumerate(table.items()):
        texts = [heading.replace("_", " ").capitalize(), *values.astype(object).where(values.notna(), None)]
        sheet.set_column(column, column, min(max(len(str(text)) for text in texts) * 1.2 + 2, 30), cell)
        for row, value in enumerate(texts):
            write_cell(sheet, row, column, value)
    if "session" in table:
        sheet.set_h_pagebreaks((np.flatnonzero(np.diff(table["session"])) + 2).tolist())
    if table.shape[1] > 8:
        sheet.set_landscape()
    sheet.fit_to_pages(-(-table.shape[1] // 26), 0)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0)
    sheet.freeze_panes(1, 1)
    sheet.hide_gridlines(0)  # 0 hides them nowhere, so they print
    sheet.set_header("&L&A&RPage &P of &N")
