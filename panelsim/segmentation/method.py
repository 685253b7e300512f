"""What every segmentation method provides."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.taste.tastes import Tastes
from panelsim.segmentation.population import Population
from panelsim.segmentation.splits import Split, find_splits


class Partition(ABC):
    membership: NDArray[np.float64]  # assessors by parts, each row summing to 1

    @abstractmethod
    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.float64]:
        """The membership of the assessors `rows`, from a fit of the same count to them alone."""


class Method(Partition):
    """A fitted method, whose parts are its segments. It chooses their count, unless `segments` gives it."""

    description: str
    criterion: str  # what `evidence.score` measures; higher is better
    guards_against_false_segments = False
    evidence: pd.DataFrame  # one row a count tried: segments, score and any columns of its own
    preferred: int  # the count that the method chooses unaided

    def __init__(self, ratings: CodedRatings, segments: int | None, seed: int) -> None:
        self.ratings, self.asked, self.seed = ratings, segments, seed
        self.fit()

    @abstractmethod
    def fit(self) -> None: ...

    @abstractmethod
    def predict(self) -> NDArray[np.float64]:
        """Assessors by products: the expected rating."""

    @cached_property
    def tastes(self) -> Tastes:
        return Tastes(self.ratings, self.seed, self.asked or 1)

    @cached_property
    def population(self) -> Population:
        return Population(self.tastes, self.tastes)

    @cached_property
    def splits(self) -> list[Split]:
        return find_splits(self.ratings)

    @property
    def verdict(self) -> str:
        if self.preferred > 1:
            return "segments"
        return "varied" if self.tastes.differ or self.tastes.private_variance or self.splits else "alike"

    @property
    def groups(self) -> Partition:
        return self
