"""Recipes and sensory profiles: one row a product, one column a quantity."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, matches
from panelsim.files.numbers import NUMBER, captured, is_missing, plain_numbers
from panelsim.files.sources import FRAME, Source, read_grid
from panelsim.files.text import encoding_named
from panelsim.files.words import listed, quoted
from panelsim.reading.amounts import RETYPE, UNIT, ambiguous, ungrouped
from panelsim.reading.names import loosely
from panelsim.reading.quantities import (
    closing_summaries,
    counts_rows,
    only_quantities,
    why_no_quantity,
    without_run_numbers,
    without_statistics,
)
from panelsim.reading.significance import only_products, without_costs
from panelsim.reading.tables import Table, table_in, without_closing_rows
from panelsim.reading.turning import the_right_way_round
from panelsim.reading.vocabulary import CODE, NAME, PRODUCT, REMARK, naming, words
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_PRODUCTS

_LABEL_WORDS = (*NAME, *CODE, "run", "blend", "formula", "mixture", "treatment")
_LEVELS = r"(very |extra )?(low|high|mid|med|medium|less|more|half|full|weak|strong|reduced)|yes|no"


def read_product_table(
    source: Source,
    what: str = "recipe",
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    rated: Collection[object] = (),
    quantities: Collection[object] = (),
) -> pd.DataFrame:
    """A `product` column of names as typed, then one column of floats for each quantity.

    Rows that nothing names are called "row 1", "row 2" and so on, which matches no rated product.
    `attrs["left_out"]` lists the rows and columns that were not used. The names of the `rated` products,
    or of the `quantities`, show which way round the table lies.
    """
    grid = read_grid(source, sheet, encoding and encoding_named(encoding))
    return products_in(
        without_closing_rows(table_in(grid, _is_heading), totals=True), what, rated, quantities
    )


def _is_heading(name: str) -> bool:
    return naming(name, PRODUCT) is not None


def products_in(
    table: Table, what: str, rated: Collection[object], known: Collection[object]
) -> pd.DataFrame:
    if leading := next((each for each in range(len(table.names)) if not _is_text(table, each)), 0):
        table = without_closing_rows(the_right_way_round(table, leading, rated, known), totals=True)
    labels = _label_columns(table, rated)
    if labels:
        table = only_products(table, labels, rated) if what == "profile" else table
        table = without_costs(table, labels, rated)
    products = (
        _products(table, labels[0], what) if labels else [f"row {n + 1}" for n in range(len(table.rows))]
    )
    table.use(labels[:1], "product")
    table.leave_out(labels[1:], "another label for the products")
    found: dict[int, NDArray[np.float64]] = {}
    for column, name in enumerate(table.names):
        if column in labels:
            continue
        if reason := why_no_quantity(name) or _why_aside(table, column):
            table.leave_out([column], reason)
        elif not name or name in map(table.names.__getitem__, found):
            problem = f"two columns named {quoted(name)}" if name else "a column of values with no heading"
            raise InputError(f"{table.source} has {problem}. Give each column its own name.")
        else:
            found[column] = _quantities(table, column, what)
    found = without_statistics(table, found) if what == "profile" else found
    found = only_quantities(table, without_run_numbers(table, found, min(labels, default=0)))
    quantities = {table.names[column]: values for column, values in found.items()}
    if not quantities:
        raise InputError(
            f"There are no columns of numbers in {table.source}. A {what} table has a row for each product: "
            "its name, then a number in each column."
        )
    numbered = np.isfinite(plain_numbers(pa.array(list(quantities)))).all()
    if numbered and table.names[0] and not naming(table.names[0], PRODUCT) and table.source != FRAME:
        raise InputError(
            f"The first row of {table.source} holds numbers. Add a header that names the columns."
        )
    end = len(products) - closing_summaries(np.column_stack(list(quantities.values())))
    table.account.leave_rows(table.rows[end:], "worked out from the rows above", products[end:])
    return accounted(pd.DataFrame({"product": products, **quantities})[:end], table, f"{what}s")


def accounted(products: pd.DataFrame, table: Table, what: str) -> pd.DataFrame:
    products.attrs = table.account.close(
        f"Read {table.source} as the {what} of {listed(products['product'], MAX_PRODUCTS)}, in "
        f"{listed(products.columns[1:], MAX_PRODUCTS)}."
    )
    return products


def _is_text(table: Table, column: int) -> bool:
    return not matches(table.texts.take(table.cells[column]), f"{NUMBER}(?:{UNIT})?").any()


def _label_columns(table: Table, rated: Collection[object]) -> list[int]:
    """The columns that name or number the products, the best first."""
    ranks: dict[int, tuple[int, int]] = {}
    for column, name in enumerate(table.names):
        if found := naming(name, PRODUCT):
            ranks[column] = (found[0] != "product", ("", "name", "code").index(found[1]))
        elif "".join(words(name)) in _LABEL_WORDS and (column == 0 or len(name) > 2):
            ranks[column] = (2, not _is_text(table, column))
    first = plain_numbers(table.texts.take(table.cells[0]))
    numbered = len(table.names) > 2 and counts_rows(first) and _holds_names(table, 1)
    in_ratings = not ranks and _holds_rated(table, 0, rated)
    if not table.names[0] or (numbered and not ranks and not in_ratings):
        ranks[0] = (4, 0)
    elif 0 not in ranks and (_is_text(table, 0) or in_ratings or (not ranks and _holds_labels(table, 0))):
        ranks[0] = (2, -1)
    if list(ranks) == [0] and len(table.names) > 2 and not _is_text(table, 0) and _holds_names(table, 1):
        ranks[1] = (3, 0)  # beside row numbers
    return sorted(ranks, key=lambda column: ranks[column])


def _holds_rated(table: Table, column: int, rated: Collection[object]) -> bool:
    here = set(map(loosely, table.texts.take(table.cells[column]).to_pylist()))
    found = sum(loosely(str(name)) in here for name in rated)
    return len(here) == len(table.rows) and found > max(2, 0.75 * len(rated))


def _holds_labels(table: Table, column: int) -> bool:
    """Mostly text, or 1, 2, 3 and so on, or three-digit codes. A control among them may have a name."""
    texts = table.texts.take(table.cells[column])
    values = plain_numbers(texts)
    if np.isnan(values).mean() > 0.5:
        return True
    numbers = values[~matches(texts, r"\pL.*") | is_missing(texts)]
    if len(numbers) < 3:
        return False
    codes = np.isin(numbers, np.arange(100, 1000)).all() and (numbers % 5 != 0).mean() > 0.5
    return bool(codes or np.array_equal(numbers, np.arange(len(numbers)) + 1))


def _holds_names(table: Table, column: int) -> bool:
    all_differ = len(set(table.cells[column]) - {BLANK}) == len(table.rows)
    return all_differ and _is_text(table, column) and not _is_remark(table.names[column])


def _is_remark(name: str) -> bool:
    return not name or not set(words(name)).isdisjoint(REMARK)


def _products(table: Table, column: int, what: str) -> list[str]:
    codes = table.cells[column]
    if (codes == BLANK).any():
        raise InputError(f"{table.place(column, int(codes.argmin()))} is empty. Name every product.")
    repeated = pd.Index(codes).duplicated()
    if repeated.any():
        rows = table.rows[codes == codes[repeated][0]]
        raise InputError(
            f"Rows {rows[0]} and {rows[1]} of {table.source} are both "
            f"{quoted(table.text(codes[repeated][0]))}. A {what} table has one row for each product: "
            "rename, average or remove the repeats."
        )
    return table.texts.take(codes).to_pylist()


def _why_aside(table: Table, column: int) -> str:
    """Empty columns and remarks. Text that repeats or names levels may be a real factor, so it stays."""
    texts = table.texts.take(table.cells[column])
    typed = texts.filter(~is_missing(texts))
    prose = len(typed.unique()) == len(typed) and not matches(typed, rf"\W*\d.*|{_LEVELS}").any()
    if _is_text(table, column) and (prose or _is_remark(table.names[column])):
        return "text" if len(typed) else "empty"
    return ""


def _quantities(table: Table, column: int, what: str) -> NDArray[np.float64]:
    typed = table.texts.take(table.cells[column])
    texts = ungrouped(pc.replace_substring_regex(typed, f"(\\d){UNIT}$", r"\1"))
    values = plain_numbers(texts)
    units = np.array(pc.utf8_trim_whitespace(captured(typed, f".*\\d(?P<unit>{UNIT})")).to_pylist())
    faults = {
        f"A {what} table holds numbers only: type its amount, or remove the column.": np.isnan(values)
        & ~is_missing(typed),
        f"A {what} needs a number in every cell: type 0 where there is none.": is_missing(typed),
        "Use one unit throughout the column.": (values != 0) & (units != units[np.argmax(values != 0)]),
        RETYPE: ambiguous(table, texts),
    }
    for advice, faulty in faults.items():
        if faulty.any():
            row = int(faulty.argmax())
            found = f"holds {quoted(typed[row])}" if typed[row].as_py() else "is empty"
            raise InputError(f"{table.place(column, row)} {found}. {advice}")
    return values
