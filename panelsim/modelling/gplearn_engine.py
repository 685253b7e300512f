"""The `gplearn` engine: the paper's independent run for each assessor.

This is the only file that touches gplearn's private trees.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from panelsim.modelling.engine import (
    GENERATIONS,
    POPULATION,
    Array,
    Engine,
    Rows,
    Surfaces,
    Tastings,
    Watcher,
)
from panelsim.modelling.formula import clipped, evaluate_formula, number, quote
from panelsim.modelling.independent import fit_each
from panelsim.ratings.table import Scale

FUNCTION_SET = ("add", "sub", "mul", "div", "sin", "cos", "sqrt")
DEEPEST = 90  # Python's parser refuses formulas nested much deeper
_INFIX = {"add": ("+", 1), "sub": ("-", 1), "mul": ("*", 2)}
_ATOM = 3


@dataclass(frozen=True)
class GplearnEngine(Engine):
    """`jobs` defaults to all cores."""

    population: int = POPULATION
    generations: int = GENERATIONS
    jobs: int | None = None

    name = "gplearn"
    description = (
        "Genetic programming with gplearn, run on each assessor's ratings alone as in Noel et al. "
        "With a dozen ratings each, this usually predicts worse than the assessor's own mean."
    )
    checked_assessors = 20
    most_folds = 2

    def fit(self, tastings: Tastings, seed: int, watch: Watcher | None = None) -> Surfaces:
        names, scale = tastings.ingredients, tastings.scale
        # Powers of ten bring the levels near 1, where gplearn's constants and waves suit them.
        largest = np.abs(tastings.levels).max(axis=0)
        units = 10 ** np.log10(np.where(largest > 0, largest, 1)).round()
        tell = None
        if watch and tastings.n_assessors == 1:

            def tell(generation: int, formula: str) -> None:
                watch(generation, FormulaSurfaces([formula], names))

        evolve = partial(self._evolve, names, units, scale, tell)
        return FormulaSurfaces(fit_each(evolve, tastings, seed, self.jobs), names)

    def _evolve(
        self,
        names: Sequence[str],
        units: Array,
        scale: Scale,
        tell: Callable[[int, str], None] | None,
        levels: Array,
        ratings: Array,
        seed: int,
    ) -> str:
        """The best formula of any generation. The scale's ends stand at the paper's -4 and 4."""
        from gplearn.genetic import SymbolicRegressor

        middle, step = (scale.low + scale.high) / 2, (scale.high - scale.low) / 8 or 1.0
        leaves = [
            quote(name) if unit == 1 else f"({quote(name)} / {number(unit)})"
            for name, unit in zip(names, units, strict=True)
        ]
        model = SymbolicRegressor(
            population_size=self.population, function_set=FUNCTION_SET, const_range=(-4.0, 4.0), metric="mse",
            warm_start=True, low_memory=True, random_state=seed,
        )  # fmt: skip
        least, formula = np.inf, clipped(number(ratings.mean()), scale)
        for generation in range(self.generations + 1):
            with np.errstate(all="ignore"):
                model.set_params(generations=generation + 1).fit(levels / units, (ratings - middle) / step)
            best = model._program
            if best.raw_fitness_ < least and best.depth_ <= DEEPEST:
                tree = program_text(best.program, leaves)
                stretched = f"({tree})" if step == 1 else f"{number(step)} * ({tree})"
                least, formula = best.raw_fitness_, clipped(f"{number(middle)} + {stretched}", scale)
                if tell:
                    tell(generation, formula)
        return formula


def program_text(program: Sequence[Any], leaves: Sequence[str]) -> str:
    """One of gplearn's prefix lists as a formula, with constants to six digits."""
    return _text(iter(program), leaves)[0]


def _text(nodes: Iterator[Any], leaves: Sequence[str]) -> tuple[str, int]:
    """The next subtree's text, and how tightly it binds."""
    node = next(nodes)
    if isinstance(node, int | np.integer):
        return leaves[int(node)], _ATOM
    if isinstance(node, float):
        return f"{node:.6g}", _ATOM if node >= 0 else 1
    parts = [_text(nodes, leaves) for _ in range(node.arity)]
    if node.name not in _INFIX:
        return f"{node.name}({', '.join(text for text, _ in parts)})", _ATOM
    (sign, binding), (left, left_binding), (right, right_binding) = _INFIX[node.name], *parts
    left = left if left_binding >= binding else f"({left})"
    right = right if right_binding > binding else f"({right})"
    return f"{left} {sign} {right}", binding


@dataclass(frozen=True)
class FormulaSurfaces(Surfaces):
    """Predictions come from the printed text, so the formulas are exact."""

    texts: list[str]
    ingredients: Sequence[str]

    def liking(self, levels: Array, rows: Rows) -> Array:
        recipes = dict(zip(self.ingredients, levels.T, strict=True))
        return np.array([evaluate_formula(self.texts[row], recipes) for row in rows])

    def formulas(self) -> list[str]:
        return self.texts
