"""A user's file as bytes or as text."""

import os
from pathlib import Path

from charset_normalizer import from_bytes

from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_FILE_BYTES

# What spreadsheets and editors save. Left to choose among all code pages, the library guesses
# wrongly from the few accents in a table of numbers.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def check_file(path: str | os.PathLike[str], most_bytes: int = MAX_FILE_BYTES) -> Path:
    """The path of a file that exists and is neither empty nor too large."""
    file = Path(path).expanduser()
    if not file.exists():
        raise InputError(f"There is no file {file}. Check its name and folder.")
    if not file.is_file():
        raise InputError(
            f"{file} is {'a folder, ' if file.is_dir() else ''}not a file. Name the file to read."
        )
    size = file.stat().st_size
    if size == 0:
        raise InputError(f"{file} is empty. Save or export it again.")
    if size > most_bytes:
        raise InputError(
            f"{file} holds {size / 1e6:,.0f} MB, more than the limit of {most_bytes / 1e6:,.0f} MB. "
            "Check that it is the right file, and leave out what is not needed."
        )
    return file


def read_text(path: str | os.PathLike[str], most_bytes: int = MAX_FILE_BYTES) -> str:
    """Decode UTF-8, UTF-16 or Windows text. Line ends are left as they are."""
    content = check_file(path, most_bytes).read_bytes()
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path} is not a text file, or it is damaged. Save it again as UTF-8 text.")
    return text
