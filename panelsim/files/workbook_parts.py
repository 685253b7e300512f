"""What only a workbook's own XML tells: how far its sheets reach, and what is hidden on them."""

import html
import re
import zipfile
from pathlib import Path

from panelsim.runtime.limits import MAX_FILE_BYTES, MAX_WORKBOOK_CELLS, check_limit

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')
_HIDDEN = {
    "rows": rb'<(?:row|table:table-row) [^>]*(?:hidden="(?:1|true)"|visibility="(?:collapse|filter)")',
    "columns": rb'<(?:col|table:table-column) [^>]*(?:hidden="(?:1|true)"|visibility="collapse")',
}


def check_size(path: Path) -> None:
    """A small file can unpack to a vast one, and one stray value can make a sheet vast."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_limit(sum(part.file_size for part in archive.infolist()), MAX_FILE_BYTES, "unpacked bytes")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as part:
                    stated = _LAST_CELL.findall(part.read(4096))
                if _reach(stated)[0] > MAX_WORKBOOK_CELLS:  # a cell that is only formatted counts there
                    cells, corner = _reach(_FILLED_CELL.findall(archive.read(name)))
                    check_limit(cells, MAX_WORKBOOK_CELLS, f"cells in a sheet (this one reaches {corner})")


def _reach(cells: list[tuple[bytes, bytes]]) -> tuple[int, str]:
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"A")
    rows = max((int(row) for _, row in cells), default=1)
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
    return columns * rows, f"{letters.decode()}{rows}"


def hidden(path: Path, sheet: str) -> list[str]:
    """Which of "rows" and "columns" the sheet hides. The binary formats do not say."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        content = _sheet_xml(archive, sheet)
    if b"hidden=" not in content and b"visibility=" not in content:
        return []
    return [what for what, pattern in _HIDDEN.items() if re.search(pattern, content)]


def _sheet_xml(archive: zipfile.ZipFile, sheet: str) -> bytes:
    parts = archive.namelist()
    if "content.xml" in parts:
        tables = archive.read("content.xml").split(b"<table:table ")[1:]
        return next((each for each in tables if _attribute(each, "table:name") == sheet), b"")
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if book not in parts or links not in parts:
        return b""
    tags = re.findall(rb"<(?:\w+:)?sheet [^>]*", archive.read(book))
    ids = [_attribute(tag, r"\w+:id") for tag in tags if _attribute(tag, "name") == sheet]
    tags = re.findall(rb"<Relationship [^>]*", archive.read(links))
    targets = tuple(_attribute(tag, "Target").lstrip("/") for tag in tags if _attribute(tag, "Id") in ids)
    return next((archive.read(part) for part in parts if part.endswith(targets)), b"")


def _attribute(tag: bytes, name: str) -> str:
    found = re.search(rf'\b{name}="([^"]*)"'.encode(), tag)
    return html.unescape(found[1].decode(errors="replace")) if found else ""
