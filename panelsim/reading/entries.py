"""What every layout is unpacked into: one entry a rating, with the place that it came from."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes, distinct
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

    def take(self, entries: NDArray[np.integer]) -> "Labels":
        """The labels of those entries, without the names that they do not use."""
        places, used = distinct(self.codes[entries])
        return Labels(places, self.names.take(used))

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
    left_out: list[str] = field(default_factory=list)  # names of what stood among the ratings but is not
    unrated: list[str] = field(default_factory=list)  # products that are named but have no rating

    def cells(self, column: int) -> Codes:
        return self.table.cells[column][self.row]

    def place(self, entry: int) -> str:
        return self.table.place(int(self.column[entry]), int(self.row[entry]))

    def two_rows(self, first: int, second: int) -> str:
        numbers = self.table.rows[self.row[[first, second]]]
        return f"Rows {numbers[0]} and {numbers[1]} of {self.table.source}"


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
        parts.append(_in_order(codes, table.texts))
    joined = parts[0]
    for part in parts[1:]:
        codes, pairs = pd.factorize(joined.codes.astype(np.int64) * len(part.names) + part.codes)
        first, second = np.divmod(pairs, len(part.names))
        names = pc.binary_join_element_wise(joined.names.take(first), part.names.take(second), JOINT)
        names = names.dictionary_encode()
        joined = Labels(names.indices.to_numpy()[codes], names.dictionary)
    return joined


def _in_order(codes: Codes, texts: pa.Array) -> Labels:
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


def respelled(labels: Labels, partners: Labels) -> tuple[Labels, list[str]]:
    """Join names that differ only in case or spacing under the commonest, with a note for each.

    Two names that meet the same partner, such as two products that one assessor rated, stay apart.
    """
    keys = pc.utf8_lower(labels.names)
    if not pc.all(pc.ascii_is_alnum(keys)).as_py():
        keys = pc.replace_substring_regex(pc.utf8_normalize(keys, "NFKD"), r"\s+", " ")
    elif labels.names.equals(keys) or labels.names.equals(pc.ascii_upper(keys)):
        return labels, []
    groups = keys.dictionary_encode()
    if len(groups.dictionary) == len(keys):
        return labels, []
    group = groups.indices.to_numpy()
    met = pd.DataFrame({"name": labels.codes, "partner": partners.codes}).drop_duplicates()
    met["name"] = group[met["name"]]
    apart = np.isin(group, met["name"][met.duplicated()])
    by_use = np.argsort(-np.bincount(labels.codes), kind="stable")
    commonest = by_use[np.unique(group[by_use], return_index=True)[1]]
    target = np.where(apart, np.arange(len(group)), commonest[group]).astype(np.int32)
    changed = np.flatnonzero(target != np.arange(len(group)))[:5]
    notes = [
        f"{quoted(labels.names[old])} was read as {quoted(labels.names[target[old]])}." for old in changed
    ]
    return Labels(target, labels.names).take(labels.codes), notes
