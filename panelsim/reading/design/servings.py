"""The one reader of design files: who gets which product, under which code, and when."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes
from panelsim.files.sources import Source
from panelsim.files.words import quoted
from panelsim.reading.design.layouts import Servings, is_heading, servings_of
from panelsim.reading.names import alike, differ_in_marks_alone
from panelsim.reading.tables import Table, load_table
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_PRODUCTS

Indices = NDArray[np.intp]


def read_servings(source: Source, sheet: str | int | None = None) -> pd.DataFrame:
    """One row a serving, in serving order: assessor, session, position, product and any code.

    Labels are text. A warm-up has position 0. The index is the file's row.
    """
    table = load_table(source, sheet, is_heading)
    found = servings_of(table)
    assessor, session = _labelled(table, found.assessor), _sessions(table, found.session)
    listing = np.lexsort((found.position, session, assessor.codes))
    sitting = assessor.codes.astype(np.intp) * (session.max() + 1) + session
    columns = {
        "assessor": assessor[listing],
        "session": session[listing] + 1,
        "position": _positions(table, found, listing, sitting[listing]),
        "product": _labelled(table, found.product[listing]),
    }
    servings = pd.DataFrame(columns, table.rows[found.row[listing]])
    _refuse_stray_marks(servings, table.source)
    if (found.code != BLANK).all():
        servings["code"] = _labelled(table, found.code[listing])
        for row, again in servings[servings.duplicated(["assessor", "code"])].head(1).iterrows():
            raise InputError(
                f"Row {row} of {table.source} gives assessor {quoted(again['assessor'])} the code "
                f"{quoted(again['code'])} a second time, so their ratings could not be told apart. Give each "
                "of their cups its own code, or remove the codes to have new ones made."
            )
    servings.attrs = {"source": table.source, "read_as": found.read_as}
    return servings


def _refuse_stray_marks(servings: pd.DataFrame, source: str) -> None:
    """`Rye.` beside `Rye` is a slip if it is much the rarer, since a design serves products evenly."""
    counts = servings["product"].value_counts()[:MAX_PRODUCTS]
    names = counts.index.tolist()
    for usual, rare in ((names[first], names[second]) for first, second in alike(names)):
        slip = usual.casefold() != rare.casefold() and differ_in_marks_alone(usual, rare)
        if slip and 3 * counts[rare] <= counts[usual]:
            raise InputError(
                f"Row {(servings['product'] == rare).idxmax()} of {source} serves {quoted(rare)}, and others "
                f"serve {quoted(usual)}. Type each name one way, or make the two differ in their letters."
            )


def _labelled(table: Table, codes: Codes) -> pd.Categorical:
    """With the labels in order of appearance."""
    index, distinct = pd.factorize(codes)
    labels = [f"A{-code}" for code in distinct] if distinct[0] < 0 else table.texts.take(distinct).to_pandas()
    return pd.Categorical.from_codes(index, pd.Index(labels))


def _sessions(table: Table, codes: Codes) -> Indices:
    """From 0: in order of their numbers if they have any, and otherwise as they first appear."""
    if codes[0] <= BLANK:
        return np.unique(-codes, return_inverse=True)[1]
    named = _labelled(table, codes)
    index, labels = named.codes.astype(np.intp), named.categories
    if not labels.str.fullmatch(r"\D*\d+").all():
        return index
    return np.unique([int(re.sub(r"\D", "", label)[:18]) for label in labels], return_inverse=True)[1][index]


def _positions(table: Table, servings: Servings, listing: Indices, sitting: Indices) -> Indices:
    """Number each sitting's scored servings from 1. `sitting` is already in the order of `listing`."""
    typed, rows = servings.position[listing], table.rows[servings.row[listing]]
    begins = np.diff(sitting, prepend=-1) != 0
    clashes = ~begins & (np.diff(typed, prepend=-1) == 0)
    if clashes.any():
        second = clashes.argmax()
        raise InputError(
            f"Rows {rows[second - 1]} and {rows[second]} of {table.source} give one assessor two servings in "
            f"position {typed[second]:.0f}. Correct one, or add a session column to part the sittings."
        )
    warm_up = typed == 0
    if len(np.unique(servings.product[listing][warm_up])) > 1:
        raise InputError(
            f"Position 0 marks an unscored warm-up, but {table.source} has different products there. "
            "Number the positions from 1, or remove the rows if they really are warm-ups."
        )
    counted = np.cumsum(~warm_up)
    return counted - (counted - ~warm_up)[begins][np.cumsum(begins) - 1]
