"""Choosing rows, and finding the columns that say who rated what, and when."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes, distinct, matches
from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.options import Condition, ReadOptions
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import words
from panelsim.runtime.errors import InputError

Columns = tuple[int, ...]


@dataclass(frozen=True)
class Roles:
    """Several columns may be joined into one role. An empty tuple means that none was found."""

    assessor: Columns
    product: Columns
    session: Columns
    replicate: Columns
    position: Columns
    traits: Columns = ()
    rivals: dict[str, Columns] = field(default_factory=dict)  # columns named equally well for a role

    @property
    def taken(self) -> Columns:
        return (*self.assessor, *self.product, *self.session, *self.replicate, *self.position, *self.traits)


def select(table: Table, options: ReadOptions) -> Table:
    """Apply --where, --ignore-row and --ignore-column."""
    if not any(words(each.column) in (("status",), ("response", "type")) for each in options.where):
        table = _without_trial_responses(table)
    for condition in options.where:
        table = _select_rows(table, condition)
    for label in options.ignore_row:
        if not (unwanted := rows_labelled(table, label)).any() or unwanted.all():
            raise InputError(f"{quoted(label)} labels none or all of the rows of {table.source}: correct it.")
        table = table.without_rows(unwanted, "named in --ignore-row", [label])
    ignored = {column for name in options.ignore_column for column in _headed(table, name)}
    if len(ignored) == len(table.names):
        raise InputError(f"--ignore-column leaves no columns of {table.source}.")
    return table.without_columns(ignored, "named in --ignore-column")


def _headed(table: Table, name: str) -> list[int]:
    """A survey may ask the very same question several times."""
    found = table.matching(name)
    return found if len({table.names[column] for column in found}) == 1 else [table.column(name)]


def _without_trial_responses(table: Table) -> Table:
    """Qualtrics exports the author's own previews and its made-up test responses among the real ones."""
    columns = (
        [*table.matching("Status"), *table.matching("Response Type")] if table.matching("Finished") else []
    )
    for column in columns[:1]:
        places, codes = distinct(table.cells[column])
        trial = matches(table.texts.take(codes), "survey (preview|test)|spam")
        if not trial.all():
            return table.without_rows(trial[places], "a preview, a test or spam, says the survey tool")
    return table


def rows_labelled(table: Table, label: str) -> NDArray[np.bool_]:
    """By the first of the leading columns that holds the label. Failing that, 33-42 numbers the rows."""
    for codes in table.cells[:3]:
        places, used = distinct(codes)
        if (found := _equal(table.texts.take(used), label)).any():
            return found[places]
    first, last = map(int, run.groups()) if (run := re.fullmatch(r"(\d{1,9})-(\d{1,9})", label)) else (0, 0)
    return (first <= table.rows) & (table.rows <= last)


def _select_rows(table: Table, condition: Condition) -> Table:
    column = table.column(condition.column)
    places, codes = distinct(table.cells[column])
    texts = table.texts.take(codes)
    chosen = np.zeros(len(codes), bool)
    for value in condition.values:
        found = _equal(texts, value)
        if not found.any():
            raise InputError(
                f"No row of {table.source} has {quoted(value)} in the column {quoted(table.names[column])}. "
                f"It holds {headings_listed(texts[:1000].to_pylist())}: correct --where."
            )
        chosen |= found
    if not condition.wanted and chosen.all():
        raise InputError(f"--where leaves no rows of {table.source}.")
    table.use([column], "selects rows")
    return table.without_rows((chosen != condition.wanted)[places], "not selected by --where")


def _equal(texts: pa.Array, value: str) -> NDArray[np.bool_]:
    """Whatever the letter case. The number 1 is also 1.0, but not the code 001 if both are there."""
    spaced = pc.replace_substring_regex(pc.utf8_lower(texts), r"[\s\xa0]+", " ")
    typed = pc.equal(spaced, " ".join(value.lower().split())).to_numpy(zero_copy_only=False)
    return typed if typed.any() else plain_numbers(texts) == plain_numbers(pa.array([value]))


def find_roles(table: Table, options: ReadOptions) -> Roles:
    given = {
        "assessor": options.assessor_column,
        "product": options.product_column,
        "session": options.session_column,
        "replicate": (),
        "position": (options.position_column,) if options.position_column else (),
        "rating": [name for name in [options.rating_column] if name and names_one_column(table, name)],
        "traits": [name for name in options.trait if table.matching(name)],  # or else it labels a row
    }
    found = {role: tuple(map(table.column, names)) for role, names in given.items()}
    taken = [column for columns in found.values() for column in columns]
    if len(set(taken)) < len(taken):
        twice = next(column for column in taken if taken.count(column) > 1)
        raise InputError(f"The options name the column {quoted(table.names[twice])} twice. Give it one part.")
    ranks = {
        "assessor": headings.assessor_rank,
        "product": headings.product_rank,
        "session": headings.session_rank,
        "replicate": headings.replicate_rank,
        "position": headings.position_rank,
    }
    # The columns of a very wide table are people, and its few described columns come first.
    free = [column for column in range(min(len(table.names), 2000)) if column not in taken]
    best = {role: _likeliest(table, free, rank) for role, rank in ranks.items() if not found[role]}
    rivals = {role: columns for role, columns in best.items() if len(columns) > 1}
    return Roles(
        **{role: found[role] or best[role][:1] for role in ranks}, traits=found["traits"], rivals=rivals
    )


def names_one_column(table: Table, name: str) -> bool:
    """And not a question that heads a column for each product."""
    found = table.matching(name)
    return len(found) == 1 or (len(found) > 1 and table.names[found[0]] == table.names[found[1]])


def _likeliest(table: Table, free: Sequence[int], rank_of: Callable[[str], headings.Rank | None]) -> Columns:
    """The best-named of the columns that vary."""
    ranks = {
        column: (not varies(table.cells[column]), rank)
        for column in free
        if (rank := rank_of(table.names[column])) is not None and not _is_empty(table, column)
    }
    return tuple(column for column, rank in ranks.items() if rank == min(ranks.values()))


def refuse_rivals(table: Table, roles: Roles, rated_rows: NDArray[np.intp]) -> None:
    """The choice between equally named columns matters only if they group the ratings differently."""
    for role, columns in roles.rivals.items():
        first, *others = (pd.factorize(table.cells[column][rated_rows])[0] for column in columns)
        if getattr(roles, role) and not all(np.array_equal(first, other) for other in others):
            names = [table.names[column] for column in columns]
            raise which_column(table, names, "session" if role == "replicate" else role)


def which_column(
    table: Table, names: Sequence[str], role: str, *more: Choice, with_it: Mapping[str, Any] | None = None
) -> Question:
    option, what = f"{role}_column", "liking" if role == "rating" else role
    choices = [
        Choice(f"{quoted(name)} holds the {what}", {option: name, **(with_it or {})}) for name in names
    ]
    could = "could each be" if len(names) > 1 else "could be"
    return Question(
        f"In {table.source}, {headings_listed(names, 40)} {could} the {role}: choose with --{role}-column "
        "NAME.",
        [*choices[:5], *more, *choices[5:]],
        shown=min(len(names), 5) + len(more),
    )


def varies(codes: Codes) -> bool:
    return bool((codes != codes[0]).any())


def _is_empty(table: Table, column: int) -> bool:
    codes = table.cells[column]
    if varies(codes):
        return False
    return bool(codes[0] == BLANK or is_missing(table.texts.take(codes[:1]))[0])
