"""Sensory attributes of the products: their means, or a trained panel's raw sheet."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from panelsim.files.sources import Source, read_grid
from panelsim.files.text import encoding_named
from panelsim.files.words import listed, quoted
from panelsim.reading import crossing, headings
from panelsim.reading.columns import Roles, find_roles
from panelsim.reading.entries import Labels, labels_in, sorted_naturally
from panelsim.reading.long import with_conditions
from panelsim.reading.marks import FAULT, NUMBER, TEXT, read_scores
from panelsim.reading.names import alike, differ_in_marks_alone, respelled
from panelsim.reading.options import ReadOptions
from panelsim.reading.products import accounted, products_in
from panelsim.reading.quantities import why_no_quantity
from panelsim.reading.tables import Table, table_in, without_closing_rows
from panelsim.reading.vocabulary import words
from panelsim.runtime.errors import InputError


def read_profile(
    source: Source,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    rated: Collection[object] = (),
    quantities: Collection[object] = (),
) -> pd.DataFrame:
    """A `product` column, then a column of floats for each attribute. A raw sheet is averaged by product.

    The names of the `rated` products, or of the `quantities`, show which way round the table lies.
    """
    grid = read_grid(source, sheet, encoding and encoding_named(encoding))
    table = without_closing_rows(table_in(grid, headings.is_heading), totals=True)
    roles, rows = find_roles(table, ReadOptions()), np.arange(len(table.rows))
    if roles.assessor and not roles.product:
        roles = replace(roles, product=_product_column(table, roles))
    if not roles.product or not crossing.repeats(table, roles.product):
        return products_in(table, "profile", rated, quantities)
    roles = with_conditions(table, roles, rows)
    products = labels_in(table, roles.product, rows, "product")
    products, notes = respelled(sorted_naturally(products), Labels(rows.astype(np.int32), products.names))
    table.account.notes += notes
    names = products.names.to_pylist()
    for first, second in alike(names):
        if differ_in_marks_alone(names[first], names[second]):
            raise InputError(
                f"{table.source} has both {listed([names[first], names[second]])}. Type each product one way."
            )
    counts = np.bincount(products.codes)
    if rare := products.names.filter(4 * counts <= np.median(counts)).to_pylist():
        table.account.notes.append(f"Few rows describe {listed(rare)}. Check that no name is mistyped.")
    table.use(roles.product, "product")
    attributes = {}
    for column, name in enumerate(table.names):
        if reason := _why_no_attribute(table, column, roles):
            table.leave_out([column], reason)
        else:
            attributes[name] = _means(table, table.column(name), products)
    if not attributes:
        raise InputError(f"There are no columns of numbers in {table.source} to be sensory attributes.")
    profile = pd.DataFrame({"product": products.names.to_pylist(), **attributes})
    return accounted(profile, table, "mean profiles, over its rows,")


def _product_column(table: Table, roles: Roles) -> tuple[int, ...]:
    """Text that crosses with the panellists or, where nothing known marks replicates, varies within them."""
    free = [each for each in range(len(table.names)) if each not in roles.taken]
    free = [each for each in free if crossing.is_text(table, each) and crossing.forms_groups(table, each)]
    found = crossing.crossing(table, [*roles.assessor, *roles.session, *roles.replicate], free)
    varying = [each for each in free if not crossing.decides(table, roles.assessor[0], each)]
    return tuple(found[:1] or varying * (len(varying) == 1))


def _why_no_attribute(table: Table, column: int, roles: Roles) -> str:
    name, kinds = table.names[column], read_scores(table.texts, table.cells[column]).kinds
    if (
        column in roles.taken
        or not name
        or headings.is_extra(name)
        or _is_part_of_the_plan(table, column, roles)
    ):
        return "says who tasted, or when"
    if (kinds == NUMBER).sum() <= (kinds == TEXT).sum():
        return "text, or empty"
    return "an ideal level" if {"id", "ideal"} & set(words(name)) else why_no_quantity(name)


def _is_part_of_the_plan(table: Table, column: int, roles: Roles) -> bool:
    """Panellists and sessions meet every product equally often, and a row's number never recurs."""
    if crossing.counts_servings(table, column) and not crossing.repeats(table, [column]):
        return len(table.rows) > 15
    counts = np.unique(crossing.key_of(*table.cells[[*roles.product, column]]), return_counts=True)[1]
    levels = len(crossing.sizes(table.cells[column]))
    products = len(np.unique(crossing.key_of(*table.cells[list(roles.product)])))
    return levels > 1 and products > 2 and len(counts) == levels * products and np.ptp(counts) == 0


def _means(table: Table, column: int, products: Labels) -> pd.Series:
    scores = read_scores(table.texts, table.cells[column])
    if (faulty := np.isin(scores.kinds, (TEXT, FAULT))).any():
        typed = table.text(table.cells[column, faulty.argmax()])
        raise InputError(
            f"{table.place(column, int(faulty.argmax()))} holds {quoted(typed)}, which is no number."
        )
    means = pd.Series(scores.values).groupby(products.codes).mean()
    if means.isna().any():
        raise InputError(
            f"{table.source} has no {quoted(table.names[column])} for "
            f"{quoted(products.names[int(means.isna().argmax())])}. Fill it in, or remove the column."
        )
    table.use([column], "attribute")
    return means
