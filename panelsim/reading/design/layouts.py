"""The two layouts of a design file, each turned into one list of servings."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes
from panelsim.files.numbers import is_missing, plain_numbers
from panelsim.files.words import listed, quoted
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import PRODUCT, naming, vocabulary, words
from panelsim.runtime.errors import InputError

ASSESSOR = vocabulary("assessor consumer panelist panellist subject judge user respondent participant taster")
SESSION = vocabulary("session sitting day")
POSITION = vocabulary("position pos order rank sequence period serving")
_ORDINALS = vocabulary("first second third fourth fifth sixth seventh eighth ninth tenth")
_CODE = re.compile(r"(sample|product|cup|blind|blinding|3digit)?code")
_SERVING = re.compile(
    rf"(?:(?:session|sitting|day|s)(?P<session>\d+))?"
    rf"(?P<noun>(?:{'|'.join((*POSITION, *PRODUCT))}|code|p|v|x)*)"
    rf"(?:(?P<number>\d+)(?:st|nd|rd|th)?|(?P<word>{'|'.join(_ORDINALS)}|warmup))(?P<after>sample|product|code|served)?"
)


@dataclass(frozen=True)
class Servings:
    """One entry a serving. Labels are codes into the table's texts, and BLANK where there is no column."""

    row: NDArray[np.intp]  # of the table
    assessor: Codes  # or, where nobody is named, minus the row's number
    session: Codes
    position: NDArray[np.float64]
    product: Codes
    code: Codes
    read_as: str


def is_heading(name: str) -> bool:
    return any(naming(name, nouns) for nouns in (ASSESSOR, SESSION, POSITION, PRODUCT))


def servings_of(table: Table) -> Servings:
    across = {
        column: found
        for column, name in enumerate(table.names)
        if (found := _SERVING.fullmatch("".join(words(name))))
    }
    product = _column(table, PRODUCT)
    return _wide(table, across) if len(across) > 1 or product is None else _long(table, product)


def _column(table: Table, nouns: tuple[str, ...]) -> int | None:
    """The column named by the earliest of `nouns`. A name is preferred to a code."""
    found = {column: match for column, name in enumerate(table.names) if (match := naming(name, nouns))}
    rank = {column: (nouns.index(noun), form == "code") for column, (noun, form) in found.items()}
    best = [column for column in rank if rank[column] == min(rank.values())]
    if len(best) > 1:
        names = listed(table.names[column] for column in best)
        raise InputError(f"{table.source} has several {nouns[0]} columns: {names}. Remove all but one.")
    return best[0] if best else None


def _filled(table: Table, column: int | None) -> Codes:
    if column is None:
        return np.full(len(table.rows), BLANK, np.int32)
    if (table.cells[column] == BLANK).any():
        raise InputError(f"{table.place(column, int(table.cells[column].argmin()))} is empty. Fill it in.")
    return table.cells[column]


def assessor_column(table: Table) -> int | None:
    found = _column(table, ASSESSOR)
    return _column(table, ("block", "id")) if found is None else found


def _long(table: Table, product: int) -> Servings:
    assessor, session = assessor_column(table), _column(table, SESSION)
    if assessor is None:
        raise InputError(
            f"{table.source} has no assessor column among {listed(table.names)}. Name one 'assessor'."
        )
    placed = [column for column, name in enumerate(table.names) if set(words(name)) & set(POSITION)]
    placed = [column for column in placed if "position" in words(table.names[column])] or placed
    if len(placed) > 1:
        names = listed(table.names[column] for column in placed)
        raise InputError(f"{table.source} has several position columns: {names}. Remove all but one.")
    row = np.arange(len(table.rows))
    position, order = row + 1.0, "no position column, so the rows are taken to be in serving order"
    if placed:
        position, order = (
            plain_numbers(table.texts)[table.cells[placed[0]]],
            f"position {quoted(table.names[placed[0]])}",
        )
        if (wrong := ~((position >= 0) & (position % 1 == 0))).any():
            raise InputError(f"{table.place(placed[0], int(wrong.argmax()))} must be a whole number, from 1.")
    named = [column for column, name in enumerate(table.names) if _CODE.fullmatch("".join(words(name)))]
    code = next((column for column in named if column != product), None)
    roles = {"assessor": assessor, "session": session, "product": product, "code": code}
    parts = [f"{role} {quoted(table.names[column])}" for role, column in roles.items() if column is not None]
    read_as = f"Read {table.source} as one row a serving: {', '.join(parts)}, {order}."
    labels = [_filled(table, column) for column in roles.values()]
    if session is not None and (gaps := is_missing(table.texts)[labels[1]]).any():
        raise InputError(f"{table.place(session, int(gaps.argmax()))} names no session. Fill it in.")
    return Servings(row, labels[0], labels[1], position.astype(float), labels[2], labels[3], read_as)


