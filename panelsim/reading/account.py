"""What became of every row and column of a sheet. The readers fill it in as they go."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.files.grid import Grid
from panelsim.files.questions import headings_listed
from panelsim.files.words import listed
from panelsim.report.files_read import FileRead, announce

ROWS_TO_SHOW = 200
MOST_RUNS = 40  # of row numbers, in a sentence
MOST_HEADINGS = 200
UNUSED = "not needed"


class Account:
    """Rows and columns are numbered from 1, as in a spreadsheet. Only `cells` holds anyone's answers."""

    def __init__(self, grid: Grid) -> None:
        self.source = grid.source
        self.notes = list(grid.notes)
        self.header_rows: list[int] = []
        self.headings: dict[int, str] = {}
        self.roles: dict[int, str] = {}
        self.reasons: dict[int, str] = {}  # for leaving a column out
        self._rows: list[tuple[NDArray[np.intp], str, Sequence[str]]] = []
        self._head, self._texts = grid.cells[:, :ROWS_TO_SHOW].copy(), grid.texts

    def leave_rows(self, rows: NDArray[np.intp], reason: str, labels: Sequence[str] = ()) -> None:
        if len(rows):
            self._rows.append((rows, reason, labels))

    def cells(self) -> pd.DataFrame:
        """The top of the sheet, as text."""
        texts = np.array(self._texts.take(self._head.T.ravel()).to_pylist(), object)
        rows, columns = (np.arange(count) + 1 for count in self._head.T.shape)
        return pd.DataFrame(texts.reshape(len(rows), len(columns)), rows, columns)

    def columns(self) -> pd.DataFrame:
        """Each column's heading and role. The role is "left out", with a reason, or "" while undecided."""
        rows = [
            (number, heading, self.roles[number], "")
            if number in self.roles
            else (number, heading, "left out" * (number in self.reasons), self.reasons.get(number, ""))
            for number, heading in self.headings.items()
        ]
        return pd.DataFrame(rows, columns=["column", "heading", "role", "reason"])

    def rows_left_out(self) -> pd.DataFrame:
        pairs = [(int(row), reason) for rows, reason, _ in self._rows for row in rows]
        return pd.DataFrame(sorted(pairs), columns=["row", "reason"])

    def close(self, description: str) -> dict[str, Any]:
        """Announce the finished reading, and give it in the plain form that a table's `attrs` hold."""
        self.reasons = {n: self.reasons.get(n, UNUSED) for n in self.headings if n not in self.roles}
        left_out: list[dict[str, Any]] = []
        sentences = [description]
        for reason in dict.fromkeys(self.reasons.values()):
            names = [self.headings[n] or f"number {n}" for n, why in self.reasons.items() if why == reason]
            left_out.append({"columns": names, "reason": reason})
            shown = headings_listed(names, MOST_HEADINGS)
            sentences.append(f"Left out {_plural('column', names)} {shown}: {reason}.")
        for rows, reason, labels in self._rows:
            left_out.append({"rows": (runs := _runs(rows)), "labels": list(labels), "reason": reason})
            named = f" ({listed(labels, MOST_HEADINGS)})" if labels else ""
            sentences.append(f"Left out {_plural('row', rows)} {runs}{named}: {reason}.")
        announce(FileRead(self.source, sentences + self.notes, left_out))
        return {"source": self.source, "read_as": " ".join(sentences + self.notes), "left_out": left_out}


def _plural(noun: str, things: Sized) -> str:
    return noun + "s" * (len(things) > 1)


def _runs(rows: NDArray[np.intp]) -> str:
    """Such as "2-5, 9"."""
    breaks = np.flatnonzero(np.diff(rows) != 1)
    firsts, lasts = rows[np.append(0, breaks + 1)], rows[np.append(breaks, -1)]
    pairs = zip(firsts[:MOST_RUNS], lasts, strict=False)
    text = ", ".join(f"{first}-{last}" if last > first else f"{first}" for first, last in pairs)
    return text + f" and more, {len(rows):,} in all" * (len(firsts) > MOST_RUNS)
