"""Columns of numbers that stand among ingredients or attributes but are neither."""

import numpy as np
from numpy.typing import NDArray

from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.summaries.statistics import matching_lines, rounding
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import CODE, PRODUCT, is_summary, vocabulary, words
from panelsim.runtime.errors import InputError

_LABELS = (
    *CODE[:-1],
    *vocabulary("order run batch lot block blocks rep replicate session sequence kode código"),
)
_BESIDE_LABELS = (
    *PRODUCT,
    *vocabulary("blinding blind random digit three std standard cup serving design of 3"),
)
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


def only_quantities(table: Table, found: Quantities) -> Quantities:
    """Without any total or mean of the others. A lone column that looks like labels is refused."""
    for column in reversed(list(found)):
        others = np.array([values for other, values in found.items() if other != column])
        named = is_summary(table.names[column])
        if len(others) > 1 and (named or len(table.rows) > 3):
            margin = 0.01 if named else 0.001
            exact = {"sum": others.sum(axis=0), "mean": others.mean(axis=0)}
            what = [what for what in exact if np.allclose(found[column], exact[what], margin, margin)]
            # In a mixture, an ingredient that is held at half or at an equal share matches too.
            if what and (named or np.ptp(found[column]) > 0 or (column == max(found) and what == ["sum"])):
                table.leave_out([column], f"the {what[0]} of the others")
                found = {other: values for other, values in found.items() if other != column}
    for looks_like, test in (("a run order", _is_an_order), ("blinding codes", _are_codes)):
        alike = [column for column, values in found.items() if test(values)]
        large = [column for column, values in found.items() if values.max() >= 100]
        if len(alike) == 1 < len(found) and set(large) <= set(alike) and "(" not in table.names[alike[0]]:
            name = table.names[alike[0]]
            raise InputError(
                f"The column {quoted(name)} of {table.source} looks like {looks_like}. Remove it or, if it "
                f"is an amount, give its unit in the heading, as in {quoted(name + ' (g)')}."
            )
    table.use(found, "quantity")
    return found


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


def _is_an_order(values: NDArray[np.float64]) -> bool:
    shuffled = (np.diff(values) < 0).any() and (np.diff(values) > 0).any()
    return len(values) > 7 and bool(shuffled) and np.array_equal(np.sort(values), np.arange(len(values)) + 1)


def _are_codes(values: NDArray[np.float64]) -> bool:
    three_digits = np.isin(values, np.arange(100, 1000)).all() and (values % 5 != 0).mean() > 0.5
    return bool(three_digits and len(set(values)) == len(values) > 3 and values.max() > 2 * values.min())
