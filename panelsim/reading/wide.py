"""The wide layouts: assessors down and products across, or the other way about."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from panelsim.files.grid import BLANK
from panelsim.files.numbers import plain_numbers
from panelsim.files.words import listed, quoted
from panelsim.reading import headings
from panelsim.reading.columns import Roles
from panelsim.reading.entries import Entries, Labels, labels_in
from panelsim.reading.long import describe, not_a_rating
from panelsim.reading.marks import Scores, read_scores
from panelsim.reading.options import ASSESSORS_IN_ROWS, ReadOptions
from panelsim.reading.scale import MISSING_CODES
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import PRODUCT
from panelsim.runtime.errors import InputError

Mask = NDArray[np.bool_]
ENOUGH_TO_JUDGE = 50_000  # cells of one would-be product


def unpack_wide(table: Table, layout: str, roles: Roles, options: ReadOptions) -> Entries:
    people_down = layout == ASSESSORS_IN_ROWS
    labelling, chosen = (roles.assessor, roles.product) if people_down else (roles.product, roles.assessor)
    cells = table.cells.copy()
    cells[list(labelling)] = BLANK  # so many distinct names are slow to try as ratings
    scores = read_scores(table.texts, cells, options.missing)
    free = ~np.isin(np.arange(len(table.names)), roles.taken)
    across = np.isin(np.arange(len(free)), chosen) if chosen else free & _may_hold_ratings(table, scores)
    down = np.ones(len(table.rows), bool)
    row_names = table.texts.take(table.cells[labelling[0]]) if labelling else None
    if people_down and not chosen:
        across[across] = ~_off_scale(scores.values[across])
        _refuse_doubtful_columns(table, across, scores)
    if not people_down and row_names is not None:
        down = ~np.array([headings.is_extra(name) for name in row_names.to_pylist()])
        down[down] = ~_off_scale(scores.values[across][:, down].T)
    block = across[:, None] & down
    if (faulty := scores.unreadable & block).any():
        row, column = np.argwhere(faulty.T)[0]
        raise not_a_rating(table, int(column), int(row))
    _check_header(table, across, scores, options)

    rated = ~np.isnan(scores.values) & block
    rows, columns = np.nonzero(rated.T) if people_down else np.nonzero(rated)[::-1]
    if len(rows) == 0:
        raise _no_block(table)
    role = "assessor" if people_down else "product"
    numbered = Labels(
        np.arange(len(down), dtype=np.int32), pa.array(np.arange(len(down)) + 1).cast(pa.string())
    )
    filled, places = np.flatnonzero(rated.any(axis=0)), np.cumsum(rated.any(axis=0)) - 1
    by_row = (
        labels_in(table, labelling, filled, role).take(places[rows]) if labelling else numbered.take(rows)
    )
    header = table.texts.take(table.header).dictionary_encode()
    by_column = Labels(header.indices.to_numpy(), header.dictionary).take(columns)
    unrated = _unrated(table, scores, free, row_names, down, people_down)
    left_out = [name for name, unused in zip(table.names, free & ~across, strict=True) if unused and name]
    left_out += [] if row_names is None else row_names.filter(~down).to_pylist()
    origins = {role: describe(table, labelling) if labelling else "the order of the rows"}
    assessor, product = (by_row, by_column) if people_down else (by_column, by_row)
    return Entries(
        table,
        layout,
        roles,
        assessor,
        product,
        scores.values[columns, rows],
        rows,
        columns,
        origins,
        [name for name in left_out if name not in unrated],
        [name for name in unrated if name not in product.names.to_pylist()],
    )


def _unrated(
    table: Table, scores: Scores, free: Mask, row_names: pa.Array | None, down: Mask, people_down: bool
) -> list[str]:
    """The names over the columns, or beside the rows, that stand for products but hold nothing."""
    filled = np.isfinite(scores.values) | scores.unreadable
    if people_down:
        names = [table.names[column] for column in np.flatnonzero(free & ~filled.any(axis=1))]
    else:
        names = [] if row_names is None else row_names.filter(down & ~filled[free].any(axis=0)).to_pylist()
    return [name for name in names if name and not headings.is_extra(name)]


def _may_hold_ratings(table: Table, scores: Scores) -> Mask:
    """Not text, not empty, and not named as a fact about the person or as a mean."""
    numbers = np.isfinite(scores.values).sum(axis=1)
    numeric = (numbers > 0) & (3 * numbers >= scores.unreadable.sum(axis=1))
    row_numbers = np.arange(len(table.names)) == (-1 if table.names[0] else 0)
    return numeric & ~row_numbers & ~np.array([headings.is_extra(name) for name in table.names])


def _off_scale(values: NDArray[np.float64]) -> Mask:
    """Which would-be products, one a row, lie nearly all above a short scale that the others are on."""
    values = values[:, :: values.shape[1] // ENOUGH_TO_JUDGE + 1]
    counted = np.isfinite(values) & ~np.isin(values, MISSING_CODES)
    counts = counted.sum(axis=1)
    high = (counted & (values > 15)).sum(axis=1) > 0.8 * counts
    short = (counts > 0) & ((counted & (values > 15)).sum(axis=1) <= 0.05 * counts)
    return high & (short.sum() >= max(2, high.sum())) & bool((high | short | (counts == 0)).all())


def _refuse_doubtful_columns(table: Table, across: Mask, scores: Scores) -> None:
    names = [name for name, used in zip(table.names, across, strict=True) if used]
    rated = [name for name in names if headings.is_rating(name)]
    unused = [name for name, used in zip(table.names, across, strict=True) if not used]
    if len(rated) > 1 and sum(headings.mentions(name, PRODUCT) for name in unused) > 1:
        raise InputError(
            f"Each row of {table.source} seems to list its own samples beside {listed(rated, 2)}, so a "
            "column is not one product. Export one row for each rating, or name the products' columns with "
            "--product-column."
        )
    doubtful = [name for name in names if name not in rated] if len(rated) > 1 else []
    if not doubtful and len(names) > 2:
        variety = pd.DataFrame(scores.values[across, :2000].T).agg(["nunique", "count"]).to_numpy()
        coded = (variety[0] <= 2) & (variety[1] >= 20) & (np.median(variety[0]) >= 5)
        coded &= np.fmax.reduce(scores.values, axis=1)[across] <= 2
        doubtful = [name for name, is_coded in zip(names, coded, strict=True) if is_coded]
    if doubtful:
        raise InputError(
            f"In {table.source}, {listed(doubtful)} may not hold the liking of a product. Leave such columns "
            "out with --ignore-column NAME, or name each product's column with --product-column NAME."
        )


def _check_header(table: Table, across: Mask, scores: Scores, options: ReadOptions) -> None:
    names = pd.Index(table.names)[across]
    if len(names) < 2:
        raise _no_block(table)
    values, numbers = scores.values[across, :1000], plain_numbers(pa.array(list(names), pa.string()))
    like_ratings = np.isin(numbers[:50], values[:50]) | (names[:50] == "")
    if like_ratings.all() and not (np.diff(numbers) > 0).all() and not headings.is_heading(table.names[0]):
        raise InputError(
            f"The first row of {table.source} holds ratings. Add a header that names the columns."
        )
    if (names == "").any():
        raise InputError(
            f"Column {np.flatnonzero(across)[(names == '').argmax()] + 1} of {table.source} holds numbers "
            "but has no heading. Name it or remove it."
        )
    if names.has_duplicates and not options.repeats:
        raise InputError(
            f"Several columns of {table.source} are headed {quoted(names[names.duplicated()][0])}. Rename "
            "them or, if they are replicates, add --repeats."
        )


def _no_block(table: Table) -> InputError:
    return InputError(
        f"Found no table of ratings in {table.source}, whose columns are {listed(table.names)}. With one "
        "rating a row, name its columns with --assessor-column, --product-column and --rating-column."
    )
