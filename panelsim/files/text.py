"""A user's file as bytes or as text."""

import codecs
import os
from contextvars import ContextVar
from pathlib import Path

from charset_normalizer import from_bytes
from charset_normalizer.utils import iana_name

from panelsim.files.words import quoted
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_FILE_BYTES

# What spreadsheets and editors save. Left to choose among all code pages, the library guesses
# wrongly from the few accents in a table of numbers.
UNICODE = ("utf_8", "utf_16", "utf_32")
WINDOWS = "cp1252"
_USUAL = (
    "Usual ones are utf-8, cp1250 (Central Europe), cp1251 (Cyrillic), cp1254 (Turkish), cp932 (Japanese), "
    "cp949 (Korean) and gbk (Chinese)."
)
code_page = ContextVar("code_page", default=WINDOWS)  # a command's --encoding holds for all its files


def check_file(path: str | os.PathLike[str], most_bytes: int = MAX_FILE_BYTES) -> Path:
    """The path of a file that exists and is neither empty nor too large."""
    file = Path(path).expanduser()
    if not file.exists():
        raise InputError(f"There is no file {file}. Check its name and folder.")
    if not file.is_file():
        raise InputError(
            f"{file} is {'a folder, ' if file.is_dir() else ''}not a file. Name the file to read."
        )
    check_size(file, file.stat().st_size, most_bytes)
    return file


def check_size(file: str | Path, size: int, most_bytes: int = MAX_FILE_BYTES) -> None:
    if size == 0:
        raise InputError(f"{file} is empty. Save or export it again.")
    if size > most_bytes:
        raise InputError(
            f"{file} holds {size / 1e6:,.0f} MB, more than the limit of {most_bytes / 1e6:,.0f} MB. "
            "Check that it is the right file, and leave out what is not needed."
        )


def read_text(path: str | os.PathLike[str], most_bytes: int = MAX_FILE_BYTES) -> str:
    return decode(path, most_bytes=most_bytes)[0]


def decode(
    path: str | os.PathLike[str], encoding: str | None = None, most_bytes: int = MAX_FILE_BYTES
) -> tuple[str, str]:
    """The text, with its line ends as they are, and the name of its encoding."""
    content = check_file(path, most_bytes).read_bytes()
    among = [encoding] if encoding else [*UNICODE, code_page.get()]
    match = from_bytes(content, cp_isolation=among, threshold=10, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path} is not {encoding or 'UTF-8 or Windows'} text, or it is damaged. Save it again as UTF-8 "
            f"text, or name its code page with --encoding. {_USUAL}"
        )
    return text, match.encoding


def encoding_named(name: str) -> str:
    try:
        return iana_name(codecs.lookup(name).name)
    except LookupError, ValueError:
        raise InputError(f"There is no encoding {quoted(name)}. {_USUAL}") from None