def _wide(table: Table, across: dict[int, re.Match[str]]) -> Servings:
    coded = [column for column, found in across.items() if "code" in found[0]]
    columns = [column for column in across if column not in coded]
    if not columns:
        columns, coded = coded, []
    places = [_place(across[column]) for column in columns]
    assessor, session = assessor_column(table), _column(table, SESSION)
    if assessor is None and not table.names[0]:
        assessor = 0
    # Headings such as 1, 2, 3 or P1, P2, P3 could also be a first row of products.
    plain = all(across[column]["noun"] in ("", "p") and across[column]["number"] for column in columns)
    if len(columns) < 2 or len(set(places)) < len(places) or (plain and assessor is None):
        raise InputError(
            f"Cannot tell the servings from the columns of {table.source}: {listed(table.names)}. A design "
            "has either a row for each serving, under the headings assessor, position and product, or a row "
            "for each assessor, under the headings assessor, position 1, position 2 and so on, with a "
            "product in each cell."
        )
    products = table.cells[columns].T
    # A mark such as NA means that nothing is served, unless some assessor begins with it.
    nothing = is_missing(table.texts)
    nothing[products[:, 0]] = False
    nothing[BLANK] = True
    served = ~nothing[products]
    _refuse_products_as_headings(table, columns, places, served)
    row, place = np.nonzero(served)
    sessions, positions = np.array(places, np.int32).T
    code_at = {_place(across[column]): column for column in coded}
    codes = table.cells[[code_at[each] for each in places]].T if set(code_at) >= set(places) else 0 * products
    labels = (
        _filled(table, assessor) if assessor is not None else -np.arange(1, len(products) + 1, dtype=np.int32)
    )
    sitting = _filled(table, session)[row] if session is not None else -sessions[place]
    first, last = quoted(table.names[columns[0]]), quoted(table.names[columns[-1]])
    read_as = f"Read {table.source} as one row a sitting, in serving order under {first} to {last}."
    return Servings(
        row, labels[row], sitting, positions[place] * 1.0, products[served], codes[served], read_as
    )


def _place(heading: re.Match[str]) -> tuple[int, int]:
    """A heading's session, or 0, and its position."""
    position = (
        int(heading["number"][:9]) if heading["number"] else ("warmup", *_ORDINALS).index(heading["word"])
    )
    return int((heading["session"] or "0")[:9]), position


def _refuse_products_as_headings(
    table: Table, columns: list[int], places: list[tuple[int, int]], served: NDArray[np.bool_]
) -> None:
    """A table with a column for each product has gaps inside its rows, ticks, or ranks under P1, P2..."""
    begins = np.append(True, np.diff([session for session, _ in places]) != 0)
    gaps = served & ~np.roll(served, 1, axis=1) & ~begins | ~served.any(axis=1, keepdims=True)
    values = plain_numbers(table.texts)[table.cells[columns].T][served]
    ranks = words(table.names[columns[0]])[0] == "p" and np.isfinite(values).all()
    if gaps.any() or ranks or np.isin(values, (0, 1)).all():
        row, place = np.argwhere(gaps)[0] if gaps.any() else (0, 0)
        problem = (
            "has nothing served before it" if gaps.any() else "may hold a tick or a rank and not a product"
        )
        raise InputError(
            f"{table.place(columns[place], row)} {problem}. "
            "Head the columns position 1, position 2 and so on, "
            "and fill each row from the left with the products in serving order."
        )
