"""The long layout: one row a rating."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.files.words import listed, quoted
from panelsim.reading import headings
from panelsim.reading.columns import Columns, Roles, varies
from panelsim.reading.entries import Entries, Labels, labels_in, sorted_naturally
from panelsim.reading.marks import read_scores
from panelsim.reading.options import LONG, ReadOptions
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import CODE, words
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_PRODUCTS, check_limit


def unpack_long(table: Table, roles: Roles, options: ReadOptions) -> Entries:
    column = table.column(options.rating_column) if options.rating_column else _rating_column(table, roles)
    roles = _completed(table, roles, column)
    scores = read_scores(table.texts, table.cells[column], options.missing)
    if scores.unreadable.any():
        raise not_a_rating(table, column, int(scores.unreadable.argmax()))
    rows = np.flatnonzero(~np.isnan(scores.values))
    if len(rows) == 0:
        raise InputError(
            f"The column {quoted(table.names[column])} of {table.source} holds no ratings. "
            "Name the one that does with --rating-column NAME."
        )
    if not options.product_column:
        roles = _with_conditions(table, roles, rows)
    products = labels_in(table, roles.product, rows, "product")
    check_limit(len(products.names), MAX_PRODUCTS, f"products in {describe(table, roles.product)}")
    origins = {"assessor": roles.assessor, "product": roles.product, "rating": (column,)}
    return Entries(
        table,
        LONG,
        roles,
        labels_in(table, roles.assessor, rows, "assessor"),
        sorted_naturally(products),
        scores.values[rows],
        rows,
        np.broadcast_to(column, len(rows)),
        {role: describe(table, columns) for role, columns in origins.items()},
        unrated=_unrated(table, roles.product, np.flatnonzero(np.isnan(scores.values)), products),
    )


def _unrated(table: Table, columns: Columns, blank_rows: NDArray[np.intp], rated: Labels) -> list[str]:
    rows = blank_rows[np.all([table.cells[column][blank_rows] for column in columns], axis=0)]
    names = labels_in(table, columns, rows, "product").names.to_pylist() if len(rows) else []
    known = {name.casefold() for name in rated.names.to_pylist()}
    return [name for name in names if name.casefold() not in known]


def describe(table: Table, columns: Columns) -> str:
    return " + ".join(
        quoted(table.names[each]) if table.names[each] else "the unnamed column" for each in columns
    )


def not_a_rating(table: Table, column: int, row: int) -> InputError:
    typed = quoted(table.text(table.cells[column, row]))
    return InputError(
        f"{table.place(column, row)} holds {typed}, which is not a rating. Correct it or, if it stands for "
        f"no rating, add --missing {typed}."
    )


def _rating_column(table: Table, roles: Roles) -> int:
    """The one column of numbers that is named like a rating or, failing that, the only one left."""
    free = [column for column in range(len(table.names)) if column not in roles.taken]
    named = [column for column in free if headings.is_rating(table.names[column])]
    if len(named) == 1:
        return named[0]
    unnamed = [
        column for column in free if table.names[column] and not headings.is_extra(table.names[column])
    ]
    found = [column for column in named or unnamed if _holds_scores(table, column)]
    if len(found) == 1:
        return found[0]
    names = listed(
        sorted((table.names[column] for column in found), key=lambda name: "overall" not in name.lower())
    )
    problem = f"{names} could each be the rating" if found else "no column holds ratings"
    raise InputError(f"In {table.source}, {problem}. Choose one with --rating-column NAME.")


def _holds_scores(table: Table, column: int) -> bool:
    scores = read_scores(table.texts, table.cells[column])
    return bool(np.isfinite(scores.values).sum() > scores.unreadable.sum())


def _completed(table: Table, roles: Roles, rating: int) -> Roles:
    """An assessor or product column of an unusual name is accepted when it is the only one left."""
    free = [
        column
        for column, name in enumerate(table.names)
        if column not in (*roles.taken, rating) and name and varies(table.cells[column])
    ]
    codes = [column for column in free if "".join(words(table.names[column])) in CODE]
    plain = [column for column in free if not headings.is_extra(table.names[column])]
    if roles.product and not roles.assessor and len(codes or free) == 1:
        roles = replace(roles, assessor=tuple(codes or free))
        if len(pd.unique(table.cells[roles.assessor[0]])) == len(table.rows):  # only a row counter
            roles = replace(roles, assessor=())
    if roles.assessor and not roles.product and len(plain) == 1:
        roles = replace(roles, product=tuple(plain))
    if unknown := [role for role in ("assessor", "product") if not getattr(roles, role)]:
        raise InputError(
            f"Cannot tell which column of {table.source} is the {' or the '.join(unknown)}. Its columns are "
            f"{listed(table.names, 12)}. Add {' and '.join(f'--{role}-column NAME' for role in unknown)} or, "
            "if each row holds several ratings, --layout."
        )
    return roles


def _with_conditions(table: Table, roles: Roles, rows: NDArray[np.intp]) -> Roles:
    """A cider that the same people tasted both chilled and warm is two products."""
    for column, name in enumerate(table.names):
        if column not in roles.taken and headings.mentions(name, headings.CONDITION):
            keys = table.cells[[*roles.assessor, *roles.product, column]][:, rows]
            servings = pd.DataFrame(keys.T).drop_duplicates()
            repeats = servings.duplicated(list(servings.columns[:-1])).any()
            if repeats and servings[servings.columns[-1]].nunique() <= 6:
                roles = replace(roles, product=(*roles.product, column))
    return roles
