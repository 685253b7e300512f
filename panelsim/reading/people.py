"""Traits of the assessors, such as age or usage: from the ratings file, or from a table of their own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import Codes, distinct, matches
from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.files.questions import headings_listed
from panelsim.files.sources import Source
from panelsim.files.words import listed, quoted
from panelsim.ratings.table import COLUMNS
from panelsim.reading import headings
from panelsim.reading.amounts import RETYPE, ambiguous, ungrouped
from panelsim.reading.columns import find_roles, rows_labelled
from panelsim.reading.entries import Entries, labels_in
from panelsim.reading.names import places_among
from panelsim.reading.options import ReadOptions
from panelsim.reading.tables import Table, load_table
from panelsim.reading.vocabulary import REMARK, vocabulary, words
from panelsim.runtime.errors import InputError

MOST_CATEGORIES = 60
_IDENTIFYING = vocabulary(
    "name surname firstname lastname initials email mail phone telephone mobile address id zip postcode "
    "postal timestamp date dob latitude longitude nom prénom vorname nachname nombre apellido"
)


def read_people(source: Source, *, sheet: str | int | None = None) -> pd.DataFrame:
    """An `assessor` column, then each trait as floats or as categories. Names and free text are left out."""
    table = load_table(source, sheet, headings.is_heading)
    ids = [column for column, name in enumerate(table.names) if headings.is_identifier(name)]
    column = (find_roles(table, ReadOptions()).assessor or ids or [0])[0]
    assessors = labels_in(table, (column,), np.arange(len(table.rows)), "assessor")
    table.use([column], "assessor")
    traits = {}
    for other, name in enumerate(table.names):
        values = _values(table.texts, table.cells[other])
        if other == column or not name or name == "assessor" or headings.assessor_rank(name):
            continue
        if fault := _why_no_trait(name, values, named=False):
            table.leave_out([other], fault)
        else:
            _refuse_doubtful_thousands(table, name, table.cells[other])
            traits[table.names[table.column(name)]] = _one_each(
                table, name, values, assessors.codes, table.rows
            )
            table.use([other], "trait")
    if not traits:
        raise InputError(
            f"{table.source} has no traits among {headings_listed(table.names)}. It needs a column of "
            "assessors, and columns of numbers or of a few categories."
        )
    people = pd.DataFrame({"assessor": assessors.names.to_pylist(), **traits})
    people.attrs = table.account.close(
        f"Read {table.source} as {len(people):,} assessors, from {quoted(table.names[column])}, with the "
        f"traits {listed(traits, 200)}."
    )
    return people


def match_people(people: pd.DataFrame, assessors: Sequence[str]) -> pd.DataFrame:
    """The traits of `assessors`, indexed by them and missing for any who are not listed."""
    ours, theirs = [str(name) for name in assessors], people["assessor"].astype(str).tolist()
    places = places_among(ours, theirs)
    if np.mean(places >= 0) < 0.5:
        raise InputError(
            f"The table of people lists only {np.sum(places >= 0):,} of the {len(ours):,} assessors. The "
            f"ratings have {listed(np.array(ours)[places < 0], 3)}, and the table has {listed(theirs, 3)}. "
            "Use the same ids."
        )
    return (
        people.drop(columns="assessor")
        .reset_index(drop=True)
        .reindex(places)
        .set_axis(pd.Index(ours, name="assessor"))
    )


def traits_of(ratings: pd.DataFrame) -> pd.DataFrame | None:
    """The traits that were read with the ratings, in the form that `read_people` gives."""
    if not (names := [name for name in ratings.attrs.get("traits", ()) if name in ratings]):
        return None
    people = ratings[["assessor", *names]].drop_duplicates("assessor").reset_index(drop=True)
    return people.astype({"assessor": str})


def named_traits(entries: Entries, options: ReadOptions) -> dict[str, pd.Series]:
    """One value an assessor, for each trait that the user named."""
    table, traits = entries.table, {}
    for name in options.trait:
        if not table.matching(name) and len(rows := np.flatnonzero(rows_labelled(table, name))) == 1:
            codes = table.cells[entries.column, rows[0]]
        else:
            name, codes = table.names[table.column(name)], entries.cells(table.column(name))
        values = _values(table.texts, codes)
        if (
            fault := "a name that the ratings use"
            if name in (*COLUMNS, "scale")
            else _why_no_trait(name, values, named=True)
        ):
            raise InputError(f"{quoted(name)} in {table.source} cannot be a trait: {fault}.")
        _refuse_doubtful_thousands(table, name, codes)
        traits[name] = _one_each(table, name, values, entries.assessor.codes, table.rows[entries.row])
    return traits


def _values(texts: pa.Array, cells: Codes) -> pd.Series:
    """Numbers, or else categories that are joined whatever their case. "None" is an answer."""
    places, codes = distinct(cells)
    typed = texts.take(codes)
    numbers, absent = plain_numbers(ungrouped(typed)), is_missing(typed) & ~matches(typed, "none|nil")
    if np.isfinite(numbers[~absent]).all():
        return pd.Series(numbers[places])
    keys = pc.replace_substring_regex(
        pc.utf8_lower(pc.utf8_normalize(typed, "NFKD")), r"\s+|\.$", ""
    ).to_pandas()
    spelled = typed.to_pandas().groupby(keys).transform("first").mask(absent)
    return pd.Series(pd.Categorical(spelled).take(places))


def _refuse_doubtful_thousands(table: Table, name: str, cells: Codes) -> None:
    typed = table.texts.take(distinct(cells)[1])
    if (doubtful := ambiguous(table, typed)).any():
        found = quoted(typed[int(doubtful.argmax())])
        raise InputError(f"The trait {quoted(name)} in {table.source} holds {found}. {RETYPE}")


def _why_no_trait(name: str, values: pd.Series, *, named: bool) -> str:
    counts = values.value_counts()
    if counts.empty:
        return "empty"
    said = words(name)
    if not named and said and (said[-1] in _IDENTIFYING or said[0] in (*_IDENTIFYING, *REMARK)):
        return "identifies people, or is free text"
    if values.dtype != "category":
        return "identifies people" if counts.index.min() > 1e6 and counts.max() == 1 else ""
    texts = counts.index.astype(str)
    if len(slips := texts[np.isnan(plain_numbers(pa.array(list(texts))))]) < len(texts) / 10:
        raise InputError(f"The trait {quoted(name)} has {quoted(slips[0])} among its numbers. Correct it.")
    mostly_single = len(counts) > 4 and (counts == 1).mean() > 0.7
    if texts.str.contains(r"\S@\S").any() or mostly_single or len(counts) > MOST_CATEGORIES:
        return "identifies people, or is free text"
    return ""


def _one_each(
    table: Table,
    name: str,
    values: pd.Series,
    assessor: Codes,
    rows: NDArray[np.intp],
) -> pd.Series:
    """A trait may be given on only one of an assessor's rows."""
    each = values.groupby(assessor).first()
    if (
        differs := (values.notna() & (values != each.take(assessor).reset_index(drop=True))).to_numpy()
    ).any():
        raise InputError(
            f"Row {rows[differs.argmax()]} of {table.source} gives an assessor a second, different value of "
            f"{quoted(name)}. A trait has one value for each assessor: correct it, or leave it out."
        )
    return each.reset_index(drop=True)
