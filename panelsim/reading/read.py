"""Reading ratings from a file or a DataFrame in any layout."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from panelsim.files.sources import Source
from panelsim.files.words import listed, quoted
from panelsim.ratings.table import stated_scale, with_scale
from panelsim.reading.columns import find_roles, refuse_rivals, select
from panelsim.reading.entries import Entries, respelled
from panelsim.reading.headings import is_heading
from panelsim.reading.layout import find_layout
from panelsim.reading.long import unpack_long
from panelsim.reading.options import LONG, ReadOptions, parse_scale
from panelsim.reading.scale import find_scale
from panelsim.reading.servings import Servings, find_servings
from panelsim.reading.tables import Table, load_table
from panelsim.reading.wide import unpack_wide
from panelsim.report.files_read import FileRead, announce
from panelsim.runtime.limits import MAX_ASSESSORS, MAX_PRODUCTS, MAX_RATINGS, check_limit

Names = str | Sequence[str] | None


def read_ratings(
    source: Source,
    *,
    layout: str | None = None,
    assessor_column: Names = None,
    product_column: Names = None,
    rating_column: str | None = None,
    position_column: str | None = None,
    session_column: Names = None,
    ignore_column: Names = None,
    where: Mapping[str, Any] | Names = None,
    scale: Sequence[float] | str | None = None,
    reverse: bool = False,
    missing: Sequence[float | str] | float | str | None = None,
    repeats: bool = False,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, a workbook, Parquet or a DataFrame as assessor, session, position, product, rating.

    Most files need no options, and one that cannot be read for certain raises `InputError` naming
    the option that settles it: `--rating-column` there is `rating_column` here. Several assessor,
    product or session columns are joined. `where={"berry": "raspberry"}` selects rows, and
    `missing=99` names a code for no rating. `attrs["read_as"]` says how the source was read.
    """
    options = dict(locals())
    return read_with(options.pop("source"), ReadOptions.parse(**options)).ratings


@dataclass(frozen=True)
class Reading:
    """A ratings table with an account of how it was read."""

    ratings: pd.DataFrame
    path: Path | None
    description: str
    notes: list[str]  # for the screen alone, since they name columns that were not used
    options: ReadOptions  # with the layout and the scale filled in

    @property
    def paths(self) -> list[Path]:
        return [self.path] if self.path else []

    def summary(self) -> dict[str, Any]:
        return {
            "n_assessors": len(self.ratings["assessor"].cat.categories),
            "n_products": len(self.ratings["product"].cat.categories),
            "n_ratings": len(self.ratings),
            "mean_rating": float(self.ratings["rating"].mean()),
        }

    def inputs(self) -> dict[str, Any]:
        given = {name: value for name, value in asdict(self.options).items() if value}
        return {"ratings": str(self.path), **given, "read_as": self.description}


def read_with(source: Source, options: ReadOptions) -> Reading:
    table = select(load_table(source, options.sheet, is_heading), options)
    layout, roles = find_layout(table, find_roles(table, options), options)
    entries = (
        unpack_long(table, roles, options) if layout == LONG else unpack_wide(table, layout, roles, options)
    )
    refuse_rivals(table, entries.roles, entries.row)
    check_limit(len(entries.rating), MAX_RATINGS, "ratings")
    check_limit(len(entries.assessor.names), MAX_ASSESSORS, "assessors")
    check_limit(len(entries.product.names), MAX_PRODUCTS, "products")
    product, product_notes = respelled(entries.product, entries.assessor)
    assessor, assessor_notes = respelled(entries.assessor, product)
    entries = replace(entries, assessor=assessor, product=product)
    if not (options.scale or options.rating_column):
        options = replace(options, scale=parse_scale(_stated_scale(source, table)))
    servings = find_servings(entries, options)
    low, high = find_scale(entries, options)

    ratings = pd.DataFrame(
        {
            "assessor": assessor.categorical(),
            "session": servings.session.astype("int64"),
            "position": pd.arrays.IntegerArray(servings.position.astype("int64"), servings.position == 0),
            "product": product.categorical(),
            "rating": low + high - entries.rating if options.reverse else entries.rating,
        },
        copy=False,
    )
    description = _description(entries, servings, options, (low, high))
    with_scale(ratings, low, high).attrs["read_as"] = description
    notes = [*product_notes, *assessor_notes, *servings.notes]
    counts = np.bincount(product.codes)
    if rare := product.names.filter((counts <= 3) & (10 * counts <= np.median(counts))).to_pylist():
        notes.append(f"Hardly anyone rated {listed(rare)}. Check that no product's name is mistyped.")
    if entries.unrated:
        pronoun = "it is" if len(entries.unrated) == 1 else "they are"
        notes.append(f"Nobody rated {listed(entries.unrated)}, so {pronoun} left out.")
    if left_out := [*entries.left_out, *table.totals]:
        notes.append(f"Left out as not ratings: {listed(left_out, 12)}.")
    announce(FileRead(table.source, [description, *notes], []))
    path = None if isinstance(source, pd.DataFrame) else Path(source).expanduser()
    return Reading(ratings, path, description, notes, replace(options, layout=layout, scale=(low, high)))


def _stated_scale(source: Source, table: Table) -> tuple[float, float] | None:
    if isinstance(source, pd.DataFrame) and "scale" not in table.names:
        return stated_scale(source)
    codes = np.unique(table.cells[[name == "scale" for name in table.names]])
    return stated_scale(pd.DataFrame({"scale": table.texts.take(codes).to_pylist()}))


def _description(
    entries: Entries, servings: Servings, options: ReadOptions, scale: tuple[float, float]
) -> str:
    layout = "long (one rating a row)" if entries.layout == LONG else entries.layout.replace("-", " ")
    columns = ", ".join(
        f"{role} from {origin}" for role, origin in (entries.origins | servings.origins).items()
    )
    conditions = " and ".join(
        f"{quoted(each.column)} is {'' if each.wanted else 'not '}{' or '.join(map(quoted, each.values))}"
        for each in options.where
    )
    products = entries.product.names.to_pylist()
    return (
        f"Read {entries.table.source} as {layout}{f', where {conditions}' if conditions else ''}: {columns}. "
        f"{len(entries.assessor.names):,} assessors, {len(products):,} products ({listed(products, 3)}), "
        f"{len(entries.rating):,} ratings on {'a' if options.scale else 'what seems a'} {scale[0]:g} to "
        f"{scale[1]:g} scale{', reversed' if options.reverse else ''}"
        f"{'' if servings.position.any() else '; serving order unknown'}."
    )
