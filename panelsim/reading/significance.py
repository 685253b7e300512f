"""Rows among recipes or profiles that are no products: a test's results, or the ingredients' costs."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from panelsim.files.numbers import plain_numbers
from panelsim.files.words import listed
from panelsim.reading.amounts import names_a_quantity
from panelsim.reading.headings import COST
from panelsim.reading.names import loosely
from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import Values, at_the_ends
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import STATISTIC, vocabulary, words
from panelsim.runtime.errors import InputError

MOST_ROWS = 6
_TESTS = {*STATISTIC, *vocabulary("lsd hsd msd tukey fisher s anova p pr f value ratio sig significance")}
_LEVEL = re.compile(r"\d+\s?%|0?[.,]\d+")


def only_products(table: Table, labels: Sequence[int], rated: Collection[object]) -> Table:
    """The rated ones, if all are there. Otherwise all but a test's results."""
    names = table.texts.take(table.cells[labels[0]]).to_pylist()
    known, here = {loosely(str(name)) for name in rated}, list(map(loosely, names))
    if known and known <= set(here):
        unwanted, why = np.array([name not in known for name in here]), "no rated product"
    else:
        unwanted, why = np.arange(len(names)) >= _first_result(table, labels, names), "a test's results"
    return table.without_rows(unwanted, why, np.array(names)[unwanted].tolist())


def without_costs(table: Table, labels: Sequence[int], rated: Collection[object]) -> Table:
    """A row at an end that has a unit, or that does not sum as every recipe does, is about the columns."""
    names = table.texts.take(table.cells[labels[0]]).to_pylist()
    known = {loosely(str(name)) for name in rated}
    apart = ~Series(names).inside & np.array([loosely(name) not in known for name in names])
    measured = np.array([names_a_quantity(name) for name in names])
    priced = np.array([words(name)[:1] in [(word,) for word in COST] for name in names])
    costs = at_the_ends(apart & priced & (measured | [len(words(name)) == 1 for name in names]))
    if not costs.all():
        table = table.without_rows(costs, "the ingredients' costs", np.array(names)[costs].tolist())
    totals = np.nansum(plain_numbers(table.texts)[np.delete(table.cells, labels, axis=0)], axis=0)
    off = ~np.isclose(totals, np.median(totals), rtol=0.01)
    unlike = off & (off.sum() == 1) & (len(totals) > 4) & ~np.isclose(totals, np.median(totals), rtol=0.2)
    if not costs.any() and (odd := at_the_ends(apart & (unlike | measured & (measured.sum() == 1)))).any():
        raise InputError(
            f"In {table.source}, {listed(np.array(names)[odd].tolist())} is unlike the other rows. Remove it "
            "if it is about the ingredients, as their cost is. Move a real product in among the others."
        )
    return table


def _first_result(table: Table, labels: Sequence[int], names: list[str]) -> int:
    """Results are off the attributes' scale. So is a blank such as water, which only its name tells apart."""
    values = plain_numbers(table.texts)[np.delete(table.cells, labels, axis=0)].T
    spoken, serial = [set(words(_LEVEL.sub("", name))) for name in names], Series(names).inside
    named = np.array([bool(said) and said <= _TESTS for said in spoken])
    for end in range(max(len(names) - MOST_ROWS, 2), len(names)):
        low, high = _shares_apart(values[end:], values[:end])
        apart = np.where(named[end:], low + high > 0.25, low > 0.6)
        if apart.any() and (apart | named[end:]).all() and not (serial[end:].any() and serial.sum() > 2):
            if named[end]:
                return end
            raise InputError(
                f"The last values in {table.source}, for {listed(names[end:])}, are far below the products'. "
                "Remove a test's results, such as an LSD or p-values. Move a real product to the top."
            )
    return len(names)


def _shares_apart(rows: Values, products: Values) -> tuple[Values, Values]:
    """Of each row's cells: under every product and half their median, or no number; and as far above."""
    scaled = (products >= 0).all(axis=0) & products.any(axis=0)
    rows, products, count = rows[:, scaled], products[:, scaled], max(int(scaled.sum()), 4)
    middle = np.median(products, axis=0)
    low, high = np.minimum(products.min(axis=0), middle / 2), np.maximum(products.max(axis=0), 2 * middle)
    return np.sum(~(rows >= low), axis=1) / count, np.sum(rows > high, axis=1) / count
