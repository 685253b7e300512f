"""The structure of a long table: its assessors and its products each form groups, and the two cross."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes, distinct
from panelsim.files.numbers import plain_numbers
from panelsim.reading.tables import Table

MOST_COLUMNS = 200  # the columns of a wider table are people, and its few described columns come first

Key = NDArray[np.integer]


def key_of(first: Key, *others: Key) -> Key:
    """One number for each combination."""
    key = first.astype(np.int64)
    for other in others:
        if key.max() > np.iinfo(np.int32).max:
            key = pd.factorize(key)[0]
        key *= int(other.max()) + 1
        key += other
    return key


def sizes(codes: Codes) -> NDArray[np.intp]:
    counts = np.bincount(codes, minlength=1)[BLANK + 1 :]
    return counts[counts > 0]


def repeats(table: Table, columns: Sequence[int]) -> bool:
    """Whether these columns' values come again as a rule, and not just by a slip."""
    if len(columns) == 1:
        counts = sizes(table.cells[columns[0]])
        return bool(counts[counts > 1].sum() > counts.sum() / 2)
    return bool(pd.Index(key_of(*table.cells[list(columns)])).duplicated(keep=False).mean() > 0.5)


def is_text(table: Table, column: int) -> bool:
    return bool(np.isnan(plain_numbers(table.texts.take(table.cells[column, :200]))).mean() > 0.5)


def forms_groups(table: Table, column: int) -> bool:
    """Text that recurs, or numbers that recur more evenly than ratings do."""
    counts = sizes(table.cells[column])
    if len(counts) < 2 or counts.sum() < max(0.9 * len(table.rows), 1.8 * len(counts)):
        return False
    usual = np.median(counts)
    even = np.mean(np.abs(counts - usual) <= 0.15 * usual) >= 0.8
    return bool(even or is_text(table, column))


def crosses(table: Table, columns: Sequence[int], other: int) -> bool:
    """Whether `other` tells apart the rows that `columns` leave together."""
    key = key_of(*table.cells[[*columns, other]])
    return bool(len(pd.unique(key)) >= 0.95 * len(key))


def crossing(table: Table, columns: Sequence[int], free: Sequence[int]) -> list[int]:
    """The free columns that cross with `columns`. Of those that form the same groups, only the first."""
    found: list[int] = []
    for column in free[:MOST_COLUMNS]:
        if forms_groups(table, column) and crosses(table, columns, column):
            found += [column] * (not any(same_groups(table, column, each) for each in found))
    return found


def crossed_pair(table: Table, free: Sequence[int]) -> tuple[int, int] | None:
    """Two columns that together tell all the rows apart, the one with more groups first."""
    grouping = [column for column in free[:30] if forms_groups(table, column)]
    counts = {column: len(sizes(table.cells[column])) for column in grouping}
    grouping.sort(key=lambda column: (-counts[column], column))
    for many in grouping:
        for few in sorted(grouping, key=lambda column: not is_text(table, column)):
            labels = counts[many] > 11 or is_text(table, many) or is_text(table, few)  # and not ratings
            possible = counts[few] <= counts[many] and 0.95 * len(table.rows) <= counts[few] * counts[many]
            if many != few and labels and possible and len(table.rows) >= 8 and crosses(table, [many], few):
                return many, few
    return None


def same_groups(table: Table, first: int, second: int) -> bool:
    return decides(table, first, second) and decides(table, second, first)


def decides(table: Table, first: int, second: int) -> bool:
    """Whether each value of the first column goes with only one of the second."""
    places, codes = distinct(table.cells[first])
    partner = np.zeros(len(codes), np.int32)
    partner[places] = table.cells[second]
    return bool((partner[places] == table.cells[second]).all())


def counts_servings(table: Table, column: int) -> bool:
    """1, 2, 3 and so on, as positions are."""
    numbers = np.sort(plain_numbers(table.texts.take(distinct(table.cells[column])[1])))
    return bool(np.array_equal(numbers, np.arange(len(numbers)) + 1))
