"""The header of a sheet: under any titles, and in one, two or three rows."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes, Grid, matches
from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.reading.headings import is_question, is_rating
from panelsim.reading.phrases import HEDONIC
from panelsim.runtime.errors import InputError

HEAD_ROWS = 100
JOINT = " - "
_EXPORT_TAG = re.compile(r"(Q|QID|V)\d[\w.#]*", re.IGNORECASE)
_SAYS_NOTHING = ("", "response", "open-ended response")  # SurveyMonkey's second row

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Header:
    rows: list[int]  # of the grid
    names: list[str]
    aliases: list[tuple[str, ...]]  # each row's own heading, where there are several rows


def find_header(grid: Grid, filled: Rows, is_heading: Callable[[str], bool]) -> Header:
    """`filled` lists the rows that hold anything."""
    head = filled[:HEAD_ROWS]
    rows = _qualtrics_rows(grid, head) or _interlocking_rows(grid, head)
    if not rows:
        rows = [0 if grid.header_first else _header_row(grid, head, is_heading)]
        while len(rows) < 3 and _continues_header(grid, rows[0], head[head > rows[-1]]):
            rows.append(rows[-1] + 1)
    if len(rows) > 1:
        top, lower = (_texts(grid, grid.cells[:, row]) for row in rows[:2])
        names = _from_upper_row(top, lower, tags_above=bool(_qualtrics_rows(grid, head)))
        following = grid.cells[:, head[head > rows[-1]][:1]]
        if np.count_nonzero(following) == 1 and following[0, 0] and _repeated(top):  # as pandas writes
            rows, names[0] = [*rows, rows[-1] + 1], _texts(grid, following[0])[0]
        return Header(rows, names, list(zip(_spread(top), lower, strict=True)))
    top = _texts(grid, _fitted_header(grid, rows[0], filled[filled > rows[0]]))
    if (repeated := _repeated(top)) and rows[0] > 0:
        upper = _spread(_texts(grid, grid.cells[:, rows[0] - 1]))
        names = [
            JOINT.join(pair) if pair[1] in repeated else pair[1] for pair in zip(upper, top, strict=True)
        ]
        if not _repeated(names):
            return Header([rows[0] - 1, *rows], names, [])
    return Header(rows, top, [])


def _texts(grid: Grid, codes: Codes) -> list[str]:
    return grid.texts.take(codes).to_pylist()


def _repeated(names: list[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if name and count > 1}


def _spread(names: list[str]) -> list[str]:
    """A heading over several columns is written in the first alone."""
    return list(accumulate(names, lambda before, name: name or before, initial=""))[1:]


def _from_upper_row(upper: list[str], lower: list[str], tags_above: bool) -> list[str]:
    spread = _spread(upper)
    groups = _repeated([name for name, own, below in zip(spread, upper, lower, strict=True) if own or below])
    only_a_caption = len(groups) == 1 and not any(is_question(name) or is_rating(name) for name in groups)
    names = []
    for own, above, below in zip(upper, spread, lower, strict=True):
        if below.casefold() in _SAYS_NOTHING:
            names.append(own)
        elif tags_above or not above or _EXPORT_TAG.fullmatch(own):
            names.append(below)
        elif above in groups:
            names.append(below if only_a_caption else above + JOINT + below)
        else:
            names.append(own)
    alike = _repeated(names)
    return [
        own + JOINT + name if name in alike and own else name for own, name in zip(upper, names, strict=True)
    ]


def _qualtrics_rows(grid: Grid, head: Rows) -> list[int]:
    """Export tags, the questions in full, and a row of JSON."""
    firsts = grid.cells[(grid.cells[:, head[:8]] != BLANK).argmax(axis=0), head[:8]]
    found = np.flatnonzero(matches(grid.texts.take(firsts), r'\{"ImportId".*'))
    return head[max(found[0] - 2, 0) : found[0] + 1].tolist() if len(found) and found[0] else []


def _interlocking_rows(grid: Grid, head: Rows) -> list[int]:
    """Two rows that each fill the other's gaps, as SurveyMonkey writes them."""
    filled = grid.cells[:, head] != BLANK
    for index in range(min(len(head) - 2, 8)):
        upper, lower, used = filled[:, index], filled[:, index + 1], filled[:, index + 2 :].any(axis=1)
        if not upper[used.argmax()] or upper.sum() < 2 or head[index + 1] > head[index] + 1:
            continue
        tagged = matches(
            grid.texts.take(grid.cells[lower, head[index + 1]]), "|".join(_SAYS_NOTHING[1:])
        ).any()
        interlock = (
            (tagged or not lower[used.argmax()]) and (lower & ~upper).any() and (upper | lower)[used].all()
        )
        worded = np.isnan(plain_numbers(grid.texts.take(grid.cells[upper, head[index]]))).mean() > 0.5
        return head[index : index + 2].tolist() if interlock and worded and (upper & lower).any() else []
    return []


def _continues_header(grid: Grid, top: int, below: Rows) -> bool:
    """Nothing in the next row comes again, and it has words over numbers or parts a repeated heading."""
    if len(below) < 3 or below[0] > top + 2:
        return False
    row, body = grid.cells[:2000, below[0]], grid.cells[:2000, below[1:]]
    recurs = np.append(row[0] in body[0], np.isin(row[1:], body[1:]))  # a product may share a person's name
    if np.count_nonzero(row) < 2 or (recurs & (row != BLANK)).any():
        return False
    texts = grid.texts.take(row)
    numbers, worded = plain_numbers(texts), ~is_missing(texts)
    if (numbers < 100).any() or matches(texts, rf"\d+\W+\pL.*like.*|.*(?:{'|'.join(HEDONIC)})\W*").sum() > 1:
        return False
    numeric = np.isfinite(plain_numbers(grid.texts.take(body.ravel()))).reshape(body.shape)
    over_numbers = numeric.sum(axis=1) > 0.5 * np.maximum(np.count_nonzero(body, axis=1), 1)
    captions = over_numbers & worded & np.isnan(numbers)
    parts_repeats = bool(_repeated(_texts(grid, grid.cells[:2000, top]))) and worded.mean() > 0.5
    return bool(parts_repeats or captions.sum() > max(over_numbers.sum() / 2, 1))


def _header_row(grid: Grid, rows: Rows, is_heading: Callable[[str], bool]) -> int:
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
    if known[best] > 1 and is_text(best):
        return int(rows[best])
    if not known[first] and np.count_nonzero(plain_numbers(texts(first)) % 0.5 > 0) > 1:  # means, kept on top
        under = (row for row in rivals[1:] if known[row] or (is_text(row) and rows[row] > rows[row - 1] + 1))
        first = next(under, first)
    return int(rows[first])


def _fitted_header(grid: Grid, top: int, body: Rows) -> Codes:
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
