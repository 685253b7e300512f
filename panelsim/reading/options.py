"""The options that settle how a ratings file is read."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from panelsim.files.grid import as_text
from panelsim.files.text import encoding_named
from panelsim.files.words import listed, quoted
from panelsim.runtime.errors import InputError

LONG, ASSESSORS_IN_ROWS, PRODUCTS_IN_ROWS = LAYOUTS = ("long", "assessors-in-rows", "products-in-rows")

_END = r"(-?\d+(?:\.\d+)?)"
_SCALE = re.compile(rf"{_END}\s*(?:-|–|:|,|\.\.|to|\s)\s*\+?{_END}")


@dataclass(frozen=True)
class Condition:
    """Rows whose `column` holds one of `values`, or, unless `wanted`, none of them."""

    column: str
    values: tuple[str, ...]
    wanted: bool = True


@dataclass(frozen=True)
class ReadOptions:
    layout: str | None = None
    assessor_column: tuple[str, ...] = ()
    product_column: tuple[str, ...] = ()
    rating_column: str | None = None
    position_column: str | None = None
    session_column: tuple[str, ...] = ()
    ignore_column: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    scale: tuple[float, float] | None = None
    reverse: bool = False
    missing: tuple[str, ...] = ()
    repeats: bool = False
    sheet: str | int | None = None
    encoding: str | None = None
    labels: tuple[str, ...] = ()
    design: Any = None  # a path or a DataFrame
    ignore_row: tuple[str, ...] = ()
    is_product: tuple[str, ...] = ()
    rename: tuple[tuple[str, str], ...] = ()
    trait: tuple[str, ...] = ()

    @property
    def ends_of_labels(self) -> tuple[float, float]:
        """Labels count from 1, or from the low end of a stated scale."""
        low, high = self.scale or (1, len(self.labels))
        if high - low + 1 != len(self.labels):
            raise InputError(
                f"--labels lists {len(self.labels)} points, but the scale is {low:g} to {high:g}. List every "
                "point, used or not, or leave out --scale."
            )
        return low, high

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """From the looser forms that Python callers and the command line give."""
        parsers: dict[str, Callable[[Any], Any]] = {
            "layout": _parse_layout,
            "where": _parse_where,
            "scale": parse_scale,
            **dict.fromkeys(["rating_column", "position_column"], as_text),
            **dict.fromkeys(["assessor_column", "product_column", "session_column"], _as_texts),
            **dict.fromkeys(["ignore_column", "ignore_row", "is_product", "missing", "trait"], _as_texts),
            "encoding": lambda name: encoding_named(str(name)),
            "labels": _parse_labels,
            "rename": _parse_renaming,
        }
        stated = {name: value for name, value in given.items() if value is not None}
        return cls(
            **{name: parsers[name](value) if name in parsers else value for name, value in stated.items()}
        )


def _as_texts(given: Any) -> tuple[str, ...]:
    """One value or several, as they would stand in a file."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(as_text(each) for each in (given if several else [given]))


def _parse_layout(given: str | None) -> str | None:
    layout = given and re.sub(r"[\s_]", "-", str(given).strip().lower())
    if layout and layout not in LAYOUTS:
        raise InputError(f"There is no layout {quoted(given)}. The layouts are {listed(LAYOUTS)}.")
    return layout or None


def _parse_labels(given: Sequence[Any] | str) -> tuple[str, ...]:
    typed = (
        next(csv.reader([" ".join(given.split())], skipinitialspace=True))
        if isinstance(given, str)
        else given
    )
    labels = tuple(label.strip() for label in _as_texts(typed))
    if len(labels) < 2 or len({label.casefold() for label in labels} - {""}) < len(labels):
        raise InputError(
            '--labels needs each point of the scale once, from the worst to the best, as in "Bad,Fair,Good".'
        )
    return labels


def _parse_renaming(given: Mapping[str, str] | Sequence[str] | str) -> tuple[tuple[str, str], ...]:
    if isinstance(given, Mapping):
        return tuple((as_text(old), as_text(new)) for old, new in given.items())
    pairs = [re.fullmatch(r"\s*(.+?)\s*=\s*(.+?)\s*", each, re.DOTALL) for each in _as_texts(given)]
    if not all(pairs):
        raise InputError('--rename needs OLD=NEW, as in "Ry=Rye".')
    return tuple((pair[1], pair[2]) for pair in pairs if pair)


def _parse_where(given: Mapping[str, Any] | Sequence[str] | str) -> tuple[Condition, ...]:
    if isinstance(given, Mapping):
        return tuple(Condition(str(column), _as_texts(values)) for column, values in given.items())
    gathered: dict[tuple[str, bool], list[str]] = {}
    for condition in _as_texts(given):
        if not (parts := re.fullmatch(r"(.+?)(!=|==?)(.*)", condition, re.DOTALL)):
            raise InputError(f"--where needs COLUMN=VALUE or COLUMN!=VALUE, not {quoted(condition)}.")
        gathered.setdefault((parts[1].strip(), parts[2] != "!="), []).append(parts[3].strip())
    return tuple(Condition(column, tuple(values), wanted) for (column, wanted), values in gathered.items())


def parse_scale(given: Sequence[float] | str | None) -> tuple[float, float] | None:
    if given is None:
        return None
    parts = _SCALE.fullmatch(given.strip()) if isinstance(given, str) else None
    try:
        low, high = map(float, parts.groups() if parts else () if isinstance(given, str) else given)
    except TypeError, ValueError:
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise InputError(
            f"The scale {quoted(given)} should be its low end and then its high end, such as 1-9. "
            "If low numbers mean more liking, add --reverse."
        )
    return low, high
