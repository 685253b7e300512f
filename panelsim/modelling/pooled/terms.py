"""Symbolic terms: small trees over standardised ingredients, printed in the user's names and units."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.formula import decimals_for, number, quote, signed
from panelsim.modelling.region import Region

KNOTS = (-0.5, 0.0, 0.5)
MOST_PAIRED_INGREDIENTS = 16  # beyond this, evolution alone looks for interactions


class Term(NamedTuple):
    operator: str  # a key of OPERATORS, or "level"
    parts: tuple["Term", ...] = ()
    constants: tuple[float, ...] = ()
    ingredient: int = 0


class Operator(NamedTuple):
    parts: int
    ranges: tuple[tuple[float, float], ...]  # of its constants
    apply: Callable[..., Any]


OPERATORS = {
    "product": Operator(2, (), np.multiply),
    "sum": Operator(2, ((-1.5, 1.5),), lambda a, b, weight: a + weight * b),
    "min": Operator(2, ((-1.5, 1.5),), lambda a, b, weight: np.minimum(a, weight * b)),
    "max": Operator(2, ((-1.5, 1.5),), lambda a, b, weight: np.maximum(a, weight * b)),
    "abs": Operator(1, (), np.abs),
    "tanh": Operator(1, ((1.5, 8.0),), lambda a, rate: np.tanh(rate * a)),
    "sin": Operator(1, ((1.5, 10.0), (-1.6, 1.6)), lambda a, rate, phase: np.sin(rate * a + phase)),
}


def level(ingredient: int, shift: float = 0.0) -> Term:
    return Term("level", (), (shift,), ingredient)


def starting_terms(ingredients: Sequence[int]) -> dict[str, list[Term]]:
    """The families of terms that every model starts from."""
    paired = ingredients if len(ingredients) <= MOST_PAIRED_INGREDIENTS else ()
    return {
        "line": [level(i) for i in ingredients],
        "square": [Term("product", (level(i), level(i))) for i in ingredients],
        "bend": [Term("abs", (level(i, knot),)) for i in ingredients for knot in KNOTS],
        "pair": [Term("product", (level(i), level(j))) for i, j in combinations(paired, 2)],
    }


def value(term: Term, standard: Array) -> Array:
    """`standard` is ingredients by recipes."""
    operator, parts, constants, ingredient = term
    if not parts:
        return standard[ingredient] - constants[0] if constants[0] else standard[ingredient]
    return OPERATORS[operator].apply(*[value(part, standard) for part in parts], *constants)


def values(terms: Sequence[Term], standard: Array) -> Array:
    """Recipes by terms, from recipes by ingredients."""
    columns = np.ascontiguousarray(standard.T)
    return np.array([value(term, columns) for term in terms]).reshape(len(terms), len(standard)).T


def description_length(term: Term, n_ingredients: int) -> float:
    """The nats that it takes to name a term among all those of its size: the evidence it must earn."""
    if not term.parts:
        return 0.7 + math.log(n_ingredients) + (1.5 if term.constants[0] else 0.0)
    return 1.5 + 1.5 * len(term.constants) + sum([description_length(p, n_ingredients) for p in term.parts])


def text(term: Term, names: Sequence[str], region: Region) -> str:
    """A multiple of the term, give or take a constant, with its own constants rounded."""
    return quote(names[term.ingredient]) if not term.parts else _scaled_text(term, names, region)[1]


def _scaled_text(term: Term, names: Sequence[str], region: Region) -> tuple[float, str]:
    """A positive factor, and the text that it multiplies."""
    if not term.parts:
        name, reach = quote(names[term.ingredient]), region.reach[term.ingredient]
        origin = region.middle[term.ingredient] + term.constants[0] * reach
        origin = round(float(origin), decimals_for(reach / 40))
        return 1 / reach, f"({name}{signed(-origin)})" if origin else name
    (factor, first), *others = (_scaled_text(part, names, region) for part in term.parts)
    if term.operator == "abs":
        return factor, f"abs({_bare(term.parts[0], first)})"
    if not others:
        phase = "".join(signed(round(constant, 2)) for constant in term.constants[1:])
        return 1.0, f"{term.operator}({_rounded(term.constants[0] * factor)} * {first}{phase})"
    ((other_factor, second),) = others
    if term.operator == "product":
        is_square = first == second and not term.parts[0].parts
        return factor * other_factor, f"{first}**2" if is_square else f"{first} * {second}"
    weight = float(_rounded(term.constants[0] * other_factor / factor))
    if term.operator == "sum":
        return factor, f"({first}{signed(weight)} * {second})"
    return factor, f"{term.operator}({_bare(term.parts[0], first)}, {number(weight)} * {second})"


def _bare(term: Term, written: str) -> str:
    return written[1:-1] if term.operator in ("level", "sum") and written.startswith("(") else written


def _rounded(constant: float) -> str:
    return number(float(f"{constant:.3g}"))
