"""Small charts as SVG, quick enough to redraw at every step. Reports keep their own plots."""

import math
from collections.abc import Callable, Iterable, Mapping
from html import escape

from htmltools import HTML

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999933")
GREY = "#77828c"
Point = tuple[float, float]


def ticks(low: float, high: float, most: int = 5) -> list[float]:
    """Round numbers between the two."""
    least = (high - low) / most or 1
    step = next(
        size for each in (1, 2, 5, 10) if (size := each * 10 ** math.floor(math.log10(least))) >= least
    )
    return [step * each for each in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def labelled(values: Iterable[float], text: Callable[[float], str] = "{:g}".format) -> dict[float, str]:
    return {value: text(value) for value in values}


class Chart:
    """`x` and `y` are the ends of the axes. `size` is in pixels, and `below` is the room under the plot."""

    def __init__(self, x: Point, y: Point, size: Point, *, left: float = 34, below: float = 22) -> None:
        self._ends, self._size = (x, y), size
        self._left, self._right, self._top, self._bottom = left, size[0] - 12, 8, size[1] - below
        self._marks: list[str] = []

    def axes(
        self, x: Mapping[float, str], y: Mapping[float, str], *, title: str = "", slant: bool = False
    ) -> None:
        for value, label in y.items():
            at = self._y(value)
            self._marks.append(f'<path class="grid" d="M{self._left} {at}H{self._right}"/>')
            self._text(self._left - 6, at + 4, label, "end")
        for value, label in x.items():
            self._text(
                self._x(value) + 4 * slant,
                self._bottom + 15,
                label,
                "end" if slant else "middle",
                -35 * slant,
            )
        self._text((self._left + self._right) / 2, self._size[1] - 4, title, "middle")

    def line(self, points: Iterable[Point], colour: str, width: float = 2, dashed: bool = False) -> None:
        places = " ".join(f"{self._x(x)},{self._y(y)}" for x, y in points)
        style = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{"5 4" if dashed else "none"}"'
        self._marks.append(f'<polyline points="{places}" fill="none" {style}/>')

    def dot(self, point: Point, colour: str, about: str, radius: float = 4, hollow: bool = False) -> None:
        style = f'r="{radius}" stroke="{colour}" stroke-width="1.6" fill="{"#fff" if hollow else colour}"'
        place = f'cx="{self._x(point[0])}" cy="{self._y(point[1])}"'
        self._marks.append(f"<circle {place} {style}><title>{escape(about)}</title></circle>")

    def svg(self, about: str) -> HTML:
        box = f'viewBox="0 0 {self._size[0]} {self._size[1]}"'
        return HTML(
            f'<svg class="chart" {box} role="img" aria-label="{escape(about)}">{"".join(self._marks)}</svg>'
        )

    def _text(self, x: float, y: float, text: str, anchor: str, angle: int = 0) -> None:
        place = f'transform="translate({x} {y}) rotate({angle})" text-anchor="{anchor}"'
        self._marks.append(f"<text {place}>{escape(text)}</text>")

    def _x(self, value: float) -> float:
        return _scaled(value, self._ends[0], self._left, self._right)

    def _y(self, value: float) -> float:
        return _scaled(value, self._ends[1], self._bottom, self._top)


def _scaled(value: float, ends: Point, start: float, stop: float) -> float:
    share = (value - ends[0]) / (ends[1] - ends[0]) if ends[1] > ends[0] else 0.5
    return round(start + min(max(share, 0), 1) * (stop - start), 1)
