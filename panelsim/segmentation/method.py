"""What every segmentation method provides."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings

MOST_SEGMENTS = 8  # searched for; more can be asked for by number


class Method(ABC):
    """A fitted method. Constructing one chooses the count, unless `segments` gives it."""

    description: str
    criterion: str  # what `evidence.score` measures; higher is better
    guards_against_false_segments = False

    membership: NDArray[np.float64]  # assessors by segments, each row summing to 1
    evidence: pd.DataFrame  # one row a count tried: segments, score and any columns of its own
    preferred: int  # the count that the method chooses unaided

    @abstractmethod
    def __init__(self, ratings: CodedRatings, segments: int | None, seed: int) -> None: ...

    @abstractmethod
    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.float64]:
        """The membership of the assessors `rows`, from a fit of the same count to them alone."""

    @abstractmethod
    def predict(self) -> NDArray[np.float64]:
        """Assessors by products: the expected rating."""
