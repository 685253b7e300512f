"""Reading ratings from a file or a DataFrame in any layout."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from panelsim.files.grid import distinct
from panelsim.files.questions import Question
from panelsim.files.sources import Source, read_grid
from panelsim.files.words import listed, quoted
from panelsim.ratings.table import stated_scale, with_scale
from panelsim.reading.account import Account
from panelsim.reading.blinding import Blinding
from panelsim.reading.columns import Roles, find_roles, refuse_rivals, select
from panelsim.reading.entries import Entries
from panelsim.reading.headings import is_heading
from panelsim.reading.layout import find_layout, label_column
from panelsim.reading.long import unpack_long
from panelsim.reading.names import with_settled_names
from panelsim.reading.options import LONG, ReadOptions, parse_scale
from panelsim.reading.people import named_traits
from panelsim.reading.scale import find_scale
from panelsim.reading.servings import Servings, find_servings, stated_sessions
from panelsim.reading.side_by_side import only_first_table, refuse_table_below
from panelsim.reading.tables import Table, filled_down, table_in
from panelsim.reading.wide.trays import find_trays, unpack_trays
from panelsim.reading.wide.unpack import unpack_wide
from panelsim.report.files_read import ratings_counted
from panelsim.runtime.errors import InputError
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
    encoding: str | None = None,
    labels: Names = None,
    design: Source | None = None,
    ignore_row: Names = None,
    is_product: Names = None,
    rename: Mapping[str, str] | Names = None,
    trait: Names = None,
) -> pd.DataFrame:
    """Read CSV, TSV, a workbook, Parquet or a DataFrame as assessor, session, position, product, rating.

    Most files need no options, and one that cannot be read for certain raises `InputError` naming
    the option that settles it: `--rating-column` there is `rating_column` here. Several assessor,
    product or session columns are joined. `where={"berry": "raspberry"}` selects rows, and
    `missing=99` names a code for no rating. `attrs["read_as"]` says how the source was read, and
    `attrs["left_out"]` lists the rows and columns that were not used. Each `trait` becomes a column.
    """
    options = dict(locals())
    return read_with(options.pop("source"), ReadOptions.parse(**options)).ratings


@dataclass(frozen=True)
class Reading:
    """A ratings table with an account of how it was read."""

    ratings: pd.DataFrame
    path: Path | None
    description: str
    account: Account
    options: ReadOptions  # with the layout and the scale filled in
    design: pd.DataFrame | None  # the servings in --design, or its key

    @property
    def paths(self) -> list[Path]:
        files = (self.path, self.options.design)
        return [Path(file).expanduser() for file in files if isinstance(file, str | os.PathLike)]

    def summary(self) -> dict[str, Any]:
        return ratings_counted(self.ratings)

    def inputs(self) -> dict[str, Any]:
        options = replace(self.options, design=self.design is not None and self.design.attrs["source"])
        given = {name: value for name, value in asdict(options).items() if value}
        return {"ratings": str(self.path), **given, "read_as": self.description}


def read_with(source: Source, options: ReadOptions) -> Reading:
    table = table_in(read_grid(source, options.sheet, options.encoding), is_heading)
    try:
        table = select(filled_down(only_first_table(table)), options)
        try:
            return _reading(source, table, options)
        except InputError:
            refuse_table_below(table)  # the likelier cause
            raise
    except Question as question:
        question.account = table.account
        raise


def _reading(source: Source, table: Table, options: ReadOptions) -> Reading:
    blinding = None if options.design is None else Blinding.read(options.design)
    entries = _entries(table, options, blinding)
    if not (options.scale or options.rating_column):
        options = replace(options, scale=parse_scale(_stated_scale(source, table)))
    servings = find_servings(entries, options)
    low, high = find_scale(entries, options)
    traits = named_traits(entries, options)
    ratings = pd.DataFrame(
        {
            "assessor": entries.assessor.categorical(),
            "session": servings.session.astype("int64"),
            "position": pd.arrays.IntegerArray(servings.position.astype("int64"), servings.position == 0),
            "product": entries.product.categorical(),
            "rating": low + high - entries.rating if options.reverse else entries.rating,
            **{name: values.array.take(entries.assessor.codes) for name, values in traits.items()},
        },
        copy=False,
    )
    description = _description(entries, servings, options, (low, high))
    with_scale(ratings, low, high).attrs |= table.account.close(description)
    ratings.attrs |= {"traits": list(traits)} if traits else {}
    path = None if isinstance(source, pd.DataFrame) else Path(source).expanduser()
    options = replace(options, layout=entries.layout, scale=(low, high))
    return Reading(ratings, path, description, table.account, options, blinding and blinding.servings)


def _entries(table: Table, options: ReadOptions, blinding: Blinding | None) -> Entries:
    roles = find_roles(table, options)
    if not options.product_column and options.layout != LONG and (trays := find_trays(table, options)):
        roles = replace(roles, assessor=roles.assessor or label_column(table, roles))
        entries = unpack_trays(table, *trays, roles, options)
    else:
        if blinding and not options.product_column:
            roles = blinding.with_code_column(table, roles)
        layout, roles = find_layout(table, roles, options)
        _account_for(table, roles)
        entries = (
            unpack_long(table, roles, options)
            if layout == LONG
            else unpack_wide(table, layout, roles, options)
        )
    _account_for(table, entries.roles)
    refuse_rivals(entries.table, entries.roles, entries.row)
    check_limit(len(entries.rating), MAX_RATINGS, "ratings")
    check_limit(len(entries.assessor.names), MAX_ASSESSORS, "assessors")
    if blinding:
        entries = blinding.decode(entries, stated_sessions(entries))
    check_limit(len(entries.product.names), MAX_PRODUCTS, "products")
    return with_settled_names(entries, options)


def _account_for(table: Table, roles: Roles) -> None:
    for role, columns in {
        "assessor": roles.assessor,
        "product": roles.product,
        "trait": roles.traits,
    }.items():
        table.use(columns, role)


def _stated_scale(source: Source, table: Table) -> tuple[float, float] | None:
    if isinstance(source, pd.DataFrame) and "scale" not in table.names:
        return stated_scale(source)
    columns = [column for column, name in enumerate(table.names) if name == "scale"]
    texts = table.texts.take(distinct(table.cells[columns])[1]).to_pylist()
    if stated := stated_scale(pd.DataFrame({"scale": texts})):
        table.use(columns, "scale")
    return stated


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
        f"{len(entries.assessor.names):,} assessors, {len(products):,} products "
        f"({listed(products, MAX_PRODUCTS)}), {len(entries.rating):,} ratings on "
        f"{'a' if options.scale or entries.scale else 'what seems a'} {scale[0]:g} to {scale[1]:g} scale"
        f"{', reversed' if options.reverse else ''}"
        f"{'' if servings.position.any() else '; serving order unknown'}."
    )
