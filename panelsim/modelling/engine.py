"""What an engine is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.table import Scale

Array = NDArray[np.float64]
Rows = NDArray[np.intp]

INTERVAL = 1.645  # standard errors in a 90% interval

# The settings of Noel et al.
POPULATION = 500
GENERATIONS = 39  # after the first


@dataclass(frozen=True)
class Tastings:
    """One array entry a rating. Every assessor, counted from 0, has at least one."""

    assessor: Rows
    recipe: Rows  # a row of `levels`
    rating: Array
    weight: Array  # relative precision, about 1
    levels: Array  # distinct recipes by ingredients, in the user's units
    ingredients: tuple[str, ...]
    scale: Scale
    measured: bool = False  # the columns are a sensory profile, which nobody is free to set

    @property
    def n_assessors(self) -> int:
        return int(self.assessor.max()) + 1

    def subset(self, kept: NDArray[np.bool_]) -> tuple[Self, Rows]:
        """These ratings alone, with assessors and recipes counted afresh, and the assessors' old numbers."""
        assessors, assessor = np.unique(self.assessor[kept], return_inverse=True)
        recipes, recipe = np.unique(self.recipe[kept], return_inverse=True)
        rating, weight, levels = self.rating[kept], self.weight[kept], self.levels[recipes]
        part = replace(self, assessor=assessor, recipe=recipe, rating=rating, weight=weight, levels=levels)
        return part, assessors


class Surfaces(ABC):
    """Every assessor's fitted liking. `levels` is recipes by ingredients, and `rows` picks assessors."""

    @abstractmethod
    def liking(self, levels: Array, rows: Rows) -> Array:
        """Assessors by recipes, on the scale."""

    @abstractmethod
    def formulas(self) -> list[str]:
        """One an assessor, empty where the engine has none."""

    def error(self, levels: Array, rows: Rows) -> Array | None:
        """The standard error of `liking`, if the engine knows it."""
        return None

    def change_error(self, paths: Array, rows: Rows, start: Rows, end: Rows) -> Array | None:
        """The same of the change between two steps of each path. `start` and `end` are assessors by paths."""
        return None

    def mean_error(self, levels: Array, rows: Rows, against: Array | None = None) -> Array | None:
        """The same of the assessors' mean liking, or of that less their liking of a recipe of `against`."""
        return None


# Called with a generation and the best surfaces so far, which hold until the next call.
Watcher = Callable[[int, Surfaces], None]


class Engine(ABC):
    description: str
    pools_assessors = False
    checked_assessors = 1500  # cross-validation refits at most this many
    most_folds = 8

    @property
    @abstractmethod
    def name(self) -> str: ...

    def for_checking(self) -> Self:
        """The engine that cross-validation refits."""
        return self

    @abstractmethod
    def fit(self, tastings: Tastings, seed: int, watch: Watcher | None = None) -> Surfaces: ...
