"""What every layout is unpacked into: one entry a rating, with the place that it came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes, distinct, matches
from panelsim.files.words import quoted
from panelsim.reading.columns import Columns, Roles
from panelsim.reading.tables import Table
from panelsim.runtime.errors import InputError

JOINT = " / "


@dataclass(frozen=True)
class Labels:
    codes: Codes
    names: pa.Array

    def name(self, entry: int) -> str:
        return self.names[int(self.codes[entry])].as_py()

    def take(self, entries: NDArray[np.integer]) -> Labels:
        """The labels of those entries, without the names that they do not use."""
        places, used = distinct(self.codes[entries])
        return Labels(places, self.names.take(used))

    def renamed(self, names: pa.Array) -> Labels:
        """Names that become the same are joined."""
        found = names.dictionary_encode()
        return Labels(found.indices.to_numpy()[self.codes], found.dictionary)

    def categorical(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, pd.Index(self.names.to_pandas()), validate=False)


@dataclass(frozen=True)
class Entries:
    table: Table
    layout: str
    roles: Roles
    assessor: Labels
    product: Labels
    rating: NDArray[np.float64]
    row: NDArray[np.intp]  # of the table
    column: NDArray[np.intp]
    origins: dict[str, str]  # where each part of the ratings table was found, in words
    scale: tuple[float, float] | None = None  # where the ratings' words tell it
    session: NDArray[np.integer] | None = None  # where something other than a column tells them
    position: NDArray[np.integer] | None = None

    def only(self, kept: NDArray[np.bool_]) -> Entries:
        index = np.flatnonzero(kept)
        arrays = {name: getattr(self, name) for name in ("rating", "row", "column", "session", "position")}
        taken: dict[str, Any] = {name: each[index] for name, each in arrays.items() if each is not None}
        return replace(self, assessor=self.assessor.take(index), product=self.product.take(index), **taken)

    def without(self, unwanted: NDArray[np.bool_], reason: str, labels: Sequence[str] = ()) -> Entries:
        """Account for whole rows and columns that go, and give a note for scattered cells."""
        if not unwanted.any():
            return self
        if unwanted.all():
            raise InputError(f"Every rating in {self.table.source} would be left out: {reason}.")
        rows = np.setdiff1d(self.row[unwanted], self.row[~unwanted])
        self.table.account.leave_rows(self.table.rows[rows], reason, labels)
        if scattered := np.count_nonzero(~np.isin(self.row[unwanted], rows)):
            self.table.account.notes.append(f"Left out {scattered:,} ratings: {reason}.")
        return self.only(~unwanted)

    def cells(self, column: int) -> Codes:
        return self.table.cells[column][self.row]

    def place(self, entry: int) -> str:
        return self.table.place(int(self.column[entry]), int(self.row[entry]))

    def two_rows(self, first: int, second: int) -> str:
        numbers = self.table.rows[self.row[[first, second]]]
        return f"Rows {numbers[0]} and {numbers[1]} of {self.table.source}"


def describe(table: Table, columns: Columns) -> str:
    names = (quoted(table.names[each]) if table.names[each] else "the unnamed column" for each in columns)
    return " + ".join(names) or "the order of the rows"


def row_numbers(table: Table, rows: NDArray[np.intp]) -> Labels:
    """For rows that nothing names."""
    numbers = pa.array(np.arange(len(table.rows)) + 1).cast(pa.string())
    return Labels(np.arange(len(table.rows), dtype=np.int32), numbers).take(rows)


def labels_in(table: Table, columns: Columns, rows: NDArray[np.intp], role: str) -> Labels:
    """The labels of `rows`, in the order of their first appearance. Several columns are joined."""
    parts = []
    for column in columns:
        codes = table.cells[column][rows]
        if codes.min() == BLANK:
            raise InputError(
                f"{table.place(column, int(rows[codes.argmin()]))} is empty, so a rating has no {role}. "
                "Fill it in on every row, or remove that row."
            )
        parts.append(labels_of(codes, table.texts))
        if role == "assessor" and matches(parts[-1].names, r"\d+\.0").all():  # as pandas writes 101
            parts[-1] = parts[-1].renamed(pc.utf8_slice_codeunits(parts[-1].names, 0, -2))
    joined = parts[0]
    for part in parts[1:]:
        codes, pairs = pd.factorize(joined.codes.astype(np.int64) * len(part.names) + part.codes)
        first, second = np.divmod(pairs, len(part.names))
        names = pc.binary_join_element_wise(joined.names.take(first), part.names.take(second), JOINT)
        names = names.dictionary_encode()
        joined = Labels(names.indices.to_numpy()[codes], names.dictionary)
    return joined


def labels_of(codes: Codes, texts: pa.Array) -> Labels:
    found = pa.array(codes).dictionary_encode()
    return Labels(found.indices.to_numpy(), texts.take(found.dictionary))


def sorted_naturally(labels: Labels) -> Labels:
    """P2 before P10, whatever the order of the rows."""
    keys = [
        [
            int(part) if place % 2 else part.casefold()
            for place, part in enumerate(re.split(r"(\d{1,18})", name))
        ]
        for name in labels.names.to_pylist()
    ]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    return Labels(np.argsort(order).astype(np.int32)[labels.codes], labels.names.take(order))
