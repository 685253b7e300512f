"""The long layout: one row a rating."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.files.questions import Choice, Question, headings_listed, pasteable
from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.columns import Columns, Roles
from panelsim.reading.entries import Entries, Labels, describe, labels_in, row_numbers, sorted_naturally
from panelsim.reading.long_roles import find_long_roles
from panelsim.reading.marks import read_marks
from panelsim.reading.options import LONG, ReadOptions
from panelsim.reading.strangers import plain_doubts, refuse
from panelsim.reading.summaries.find import summaries
from panelsim.reading.tables import Table, without_closing_rows
from panelsim.runtime.limits import MAX_PRODUCTS, check_limit

MOST_CELLS_TO_SEARCH = 200_000  # for summaries, which people add only to sheets that they can scroll through


def unpack_long(table: Table, roles: Roles, options: ReadOptions) -> Entries:
    table = without_closing_rows(table, totals=True)
    roles, column = find_long_roles(table, roles, options)
    table.use([column], "rating")
    values, scale = read_marks(
        table.texts, table.cells[column], options, lambda row: table.place(column, row)
    )
    subtotals = _subtotals(table, roles, values)
    table, values = table.without_rows(subtotals, "worked out from the rows above"), values[~subtotals]
    rows, blank = np.flatnonzero(~np.isnan(values)), np.flatnonzero(np.isnan(values))
    if len(rows) == 0:
        raise Question(
            f"The column {quoted(table.names[column])} of {table.source} holds no ratings.",
            [Choice("another column does", fill_in="rating_column", among=table.names)],
        )
    if not options.product_column:
        roles = with_conditions(table, roles, rows)
    products = labels_in(table, roles.product, rows, "product")
    check_limit(len(products.names), MAX_PRODUCTS, f"products in {describe(table, roles.product)}")
    table.account.leave_rows(table.rows[blank], "no rating")
    if unrated := _unrated(table, roles.product, blank, products):
        table.account.notes.append(f"Nobody rated {headings_listed(unrated, MAX_PRODUCTS)}.")
    origins = {"assessor": roles.assessor, "product": roles.product, "rating": (column,)}
    entries = Entries(
        table, LONG, roles,
        labels_in(table, roles.assessor, rows, "assessor") if roles.assessor else row_numbers(table, rows),
        sorted_naturally(products), values[rows], rows, np.broadcast_to(column, len(rows)),
        {role: describe(table, columns) for role, columns in origins.items()}, scale,
    )  # fmt: skip
    return _without_summaries(entries, options)


def _subtotals(table: Table, roles: Roles, values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Rows that lack an assessor or a product, if each holds the mean or sum of those since the last."""
    keys = [table.cells[column] for column in (*roles.assessor, *roles.product)]
    closing = ~np.all(keys, axis=0) & ~np.isnan(values)
    if closing.sum() > 1:
        groups = pd.Series(values[~closing]).groupby(np.cumsum(closing)[~closing]).agg(["mean", "sum"])
        worked_out = groups.reindex(range(closing.sum())).to_numpy()
        if (np.abs(worked_out - values[closing, None]) < 0.051).all(axis=0).any():
            return closing
    return closing & False


def _unrated(table: Table, columns: Columns, blank_rows: NDArray[np.intp], rated: Labels) -> list[str]:
    rows = blank_rows[np.all([table.cells[column][blank_rows] for column in columns], axis=0)]
    names = labels_in(table, columns, rows, "product").names.to_pylist() if len(rows) else []
    known = {name.casefold() for name in rated.names.to_pylist()}
    return [name for name in names if name.casefold() not in known]


def _without_summaries(entries: Entries, options: ReadOptions) -> Entries:
    """Each assessor's mean may stand as one more product, and each product's as one more assessor."""
    product, assessor = entries.product, entries.assessor
    if len(product.names) * len(assessor.names) > MOST_CELLS_TO_SEARCH:
        return entries
    names = product.names.to_pylist(), assessor.names.to_pylist()
    values = np.full((len(names[0]), len(names[1])), np.nan)
    values[product.codes, assessor.codes] = entries.rating
    found = summaries(values, *names)
    vouched_for = set(map(pasteable, options.is_product))
    found[0] = {line: why for line, why in found[0].items() if pasteable(names[0][line]) not in vouched_for}
    if len(entries.roles.assessor) == 1:
        kept = np.delete(np.delete(values, list(found[0]), axis=0), list(found[1]), axis=1)
        _refuse_strangers(entries, kept.T, np.delete(np.array(names[1], object), list(found[1])).tolist())
    unwanted = np.isin(product.codes, list(found[0])) | np.isin(assessor.codes, list(found[1]))
    labels = [known[line] for known, lines in zip(names, found, strict=True) for line in lines]
    return entries.without(unwanted, "worked out from other rows", labels)


def _refuse_strangers(entries: Entries, values: NDArray[np.float64], names: list[str]) -> None:
    table, column = entries.table, entries.roles.assessor[0]

    def leave_out(labels: list[str]) -> dict[str, list[str]]:
        if not table.names[column]:
            return {"ignore_row": labels}
        return {"where": [f"{table.names[column]}!={label}" for label in labels]}

    if min(values.shape) > 1:
        refuse(plain_doubts(values, names), names, table.source, leave_out)


def with_conditions(table: Table, roles: Roles, rows: NDArray[np.intp]) -> Roles:
    """A cider that the same people tasted both chilled and warm is two products."""
    for column, name in enumerate(table.names):
        if roles.assessor and column not in roles.taken and headings.mentions(name, headings.CONDITION):
            keys = table.cells[[*roles.assessor, *roles.product, column]][:, rows]
            servings = pd.DataFrame(keys.T).drop_duplicates()
            repeats = servings.duplicated(list(servings.columns[:-1])).any()
            if repeats and servings[servings.columns[-1]].nunique() <= 6:
                roles = replace(roles, product=(*roles.product, column))
    return roles
