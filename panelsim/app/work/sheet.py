"""A ratings file as the reader understood it, or as far as it got."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from panelsim.files.questions import Choice, Question
from panelsim.runtime.errors import InputError

MOST_ROWS = 30
MOST_COLUMNS = 100
LONGEST_CELL = 120


class Column(NamedTuple):
    heading: str = ""
    role: str = ""
    reason: str = ""  # for leaving it out


@dataclass(frozen=True)
class Sheet:
    cells: list[list[str]] = field(default_factory=list)  # its top left corner
    columns: dict[int, Column] = field(default_factory=dict)  # numbered from 1, like the rows
    header_rows: list[int] = field(default_factory=list)
    rows_left_out: dict[int, str] = field(default_factory=dict)
    read_as: str = ""  # empty if the reader stopped
    products: tuple[str, ...] = ()
    counts: dict[str, Any] = field(default_factory=dict)
    problem: str = ""
    choices: tuple[Choice, ...] = ()


def read_sheet(name: str, options: dict[str, Any]) -> Sheet:
    from panelsim.reading.options import ReadOptions
    from panelsim.reading.read import read_with

    try:
        reading = read_with(name, ReadOptions.parse(**options))
    except Question as stop:
        sheet = _shown(stop.account) if stop.account else Sheet()
        return replace(sheet, problem=stop.question, choices=stop.choices)
    except InputError as error:
        return replace(_unmarked(name, options), problem=str(error))
    return replace(
        _shown(reading.account),
        read_as=reading.ratings.attrs["read_as"],
        products=tuple(reading.ratings["product"].cat.categories),
        counts=reading.summary(),
    )


def _unmarked(name: str, options: dict[str, Any]) -> Sheet:
    from panelsim.files.sources import read_grid
    from panelsim.reading.account import Account
    from panelsim.reading.options import ReadOptions

    with suppress(InputError):
        opening = ReadOptions.parse(sheet=options.get("sheet"), encoding=options.get("encoding"))
        return _shown(Account(read_grid(name, opening.sheet, opening.encoding)))
    return Sheet()


def _shown(account: Any) -> Sheet:
    corner = account.cells().iloc[:MOST_ROWS, :MOST_COLUMNS].to_numpy().tolist()
    left_out = account.rows_left_out().head(MOST_ROWS)
    return Sheet(
        [[cell[:LONGEST_CELL] for cell in row] for row in corner],
        {int(number): Column(*rest) for number, *rest in account.columns().itertuples(index=False)},
        [int(row) for row in account.header_rows],
        dict(zip(left_out["row"].tolist(), left_out["reason"].tolist(), strict=True)),
    )
