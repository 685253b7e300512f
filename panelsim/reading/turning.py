"""Recipes and profiles that have a column for each product, and so must be turned."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import chdtrc

from panelsim.files.numbers import plain_numbers
from panelsim.files.words import listed
from panelsim.reading import headings
from panelsim.reading.amounts import names_a_quantity, states_unit
from panelsim.reading.names import loosely
from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import Values
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import PRODUCT, naming, words
from panelsim.runtime.errors import InputError

BY_CHANCE = 0.05
_QUANTITY = re.compile(r"(sensory)?(at+ribu[tu]|de[sk]+c?rip?t+[eo]|ingredi|zutat|merkmal)[a-z]{0,5}")


def the_right_way_round(
    table: Table, leading: int, rated: Collection[object], quantities: Collection[object]
) -> Table:
    """`leading` counts the first columns, which hold text, such as a modality and an attribute."""
    label, down = _row_labels(table, leading)
    if _has_products_across(table, label, down, leading, rated, quantities):
        return _turned(table, label, down, leading)
    return table


def _row_labels(table: Table, leading: int) -> tuple[Sequence[int], list[str]]:
    """A column that tells the rows apart. Where Sweet is both an aroma and a taste, it takes them all."""
    texts = [table.texts.take(codes).to_pylist() for codes in table.cells[:leading]]
    for column in sorted(range(leading), key=lambda each: not _names_quantities(table.names[each])):
        if len(set(texts[column]) - {""}) == len(table.rows):
            return [column], texts[column]
    groups = (pd.Series(each).replace("", None).ffill().fillna("").tolist() for each in texts[:-1])
    return range(leading), [" ".join(filter(None, parts)) for parts in zip(*groups, texts[-1], strict=True)]


def _names_quantities(heading: str) -> bool:
    return bool(_QUANTITY.fullmatch("".join(loosely(heading.partition("(")[0]))))


def _has_products_across(
    table: Table,
    label: Sequence[int],
    down: list[str],
    leading: int,
    rated: Collection[object],
    quantities: Collection[object],
) -> bool:
    """Names that are known from elsewhere decide. Then the corner cell, the units, and parts of a whole."""
    corners, across = table.names[:leading], table.names[leading:]
    lean = _count(rated, across) - _count(rated, down)
    if lean := lean or _count(quantities, down) - _count(quantities, across):
        return lean > 0
    if any(naming(name, PRODUCT) for name in corners):
        return False
    grouped = len(set(table.cells[0])) < len(down)  # or else Ingredients may list those of each bread
    if any(map(_names_quantities, corners if grouped else corners[:1])):
        return True
    if min(len(down), len(across)) < 2 or any(map(states_unit, across)):
        return False
    if 2 * sum(names_a_quantity(name) for name in down) > len(down):
        return True
    amounts = plain_numbers(table.texts)[table.cells[leading:]]
    factorial = not np.ptp(np.sort(amounts), axis=0).any()  # whose columns have one sum too
    columns, rows = (np.allclose(amounts.sum(axis=axis), 100, atol=0.11) for axis in (1, 0))
    if columns and not rows and not factorial:
        return True
    if not (rows or any(naming(name, PRODUCT) for name in across)) and _may_be_turned(amounts, down, across):
        raise InputError(
            f"Cannot tell whether the rows ({listed(down, 3)}) or the columns ({listed(across, 3)}) of "
            f"{table.source} are the products. Head column {table.numbers[label[-1]]} Product if the rows "
            "are, or Attribute or Ingredient if the columns are."
        )
    return False


def _may_be_turned(amounts: Values, down: Sequence[str], across: Sequence[str]) -> bool:
    """Each quantity has a level of its own, as flour has above salt, so every product ranks them alike."""
    if _share_sensory(down) > max(_share_sensory(across), 0.3):
        return True
    amounts = amounts[np.isfinite(amounts).mean(axis=1) > 0.5]
    amounts = amounts[:, np.isfinite(amounts).all(axis=0)]
    coded_down, coded_across = (np.isin(Series(each).forms, ("#", "p#")).all() for each in (down, across))
    if min(amounts.shape) < 2 or _share_sensory(across) > 0.3 or (coded_down and not coded_across):
        return False
    (of_rows, rows_luck), (of_columns, columns_luck) = _concordance(amounts), _concordance(amounts.T)
    if coded_across and not coded_down and columns_luck > BY_CHANCE:
        return True
    return of_rows > of_columns and rows_luck < BY_CHANCE


def _concordance(values: Values) -> tuple[float, float]:
    """How far the lines agree on the order of their cells, as Kendall's W, and Friedman's chance of that."""
    ranks, (lines, cells) = pd.DataFrame(values).rank(axis=1).to_numpy(), values.shape
    agreement = float(ranks.mean(axis=0).var() / max(ranks.var(), 1e-9))
    return agreement, float(chdtrc(cells - 1, lines * (cells - 1) * agreement))


def _share_sensory(labels: Sequence[str]) -> float:
    """Sweet and Bitter, like Sweetness, more often head attributes than products."""
    known = (*headings.ATTRIBUTE, *headings.TASTE)
    stems = [word.removesuffix("y") if len(word := "".join(words(name))) > 3 else "?" for name in labels]
    return float(np.mean([any(each.startswith(stem) for each in known) for stem in stems]))


def _count(known: Iterable[object], labels: Iterable[str]) -> int:
    return len({loosely(str(name)) for name in known} & set(map(loosely, labels)))


def _turned(table: Table, label: Sequence[int], down: list[str], leading: int) -> Table:
    if unused := [name for column, name in enumerate(table.names[:leading]) if column not in label]:
        table.account.notes.append(f"Left out {listed(unused)}: text beside the names of the rows.")
    names = ("", *down)
    texts = pa.concat_arrays([table.texts, pa.array(table.names[leading:], pa.string())])
    header = pc.index_in(texts[len(table.texts) :], texts).to_numpy()
    cells, numbers = np.vstack([header, table.cells[leading:].T]), (1, *table.rows.tolist())
    table.account.headings = dict(zip(numbers, names, strict=True))
    return replace(
        table, source=f"{table.source} (turned so that each product is a row)", names=names, cells=cells,
        rows=np.array(table.numbers[leading:]), numbers=numbers, texts=texts,
    )  # fmt: skip
