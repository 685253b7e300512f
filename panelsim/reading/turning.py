"""Recipes and profiles that have a column for each product, and so must be turned."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from panelsim.files.numbers import plain_numbers
from panelsim.reading.amounts import states_unit
from panelsim.reading.names import loosely
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import PRODUCT, naming, vocabulary, words

_QUANTITY_WORDS = vocabulary("ingredient ingredients attribute attributes descriptor")


def has_products_across(table: Table, rated: Collection[object], quantities: Collection[object]) -> bool:
    """Names that are known from elsewhere decide. Then the corner cell, the units, and parts of a whole."""
    down, across = table.texts.take(table.cells[0]).to_pylist(), table.names[1:]
    lean = _count(rated, across) - _count(rated, down)
    if lean := lean or _count(quantities, down) - _count(quantities, across):
        return lean > 0
    if "".join(words(table.names[0])) in _QUANTITY_WORDS:
        return True
    if naming(table.names[0], PRODUCT) or min(len(down), len(across)) < 2 or any(map(states_unit, across)):
        return False
    if 2 * sum(states_unit(name) and not any(map(str.isdigit, name)) for name in down) > len(down):
        return True
    amounts = plain_numbers(table.texts)[table.cells[1:]]
    factorial = not np.ptp(np.sort(amounts), axis=0).any()  # whose columns have one sum too
    columns, rows = (np.allclose(amounts.sum(axis=axis), 100, atol=0.11) for axis in (1, 0))
    return columns and not rows and not factorial


def _count(known: Iterable[object], labels: Iterable[str]) -> int:
    return len({loosely(str(name)) for name in known} & set(map(loosely, labels)))


def turned(table: Table) -> Table:
    names = ("", *table.texts.take(table.cells[0]).to_pylist())
    texts = pa.concat_arrays([table.texts, pa.array(table.names[1:], pa.string())])
    header = pc.index_in(texts[len(table.texts) :], texts).to_numpy()
    cells, numbers = np.vstack([header, table.cells[1:].T]), (1, *table.rows.tolist())
    table.account.headings = dict(zip(numbers, names, strict=True))
    return replace(
        table, source=f"{table.source} (turned so that each product is a row)", names=names, cells=cells,
        rows=np.array(table.numbers[1:]), numbers=numbers, texts=texts,
    )  # fmt: skip
