"""Terms as text, in the user's names and units. Their values are worked out from that text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.formula import decimals_for, evaluate_formula, number, quote, signed
from panelsim.modelling.pooled import terms
from panelsim.modelling.region import Region

_SHAPES = {
    terms.LINE: "({gap})",
    terms.SQUARE: "({gap})**2",
    terms.BELL: "peak({amount}, {centre}, {width})",
    terms.RISE: "rise({amount}, {centre}, {width})",
    terms.FALL: "fall({amount}, {centre}, {width})",
    terms.KINK: "abs({gap})",
    terms.ABOVE: "max({gap}, 0)",
    terms.BELOW: "min({gap}, 0)",
    terms.WAVE: "sin(({gap}) / {width})",
}


@dataclass(frozen=True)
class Factor:
    shape: int
    amount: str  # an ingredient, a sum, a logarithm or a ratio
    centres: Array  # one for all, or each assessor's own
    width: float
    bare: bool  # a line on its own needs no centre

    def text(self, row: int = 0) -> str:
        centre = float(self.centres[row if len(self.centres) > 1 else 0])
        return self._text(self.amount, number(centre), self.amount + (signed(-centre) if centre else ""))

    def _text(self, amount: str, centre: str, gap: str) -> str:
        return _SHAPES[self.shape].format(amount=amount, centre=centre, gap=gap, width=number(self.width))

    def value(self, recipes: Mapping[str, Array], rows: slice | np.typing.NDArray[np.intp]) -> Array:
        """Assessors by recipes, or one row for all."""
        amount = evaluate_formula(self.amount, recipes)[None]
        centres = self.centres[rows] if len(self.centres) > 1 else self.centres
        return evaluate_formula(self._text("x", "c", "x - c"), {"x": amount, "c": centres[:, None]})


@dataclass(frozen=True)
class Term:
    factors: tuple[Factor, ...]

    @property
    def personal(self) -> bool:
        return any(len(factor.centres) > 1 for factor in self.factors)

    def text(self, row: int = 0) -> str:
        first = self.factors[0]
        return first.amount if first.bare else " * ".join([factor.text(row) for factor in self.factors])

    def value(
        self, recipes: Mapping[str, Array], rows: slice | np.typing.NDArray[np.intp] = slice(None)
    ) -> Array:
        value = self.factors[0].value(recipes, rows)
        for factor in self.factors[1:]:
            value = value * factor.value(recipes, rows)
        return value


def printed(term: Array, shifts: Sequence[Array], zero: Array, region: Region, names: Sequence[str]) -> Term:
    """`shifts` move each factor's centre, for all or for each assessor, in halves of its input's range."""
    present = term[term[:, terms.SHAPE] != terms.ABSENT]
    factors = []
    for factor, shift in zip(present, shifts, strict=False):
        shape = int(factor[terms.SHAPE])
        mix, origin, unit, width, _ = terms.constants(factor, zero)
        amount, offset, stretch = _amount(factor, mix, region, names)
        if shape in (terms.BELL, terms.RISE, terms.FALL):
            # Own centres blur the panel's mean, so each person's shape must be the sharper.
            width = math.sqrt(max(width**2 - shift.var() * (1 if shape == terms.BELL else 1.3), width**2 / 3))
        if shape == terms.WAVE:
            shift = width * np.arctan(shift / width)
        centres = (offset + stretch * (origin + unit * shift)).round(decimals_for(stretch * unit / 40))
        alone = shape == terms.LINE and len(present) == 1
        width = _rounded(width * unit * stretch, 3 if shape == terms.WAVE else 2)
        bare = alone and factor[terms.INPUT] != terms.SUM
        factors.append(Factor(shape, amount, np.zeros(1) if alone else centres, width, bare))
    return Term(tuple(factors))


def _amount(factor: Array, mix: float, region: Region, names: Sequence[str]) -> tuple[str, float, float]:
    """The input's text, which equals an offset plus a stretch times the standardised input."""
    kind, (a, b) = factor[terms.INPUT], region.varied[factor[[terms.FIRST, terms.SECOND]].astype(int)]
    reach, middle = region.reach, region.middle
    if kind == terms.LEVEL:
        return quote(names[a]), middle[a], reach[a]
    if kind == terms.SUM:
        weight = _rounded(mix * reach[a] / reach[b], 2)
        return (
            f"{quote(names[a])}{signed(weight)} * {quote(names[b])}",
            middle[a] + weight * middle[b],
            reach[a],
        )
    above, below = (
        quote(names[k]) + signed(round(_rounded(mix * reach[k], 2) - min(region.low[k], 0), 12))
        for k in (a, b)
    )
    if kind == terms.LOG:
        return f"log({above})", math.log(reach[a]), 1.0
    return f"log(({above}) / ({below}))", math.log(reach[a] / reach[b]), 1.0


def _rounded(constant: float, digits: int) -> float:
    return float(f"{constant:.{digits}g}")
