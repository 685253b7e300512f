"""A user's own design, from a file or a DataFrame."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.designs.counting import NOTHING
from panelsim.designs.design import Design
from panelsim.designs.layouts import Servings, is_heading, servings_of
from panelsim.designs.profile import sensory_distances
from panelsim.designs.request import MAX_SERVINGS_EACH, index_of, product_names
from panelsim.files.grid import BLANK, Codes
from panelsim.files.sources import Source
from panelsim.files.words import listed, quoted
from panelsim.reading.tables import Table, load_table
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_ASSESSORS, MAX_RATINGS, check_limit

Indices = NDArray[np.intp]


def read_design(
    path: Source,
    products: Sequence[str] | None = None,
    *,
    sheet: str | int | None = None,
    profile: pd.DataFrame | None = None,
    reference: str | None = None,
    seed: int = 0,
) -> Design:
    """Read a row for each serving, or a row for each assessor with the products in serving order.

    `products` lists the names that the file may use, in the order wanted. `seed` makes blinding codes
    if the file has none. `profile` and `reference` only change the balance figures.
    """
    table = load_table(path, sheet, is_heading)
    servings = servings_of(table)
    assessor, labels = _labelled(table, servings.assessor)
    check_limit(len(labels), MAX_ASSESSORS, "assessors")
    product, names = _products(table, servings, products)
    session = _sessions(table, servings.session)
    listing = np.lexsort((servings.position, session, assessor))
    assessor, session, product = assessor[listing], session[listing], product[listing]
    position = _positions(table, servings, listing, assessor * (session.max() + 1) + session)

    span = position.max() + 1
    places, serving = np.unique(session * span + position, return_inverse=True)
    check_limit(len(places), MAX_SERVINGS_EACH, "positions over all sessions")
    check_limit(len(labels) * len(places), MAX_RATINGS, "servings")
    order = np.full((len(labels), len(places)), NOTHING, np.int32)
    order[assessor, serving] = product
    sample = pd.Series((assessor * len(names) + product) * 2 + (position == 0))
    repeat = np.zeros(order.shape, np.int64)
    repeat[assessor, serving] = sample.groupby(sample, sort=False).cumcount()
    if len(np.unique(product[position > 0])) < 2:
        raise InputError(f"{table.source} has fewer than 2 scored products. A design compares at least 2.")
    if reference is not None and not (order == index_of(reference, names, "reference")).any(axis=1).all():
        raise InputError(
            f"Not every assessor gets {quoted(reference)}, so it is no reference. Leave that out."
        )

    codes = servings.code[listing]
    own_codes = pd.Categorical.from_codes(*_labelled(table, codes)) if (codes != BLANK).all() else None
    distance = None if profile is None else sensory_distances(profile, names)
    return Design(
        names, order, places // span + 1, places % span, repeat, "file",
        seed, reference, distance, labels, own_codes, servings.read_as,
    )  # fmt: skip


def _labelled(table: Table, codes: Codes) -> tuple[Indices, pd.Index]:
    """Each entry's index among the distinct labels, in order of appearance, and those labels."""
    index, distinct = pd.factorize(codes)
    if distinct[0] < 0:
        return index, pd.Index([f"A{-code}" for code in distinct])
    return index, pd.Index(table.texts.take(distinct).to_pandas())


def _natural(name: str) -> list[str]:
    """Sorts P2 before P10."""
    return [part.rjust(20, "0") if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())]


def _products(
    table: Table, servings: Servings, known: Sequence[str] | None
) -> tuple[Indices, tuple[str, ...]]:
    index, typed = _labelled(table, servings.product)
    names = product_names(sorted(typed, key=_natural) if known is None else known)
    among = pd.Index(names).get_indexer(typed)
    if (among < 0).any():
        unknown = int(among.argmin())
        raise InputError(
            f"Row {table.rows[servings.row[np.argmax(index == unknown)]]} of {table.source} serves "
            f"{quoted(typed[unknown])}, which is not one of the products: {listed(names)}. "
            "Use the same names."
        )
    folded = typed.str.casefold()
    if known is None and folded.has_duplicates:
        alike = listed(typed[folded == folded[folded.duplicated()][0]])
        raise InputError(f"Products {alike} in {table.source} differ only in case. Type each name one way.")
    return among[index], names


def _sessions(table: Table, codes: Codes) -> Indices:
    """From 0: in order of their numbers if they have any, and otherwise as they first appear."""
    if codes[0] <= BLANK:
        return np.unique(-codes, return_inverse=True)[1]
    index, labels = _labelled(table, codes)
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
