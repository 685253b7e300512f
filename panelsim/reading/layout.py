"""Telling a long table from the two wide ones."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from panelsim.files.grid import BLANK
from panelsim.files.words import listed
from panelsim.reading import headings
from panelsim.reading.columns import Roles
from panelsim.reading.marks import read_scores
from panelsim.reading.options import ASSESSORS_IN_ROWS, LONG, PRODUCTS_IN_ROWS, ReadOptions
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import CODE, NAME, PRODUCT, words
from panelsim.runtime.errors import InputError

SAMPLE = 300
_NUMBERED = re.compile(r"(\D*?)[\s_.\-]*(\d+)")


def find_layout(table: Table, roles: Roles, options: ReadOptions) -> tuple[str, Roles]:
    """The layout, and the roles completed with the column that labels the rows of a wide table."""
    if len(table.names) < 2:
        raise InputError(
            f"There is only one column in {table.source}. Ratings need several, separated by commas, "
            "semicolons or tabs."
        )
    if options.layout == LONG or (options.layout is None and _is_long(table, roles, options)):
        return LONG, roles
    listed_products = len(options.product_column) > 1 and not _repeats(table, roles.product[0])
    if options.layout:
        layout = options.layout
    elif roles.assessor or listed_products:
        layout = ASSESSORS_IN_ROWS
    elif roles.product:
        layout = PRODUCTS_IN_ROWS
    else:
        layout = _orientation(table, _label_column(table, roles))
    if layout == ASSESSORS_IN_ROWS:
        products = roles.product if options.product_column else ()
        return layout, replace(
            roles, assessor=roles.assessor or _label_column(table, roles), product=products
        )
    assessors = roles.assessor if options.assessor_column else ()
    return layout, replace(roles, assessor=assessors, product=roles.product or _label_column(table, roles))


def _is_long(table: Table, roles: Roles, options: ReadOptions) -> bool:
    if options.rating_column:
        return True
    if roles.assessor and roles.product:
        # A wide table may name its one kind of product, or list the columns that are products.
        single = (
            len(roles.product) == 1
            and (table.cells[roles.product[0]] == table.cells[roles.product[0], 0]).all()
        )
        may_be_wide = single or len(options.product_column) > 1
        one_rating = sum(map(headings.is_rating, table.names)) == 1
        return bool(one_rating or not may_be_wide or _repeats(table, roles.assessor[0]))
    rated = [
        name for name in table.names[:SAMPLE] if headings.is_rating(name) and not headings.is_extra(name)
    ]
    keys = (*roles.assessor, *roles.product) or _label_column(table, roles)
    if not keys or not _repeats(table, keys[0]):
        return len(rated) == 1 and len(table.names) < 4
    if roles.session or roles.replicate:
        return len(rated) == 1
    return bool(rated) or len(pd.unique(table.cells[keys[0]])) < 0.6 * len(table.rows)


def _repeats(table: Table, column: int) -> bool:
    codes = table.cells[column]
    return bool(np.bincount(codes[codes != BLANK], minlength=1).max() > 1)


def _label_column(table: Table, roles: Roles) -> tuple[int, ...]:
    """The column that names the rows of a wide table, if there is one: codes rather than names."""
    for column, name in enumerate(table.names[:SAMPLE]):
        if "".join(words(name)) in (*CODE, "responseid") and len(name) > 1 and not _repeats(table, column):
            return (column,)
    first = table.names[0]
    if 0 in roles.taken or (headings.is_extra(first) and not headings.mentions(first, NAME)):
        return ()
    scores = read_scores(table.texts, table.cells[:SAMPLE, :SAMPLE])
    if not first or first == "#" or scores.unreadable[0].mean() > 0.5:
        return (0,)
    values, others = scores.values[0], scores.values[1:]
    counts_up = len(values) > 2 and bool((np.diff(values) > 0).all()) and not (values % 1).any()
    beyond = np.mean(values > np.nanmax(others, initial=0)) > 0.5
    return (0,) if counts_up or beyond else ()


def _orientation(table: Table, label: tuple[int, ...]) -> str:
    """Words in the labels decide; then the shape, since a panel has more people than products."""
    across = [name for column, name in enumerate(table.names) if column not in label and name]
    across = [name for name in across[:SAMPLE] if not headings.is_extra(name)] + across[SAMPLE:]
    down = table.texts.take(table.cells[label[0], :SAMPLE]).to_pylist() if label else []
    rows, columns = len(table.rows), max(len(across), 1)
    stems = _stem(down), _stem(across[:SAMPLE])
    corner = words(table.names[label[0]]) if label else ()
    lean = 1 if rows > columns else -1
    ratio, longer = max(rows / columns, columns / rows), max(rows, columns)
    numbered = (stems[0] is not None or not label) - (stems[1] is not None)
    clues = (
        _is_of_people(stems[0], headings.ASSESSOR, PRODUCT)
        - _is_of_people(stems[1], headings.ASSESSOR, PRODUCT),
        _is_of_people(corner[0], headings.ASSESSOR, PRODUCT) if corner else 0,
        lean * (ratio >= 3 or (ratio >= 2 and longer >= 30)),
        _is_of_people(stems[0], ("a", "c", "j"), ()) - _is_of_people(stems[1], ("a", "c", "j"), ()),
        lean * (numbered == lean and ratio > 1),
        lean == 1 and "id" in corner,
    )
    verdict = next((clue for clue in clues if clue), 0)
    if not verdict:
        raise InputError(
            f"Cannot tell whether the {rows:,} rows{f' ({listed(down, 2)})' if down else ''} or the "
            f"{columns:,} columns ({listed(across, 2)}) of {table.source} are the assessors. Add --layout "
            f"{ASSESSORS_IN_ROWS} or --layout {PRODUCTS_IN_ROWS}, or head the first column 'assessor' or "
            "'product'."
        )
    return ASSESSORS_IN_ROWS if verdict > 0 else PRODUCTS_IN_ROWS


def _stem(labels: list[str]) -> str | None:
    """What nearly all the labels have before a number: "judge" for Judge 1, Judge 2; "" for 1, 2."""
    stems = [found[1].casefold() for label in labels if (found := _NUMBERED.fullmatch(label))]
    commonest = max(set(stems), key=stems.count, default="")
    return commonest if stems.count(commonest) > 0.75 * len(labels) else None


def _is_of_people(word: str | None, people: tuple[str, ...], products: tuple[str, ...]) -> int:
    return (word in people) - (word in products)
