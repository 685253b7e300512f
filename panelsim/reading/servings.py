"""Sessions and serving positions, and ratings that the file does not tell apart."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import distinct
from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.files.questions import Choice, Question
from panelsim.files.words import listed, quoted
from panelsim.reading import headings
from panelsim.reading.columns import Columns, varies
from panelsim.reading.crossing import key_of
from panelsim.reading.entries import Entries, Labels, describe, labels_in, sorted_naturally
from panelsim.reading.options import LONG, ReadOptions
from panelsim.reading.vocabulary import words
from panelsim.runtime.errors import InputError

Whole = NDArray[np.integer]
MOST_SERVINGS = 10_000
MOST_OFFERED = 4  # of a column's values, to choose among


@dataclass(frozen=True)
class Servings:
    session: Whole  # from 1
    position: Whole  # from 1; 0 where unknown
    origins: dict[str, str] = field(default_factory=dict)


def find_servings(entries: Entries, options: ReadOptions) -> Servings:
    roles = entries.roles
    columns = tuple(column for column in roles.session if varies(entries.cells(column)))
    session = _sessions(entries, columns) if entries.session is None else entries.session
    position, notes = _positions(entries, session, options)
    entries.table.account.notes += notes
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
    for role, used in found.items():
        entries.table.use(used, role)
    origins = {role: describe(entries.table, each) for role, each in found.items() if each}
    return Servings(session, position, origins)


def stated_sessions(entries: Entries) -> Whole | None:
    return _sessions(entries, entries.roles.session) if entries.roles.session else None


def _sessions(entries: Entries, columns: Columns) -> Whole:
    """Small whole numbers are kept. Other labels are numbered in order."""
    if not columns:
        return np.ones(len(entries.row), np.int32)
    labels = labels_in(entries.table, columns, entries.row, "session")
    numbers = plain_numbers(labels.names)
    if np.isin(numbers, np.arange(1, 1000)).all():
        return numbers.astype(np.int32)[labels.codes]
    if 0 < (odd := np.isnan(numbers)[labels.codes]).mean() < 0.05:
        entry = int(odd.argmax())
        place = entries.table.place(columns[0], int(entries.row[entry]))
        raise InputError(f"{place} holds {quoted(labels.name(entry))} among numbered sessions. Correct it.")
    numbered = (
        len(labels.names) < 1000 and pc.all(pc.match_substring_regex(labels.names, r"^\D*\d[^/.]*$")).as_py()
    )
    return (sorted_naturally(labels) if numbered else labels).codes + 1


def _positions(entries: Entries, session: Whole, options: ReadOptions) -> tuple[Whole, list[str]]:
    unknown = np.zeros(len(entries.row), np.int32) if entries.position is None else entries.position
    if not entries.roles.position:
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
        raise Question(
            f"{table.place(column, int(entries.row[entry]))} holds {quoted(texts[places[entry]])}, which is "
            "not a serving position. Correct it.",
            [Choice("that column is not the serving order", {"ignore_column": [table.names[column]]})],
        )
    position = np.nan_to_num(numbers + (numbers == 0).any()).astype(np.int32)[places]
    ranked = not options.position_column and {"rank", "rang"} & set(words(table.names[column]))
    if ranked and _follows_liking(entries, session, position):
        return unknown, [f"{name} ranks the products by liking, so it is not the serving order."]
    return position, []


def _follows_liking(entries: Entries, session: Whole, position: Whole) -> bool:
    sitting = key_of(entries.assessor.codes, session)
    order = np.argsort(key_of(sitting, position))
    steps = np.sign(np.diff(entries.rating[order]))[np.diff(sitting[order]) == 0]
    return bool(np.abs(steps).sum() >= 12 and abs(steps.sum()) > 0.8 * np.abs(steps).sum())


def _servings(entries: Entries, session: Whole, position: Whole) -> Whole:
    """What tells one serving from another: its position or, where that is unknown, its product."""
    slot = np.where(position > 0, position + len(entries.product.names), entries.product.codes)
    return key_of(entries.assessor.codes, session, slot)


def _first_repeat(key: Whole) -> tuple[int, int] | None:
    if (key[1:] > key[:-1]).all() or np.diff(np.sort(key)).all():
        return None
    second = int(pd.Index(key).duplicated().argmax())
    return int((key == key[second]).argmax()), second


def _clash(entries: Entries, session: Whole, position: Whole) -> tuple[int, int] | None:
    return _first_repeat(_servings(entries, session, position))


def _clash_error(entries: Entries, session: Whole, position: Whole, clash: tuple[int, int]) -> Question:
    first, second = clash
    table, roles, who = entries.table, entries.roles, quoted(entries.assessor.name(first))
    rows = entries.two_rows(first, second)
    same_product = entries.product.codes[first] == entries.product.codes[second]
    if same_product:
        problem = f"{rows} both have assessor {who} rating {quoted(entries.product.name(first))}"
        otherwise = [Choice("they are true replicates", {"repeats": True})]
    else:
        problem = f"{rows} both give assessor {who} a sample in position {position[first]}"
        names = [table.names[column] for column in roles.position]
        otherwise = [Choice("that is not the serving order", {"ignore_column": names})] * bool(names)
    telling = _telling_column(entries, _servings(entries, session, position), clash)
    if telling is None:
        return Question(
            f"{problem}, and no session column tells them apart. If one is a slip, remove it.", otherwise
        )
    name, values = table.names[telling], table.texts.take(pd.unique(entries.cells(telling))).to_pylist()
    values = sorted(values, key=headings.liking_rank)[:MOST_OFFERED]
    if same_product and entries.layout == LONG:
        joined = [table.names[column] for column in (*roles.product, telling)]
        otherwise = [Choice("it is part of the product", {"product_column": joined})]
    one = [
        Choice(
            f"it marks separate studies or questions, and you want {quoted(value)}",
            {"where": [f"{name}={value}"]},
        )
        for value in values
    ]
    sessions = [table.names[column] for column in (*roles.session, telling)]
    return Question(
        f"{problem}; they differ in {quoted(name)}.",
        [
            one[0],
            Choice("it marks sittings of the same people", {"session_column": sessions}),
            *otherwise,
            *one[1:],
        ],
        shown=len(one) + len(otherwise) + 1,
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
            if _first_repeat(key_of(servings, places)) is None:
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
            both = [table.names[each] for each in (column, *entries.roles.assessor)]
            raise Question(
                f"{entries.two_rows(first, second)} put assessor {quoted(entries.assessor.name(first))} in "
                f"both {listed([study.name(first), study.name(second)])} of {quoted(name)}.",
                [
                    Choice("you want one of them", {"where": [f"{name}={study.name(first)}"]}),
                    Choice("a code is always the same person", {"session_column": name}),
                    Choice("each has its own people", {"assessor_column": both}),
                ],
            )
