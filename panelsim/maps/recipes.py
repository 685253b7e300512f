"""Products' recipes in the user's own units, and plans that make them."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from panelsim.files.words import listed
from panelsim.maps.responses import Array
from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import freeze

if TYPE_CHECKING:
    from panelsim.files.sources import Source

DECIMALS = 3


@dataclass(frozen=True)
class Recipes:
    """Equal by value, so that what is built from them can be cached. There may be no ingredients."""

    products: tuple[str, ...]
    ingredients: tuple[str, ...]
    amounts: tuple[tuple[float, ...], ...]  # products by ingredients
    ranges: tuple[tuple[float, float], ...]  # for each ingredient, the amounts at level 0 and level 1

    @cached_property
    def levels(self) -> Array:
        """Products by ingredients, on a map's scale of 0 to 1."""
        freeze(levels := self._to_levels(np.array(self.amounts)))
        return levels

    def table(self) -> pd.DataFrame:
        return self._table.copy()

    @cached_property
    def _table(self) -> pd.DataFrame:
        amounts = dict(zip(self.ingredients, np.array(self.amounts).T, strict=True))
        return pd.DataFrame({"product": list(self.products), **amounts})

    def read(self, source: Source) -> tuple[pd.Index, Array]:
        """The names and the levels of other recipes, from a table or a file in the same units."""
        from panelsim.reading.products import read_product_table  # slow to import

        recipes = read_product_table(source)
        for name in self.ingredients:
            if name not in recipes:
                raise InputError(
                    f"The recipes have no column {name!r}. Give one for each of {listed(self.ingredients)}."
                )
        levels = self._to_levels(recipes[list(self.ingredients)].to_numpy(float))
        for name, (low, _), column in zip(self.ingredients, self.ranges, levels.T, strict=True):
            if not (column >= -1e-9).all():
                raise InputError(f"Every recipe needs an amount of {name} that is {low:g} or more.")
        return pd.Index(recipes["product"]), levels

    def _to_levels(self, amounts: Array) -> Array:
        low, high = np.reshape(self.ranges, (-1, 2)).T
        return (amounts - low) / (high - low)


def usual_ranges(amounts: Array) -> Array:
    """From nothing, or the least amount if that is negative, to the most. Levels of 0 to 1 are kept."""
    if amounts.min() >= 0 and amounts.max() <= 1:
        return np.tile([0.0, 1.0], (amounts.shape[1], 1))
    low, high = np.minimum(amounts.min(axis=0), 0), amounts.max(axis=0)
    return np.column_stack([low, np.where(high > low, high, low + 1)])


def space_filling(count: int, ranges: Array, rng: np.random.Generator) -> Array:
    """Of several Latin hypercubes, the one whose two closest recipes are furthest apart."""
    from scipy.spatial.distance import pdist

    steps = np.tile((np.arange(count) + 0.5) / count, (len(ranges), 1)).T
    tries = (rng.permuted(steps, axis=0) for _ in range(max(1, min(30, 3000 // count))))
    return _amounts(max(tries, key=lambda levels: pdist(levels).min()), ranges)


def factorial(levels: int, ranges: Array) -> Array:
    """Every combination of evenly spaced levels."""
    return _amounts(np.array(list(itertools.product(np.linspace(0, 1, levels), repeat=len(ranges)))), ranges)


def mixtures(count: int, ranges: Array, total: float, rng: np.random.Generator) -> Array:
    """Recipes that sum to `total`, each the candidate furthest from those before it."""
    low, high = ranges.T
    span, spare = high - low, total - low.sum()
    # Scaling down the amounts, or else the room above them, stays within every range.
    drawn = rng.random((20 * count, len(ranges))) * span
    used = drawn.sum(axis=1, keepdims=True)
    room = (span - drawn) * (span.sum() - spare) / (span.sum() - used)
    candidates = np.where(used > spare, drawn * spare / used, span - room)
    chosen, distance = [0], np.full(len(candidates), np.inf)
    while len(chosen) < count:
        distance = np.minimum(distance, (((candidates - candidates[chosen[-1]]) / span) ** 2).sum(axis=1))
        chosen.append(int(distance.argmax()))
    return low + candidates[chosen]


def _amounts(levels: Array, ranges: Array) -> Array:
    low, high = ranges.T
    return (low + levels.round(DECIMALS) * (high - low)).round(12).clip(low, high)
