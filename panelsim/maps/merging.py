"""Merging, which brings back known responses as other ingredients vanish: equations 1.11 to 1.13."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from panelsim.maps.responses import Array
from panelsim.runtime.frozen import freeze

Pairs = Mapping[tuple[int, int], Callable[[Array, Array], Array]]


class Merge(NamedTuple):
    """The merged map is sum(singles * h) + known + combined * (the combining function)."""

    singles: Array  # ingredients by recipes
    known: Array
    combined: Array


def merge_down(level: ArrayLike, reach: ArrayLike) -> Array:
    """1 at level 0, falling smoothly to 0 at `reach`."""
    part = np.divide(level, reach)
    return np.where(part < 1, 1 - part + np.sin(2 * np.pi * part) / (2 * np.pi), 0.0)


def merge(levels: Array, reach: ArrayLike | None, pairs: Pairs) -> Merge:
    """The merging weights of recipes by ingredients. A `reach` of None leaves the combination as it is."""
    count, ingredients = levels.shape
    if reach is None:
        return Merge(np.zeros((ingredients, count)), np.zeros(count), np.ones(count))
    absent = merge_down(levels, reach).T
    alone = np.array([np.delete(absent, i, axis=0).prod(axis=0) for i in range(ingredients)])
    mixed = (1 - alone).prod(axis=0)
    known, unknown = np.zeros(count), np.ones(count)
    for (p, q), response in pairs.items():
        only_these = np.delete(absent, [p, q], axis=0).prod(axis=0)
        known += only_these * response(levels[:, p], levels[:, q])
        unknown *= 1 - only_these
    return Merge(alone, mixed * known, mixed * unknown)


class PairGrid:
    """A known response to two ingredients, given at evenly spaced levels from 0 to 1 and joined linearly."""

    def __init__(self, liking: ArrayLike) -> None:
        self.liking = np.array(liking, float)
        freeze(self.liking)

    def __call__(self, first: Array, second: Array) -> Array:
        from scipy.ndimage import map_coordinates

        rows, columns = self.liking.shape
        at = [first * (rows - 1), second * (columns - 1)]
        return map_coordinates(self.liking, at, order=1, mode="nearest")

    def __repr__(self) -> str:
        return f"PairGrid({self.liking.tolist()})"
