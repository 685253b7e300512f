"""What a real study shows before any simulation: its layout, and its tastes with sampling noise taken out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.calibration.statistics import measure
from panelsim.comparison.compare import compare
from panelsim.ratings.coded import code_ratings
from panelsim.ratings.table import Scale
from panelsim.runtime.errors import InputError
from panelsim.segmentation.segment import FEWEST_ASSESSORS, segment

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Layout:
    """Of a typical assessor's servings."""

    per_assessor: int
    replicates: int
    sessions: int

    @property
    def sitting(self) -> int:
        return -(-self.per_assessor * self.replicates // self.sessions)


class Pilot:
    def __init__(self, ratings: pd.DataFrame, seed: int) -> None:
        self.ratings = coded = code_ratings(ratings)
        self.names = tuple(map(str, coded.products))
        if coded.n_assessors < FEWEST_ASSESSORS or self.layout.per_assessor < 2:
            raise InputError(
                f"Calibrating needs at least {FEWEST_ASSESSORS} assessors, most of whom rated two products "
                f"or more. Here {coded.n_assessors} assessors typically rated {self.layout.per_assessor}."
            )
        self.found, self.comparison = segment(ratings, seed=seed), compare(ratings)
        self.statistics = measure(coded)
        self.unit = (coded.scale.high - coded.scale.low) / 8  # one point of the 9-point scale

    @cached_property
    def layout(self) -> Layout:
        ratings, cells = self.ratings, self.ratings.cell_totals()
        each = round(np.median(np.count_nonzero(cells, axis=1)))
        replicates = round(np.median(cells[cells > 0]))
        sessions = round(pd.Series(ratings.session).groupby(ratings.assessor).nunique().median())
        return Layout(each, replicates, min(sessions, each * replicates))

    @cached_property
    def shares(self) -> Array:
        return self.found.probabilities.mean().to_numpy()

    @property
    def products_differ(self) -> bool:
        return bool(self.comparison.p_value < self.comparison.alpha)

    @cached_property
    def mean_ratings(self) -> Array:
        """Segments by products, drawn together until their spread is what is left beyond sampling noise."""
        means = self.comparison.estimates - self.comparison.estimates.mean()
        noise = np.mean(self.comparison.pairs["standard_error"] ** 2) / 2
        kept = _signal_share(means.var(ddof=1), noise)
        # Differences that may be chance alone are shrunk as estimates are, which is harder.
        panel = self.statistics.mean.value + means * (np.sqrt(kept) if self.products_differ else kept)
        if len(self.shares) == 1:
            return panel[None]
        profiles = self.found.profiles
        departures = profiles["liking"].to_numpy().reshape(len(self.shares), -1)
        departures = departures - self.shares @ departures
        noise = np.mean(((profiles["high"] - profiles["low"]) / 4) ** 2) * (1 - 1 / len(self.shares))
        return panel + departures * np.sqrt(_signal_share(np.mean(departures**2), noise))


def category_counts(ratings: Array, scale: Scale) -> Array:
    """A line scale is cut into tenths."""
    if scale.has_categories:
        return np.histogram(ratings, np.arange(scale.low - 0.5, scale.high + 1))[0].astype(float)
    return np.histogram(ratings, 10, (scale.low, scale.high))[0].astype(float)


def _signal_share(observed: float, noise: float) -> float:
    return float(1 - noise / observed) if observed > noise else 0.0
