"""Columns of numbers that stand among ingredients or attributes but are neither."""

import numpy as np
from numpy.typing import NDArray

from panelsim.files.sources import FRAME
from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.amounts import states_unit
from panelsim.reading.summaries.statistics import matching_lines, rounding
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import CODE, PRODUCT, STATISTIC, is_summary, vocabulary, words
from panelsim.reading.wide.families import twins
from panelsim.runtime.errors import InputError

_LABELS = (
    *CODE[:-1],
    *vocabulary("order run batch lot block blocks rep replicate session sequence kode código"),
)
_BESIDE_LABELS = (
    *PRODUCT,
    *vocabulary("blinding blind random digit three std standard cup serving design of 3"),
)
_RUNS = vocabulary("trial std test experiment exp essai versuch ensayo prova ordre orden")
_SPREADS = vocabulary("sd se sem std stdev stddev variance deviation")
MOST_CLOSING_ROWS = 5
_BESIDE_LIKING = vocabulary("mean average avg overall consumer score")

Quantities = dict[int, NDArray[np.float64]]  # by column


def why_no_quantity(name: str) -> str:
    said = set(words(name))
    if (said & set(_LABELS) and said <= {*_LABELS, *_BESIDE_LABELS} and name != "NO") or said == {
        "pt",
        "type",
    }:
        return "a code or an order"
    return (
        "the liking itself"
        if said - set(_BESIDE_LIKING) and said <= {*headings.LIKING, *_BESIDE_LIKING}
        else ""
    )


def without_statistics(table: Table, found: Quantities) -> Quantities:
    """A profile's means may come with their mean, with the number of tastings and with each one's spread."""
    columns, names = list(found), [table.names[column] for column in found]
    unwanted = {
        column
        for column, name in zip(columns, names, strict=True)
        if is_summary(name)
        or _is_a_spread(name, names)
        or (words(name) in (("n",), ("count",)) and not (found[column] % 1).any())
    }
    for lines in twins(names).values():  # in any language, a spread comes for each attribute, and is small
        pairs = [columns[line] for line in lines]
        rest = [values for column, values in found.items() if column not in (*pairs, *unwanted)]
        if len(pairs) == len(rest) > 2 and np.mean([found[each] for each in pairs]) < np.mean(rest) / 2:
            unwanted.update(pairs)
    return _without(table, found, unwanted, "a statistic of the attributes")


def _is_a_spread(name: str, names: list[str]) -> bool:
    """`SD`, or `Sweet SD` beside `Sweet`, but not `Std flour`."""
    rest = set(words(name)) - {*STATISTIC}
    beside = any(rest <= set(words(other)) for other in names if other != name)
    return beside and not set(words(name)).isdisjoint(_SPREADS)


def without_run_numbers(table: Table, found: Quantities, label: int) -> Quantities:
    """Doses may be 1, 2, 3 too, so the column must also be headed as a number or stand before the names."""
    unwanted = {
        column
        for column, values in found.items()
        if counts_rows(values)
        and not _has_unit(table.names[column])
        and (column < label or set(words(table.names[column])) & {*_LABELS, *_RUNS})
    }
    return _without(table, found, unwanted, "a code or an order")


def _without(table: Table, found: Quantities, unwanted: set[int], reason: str) -> Quantities:
    table.leave_out(unwanted, reason)
    return {column: values for column, values in found.items() if column not in unwanted}


def only_quantities(table: Table, found: Quantities) -> Quantities:
    """Without any total or mean of the others. A column that looks like labels is refused."""
    for column in reversed(list(found)):
        others = np.array([values for other, values in found.items() if other != column])
        named = is_summary(table.names[column])
        if len(others) > 1 and (named or len(table.rows) > 2):
            margin = 0.01 if named else 0.001
            exact = {"sum": others.sum(axis=0), "mean": others.mean(axis=0)}
            if not named and len(table.rows) == 3:  # so few amounts often have one in the middle
                exact = {"sum": exact["sum"]} if column == max(found) else {}
            what = [what for what in exact if np.allclose(found[column], exact[what], margin, margin)]
            # In a mixture, an ingredient that is held at half or at an equal share matches too.
            if what and (named or np.ptp(found[column]) > 0 or (column == max(found) and what == ["sum"])):
                found = _without(table, found, {column}, f"the {what[0]} of the others")
    _refuse_labels(table, found)
    table.use(found, "quantity")
    return found


def _refuse_labels(table: Table, found: Quantities) -> None:
    """In a Latin hypercube every amount is an order. Codes come first, or are the only large numbers."""
    orders = [column for column, values in found.items() if _is_an_order(values, table.source != FRAME)]
    large = [column for column, values in found.items() if values.max() >= 100]
    codes = [column for column in large if _are_codes(found[column])]
    lone_codes = len(codes) == 1 and (codes == large or codes[0] == min(found))
    doubts = {"a run order": orders * (len(orders) < 3), "blinding codes": codes * lone_codes}
    for looks_like, alike in doubts.items():
        for name in (table.names[column] for column in alike if len(alike) < len(found)):
            if not _has_unit(name):
                raise InputError(
                    f"The column {quoted(name)} of {table.source} looks like {looks_like}. Remove it, or "
                    "head it Product if it names the products. If it is an amount, give its unit in the "
                    f"heading, as in {quoted(name + ' (g)')}."
                )


def closing_summaries(values: NDArray[np.float64]) -> int:
    """How many of the last rows are statistics of those above. A design's centre point is their mean too."""
    index = np.arange(len(values))
    for count in range(min(MOST_CLOSING_ROWS, len(values) - 4), 0, -1) if values.shape[1] > 2 else ():
        base = index < len(values) - count
        found = matching_lines(values, base[None], ~base).get(0, {})
        above = np.sort(values[base], axis=0)
        balanced = np.ptp(above + above[::-1], axis=0).max() < 1e-6
        totals = values[base].sum(axis=1)
        centred = balanced or np.ptp(totals) <= 0.02 * np.abs(totals).max()  # a factorial, or a mixture
        finer = rounding(values[~base][:1])[0] < rounding(above).min()
        first = found.get(len(values) - count)
        if len(found) == count and (first == "sum" or (first == "mean" and finer and not centred)):
            return count
    return 0


def _has_unit(name: str) -> bool:
    return "(" in name or states_unit(name)


def counts_rows(values: NDArray[np.float64]) -> bool:
    return len(values) > 2 and np.array_equal(np.sort(values), np.arange(len(values)) + 1)


def _is_an_order(values: NDArray[np.float64], typed: bool) -> bool:
    """Of n amounts from 1 to n, all differ with a chance of n!/n^n: 1.5% for six. Doses rise by design.

    A sheet that was `typed` has run numbers more often than a frame that a program made.
    """
    shuffled = (np.diff(values) < 0).any() and (np.diff(values) > 0).any()
    return counts_rows(values) and (len(values) > 5 if shuffled else len(values) > 7 and typed)


def _are_codes(values: NDArray[np.float64]) -> bool:
    three_digits = np.isin(values, np.arange(100, 1000)).all() and (values % 5 != 0).mean() > 0.5
    return bool(three_digits and len(set(values)) == len(values) > 3 and values.max() > 2 * values.min())
