"""Sessions and serving positions, and ratings that the file does not tell apart."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import distinct
from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.files.words import listed, quoted
from panelsim.reading import headings
from panelsim.reading.columns import Columns, varies
from panelsim.reading.entries import Entries, Labels, labels_in, sorted_naturally
from panelsim.reading.long import describe
from panelsim.reading.options import LONG, ReadOptions
from panelsim.reading.vocabulary import words
from panelsim.runtime.errors import InputError

Whole = NDArray[np.integer]
MOST_SERVINGS = 10_000


@dataclass(frozen=True)
class Servings:
    session: Whole  # from 1
    position: Whole  # from 1; 0 where unknown
    origins: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def find_servings(entries: Entries, options: ReadOptions) -> Servings:
    roles = entries.roles
    columns = tuple(column for column in roles.session if varies(entries.cells(column)))
    session = _sessions(entries, columns)
    position, notes = _positions(entries, session, options)
    clash = _clash(entries, session, position)
    if clash is not None and roles.replicate:
        columns += roles.replicate
        session = _sessions(entries, columns)
        clash = _clash(entries, session, position)
    if clash is not None and not options.repeats:
        raise _clash_error(entries, session, position, clash)
    if not options.repeats:
        _refuse_reused_codes(entries)
    found = {"session": columns, "position": roles.position if position.any() else ()}
    origins = {role: describe(entries.table, each) for role, each in found.items() if each}
    return Servings(session, position, origins, notes)


def _sessions(entries: Entries, columns: Columns) -> Whole:
    """Small whole numbers are kept. Other labels are numbered in order."""
    if not columns:
        return np.ones(len(entries.row), np.int32)
    labels = labels_in(entries.table, columns, entries.row, "session")
    numbers = plain_numbers(labels.names)
    if np.isin(numbers, np.arange(1, 1000)).all():
        return numbers.astype(np.int32)[labels.codes]
    numbered = (
        len(labels.names) < 1000 and pc.all(pc.match_substring_regex(labels.names, r"^\D*\d[^/.]*$")).as_py()
    )
    return (sorted_naturally(labels) if numbered else labels).codes + 1


def _positions(entries: Entries, session: Whole, options: ReadOptions) -> tuple[Whole, list[str]]:
    unknown = np.zeros(len(entries.row), np.int32)
    if not entries.roles.position or entries.layout != LONG:
        return unknown, []
    table, column = entries.table, entries.roles.position[0]
    name = quoted(table.names[column])
    places, codes = distinct(entries.cells(column))
    each_assessor = np.zeros(len(entries.assessor.names), np.int32)
    each_assessor[entries.assessor.codes] = places
    if (each_assessor[entries.assessor.codes] == places).all():
        return unknown, [f"{name} is the same for all of an assessor's samples."] * (len(codes) > 1)
    texts = table.texts.take(codes)
    numbers = plain_numbers(pc.replace_substring_regex(texts, r"(\d)(st|nd|rd|th)$", r"\1"))
    if not options.position_column and len(codes) == len(places) > 2 * len(entries.product.names):
        return unknown, [f"{name} only numbers the rows."]
    faulty = ~np.isin(numbers, np.arange(MOST_SERVINGS)) & ~is_missing(texts)
    if faulty.any():
        entry = int(faulty[places].argmax())
        raise InputError(
            f"{table.place(column, int(entries.row[entry]))} holds {quoted(texts[places[entry]])}, which is "
            f"not a serving position. Correct it, or leave the column out with --ignore-column {name}."
        )
    position = np.nan_to_num(numbers + (numbers == 0).any()).astype(np.int32)[places]
    ranked = not options.position_column and {"rank", "rang"} & set(words(table.names[column]))
    if ranked and _follows_liking(entries, session, position):
        return unknown, [f"{name} ranks the products by liking, so it is not the serving order."]
    return position, []


def _follows_liking(entries: Entries, session: Whole, position: Whole) -> bool:
    sitting = _key(entries.assessor.codes, session)
    order = np.argsort(_key(sitting, position))
    steps = np.sign(np.diff(entries.rating[order]))[np.diff(sitting[order]) == 0]
    return bool(np.abs(steps).sum() >= 12 and abs(steps.sum()) > 0.8 * np.abs(steps).sum())


def _key(first: Whole, *others: Whole) -> Whole:
    key = first.astype(np.int64)
    for other in others:
        if key.max() > np.iinfo(np.int32).max:
            key = pd.factorize(key)[0]
        key *= int(other.max()) + 1
        key += other
    return key


def _servings(entries: Entries, session: Whole, position: Whole) -> Whole:
    """What tells one serving from another: its position or, where that is unknown, its product."""
    slot = np.where(position > 0, position + len(entries.product.names), entries.product.codes)
    return _key(entries.assessor.codes, session, slot)


def _first_repeat(key: Whole) -> tuple[int, int] | None:
    if (key[1:] > key[:-1]).all() or np.diff(np.sort(key)).all():
        return None
    second = int(pd.Index(key).duplicated().argmax())
    return int((key == key[second]).argmax()), second


def _clash(entries: Entries, session: Whole, position: Whole) -> tuple[int, int] | None:
    return _first_repeat(_servings(entries, session, position))


def _clash_error(entries: Entries, session: Whole, position: Whole, clash: tuple[int, int]) -> InputError:
    first, second = clash
    table, who = entries.table, quoted(entries.assessor.name(first))
    rows = entries.two_rows(first, second)
    same_product = entries.product.codes[first] == entries.product.codes[second]
    if same_product:
        problem = f"{rows} both have assessor {who} rating {quoted(entries.product.name(first))}"
        otherwise = "If they are true replicates, add --repeats; if one is a slip, remove it."
    else:
        problem = f"{rows} both give assessor {who} a sample in position {position[first]}"
        column = describe(table, entries.roles.position)
        otherwise = f"If {column} is not the serving order, add --ignore-column {column}."
    telling = _telling_column(entries, _servings(entries, session, position), clash)
    if telling is None:
        return InputError(
            f"{problem}, and no session column (--session-column) tells them apart. {otherwise}"
        )
    name, value = table.names[telling], table.text(entries.cells(telling)[first])
    joined = " ".join(
        f"--product-column {quoted(table.names[each])}" for each in (*entries.roles.product, telling)
    )
    return InputError(
        f"{problem}; they differ in {quoted(name)}. If that marks separate studies or questions, choose one "
        f"with --where {quoted(f'{name}={value}')}. If it marks sittings of the same people, add "
        f"--session-column {quoted(name)}. "
        + (
            f"If it is part of the product, add {joined}."
            if same_product and entries.layout == LONG
            else otherwise
        )
    )


def _telling_column(entries: Entries, servings: Whole, clash: tuple[int, int]) -> int | None:
    """The unused column with the fewest values that tells all the servings apart."""
    sizes = {}
    for column in set(range(len(entries.table.names))) - {*entries.roles.taken, *np.unique(entries.column)}:
        cells = entries.cells(column)
        if cells[clash[0]] != cells[clash[1]] and cells.all():
            places, codes = distinct(cells)
            if len(codes) > min(100, len(cells) / 2) or is_missing(entries.table.texts.take(codes)).any():
                continue
            if _first_repeat(_key(servings, places)) is None:
                sizes[column] = len(codes)
    return min(sizes, key=lambda column: (sizes[column], column), default=None)


def _refuse_reused_codes(entries: Entries) -> None:
    """Studies often number their own people from 1, so one code in two studies may be two people."""
    table = entries.table
    for column, name in enumerate(table.names[:2000]):
        noun = "".join(word for word in words(name) if word not in ("id", "name", "code", "no", "number"))
        if noun not in headings.STUDY or column in entries.roles.taken or (entries.column == column).any():
            continue
        places, codes = distinct(entries.cells(column))
        study, last = Labels(places, table.texts.take(codes)), np.zeros(len(entries.assessor.names), np.intp)
        last[entries.assessor.codes] = np.arange(len(places))
        elsewhere = places != places[last[entries.assessor.codes]]
        if elsewhere.any() and len(codes) < len(places) / 2:
            first = int(elsewhere.argmax())
            second = int(last[entries.assessor.codes[first]])
            both = " ".join(
                f"--assessor-column {quoted(table.names[each])}" for each in (column, *entries.roles.assessor)
            )
            raise InputError(
                f"{entries.two_rows(first, second)} put assessor {quoted(entries.assessor.name(first))} in "
                f"both {listed([study.name(first), study.name(second)])} of {quoted(name)}. Choose one with "
                f"--where {quoted(f'{name}={study.name(first)}')}. To use all, add --session-column "
                f"{quoted(name)} if a code is always the same person, or {both} if not."
            )
