"""What a real study shows before any simulation: its layout, and its tastes with sampling noise taken out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.calibration.patterns import refined
from panelsim.calibration.statistics import measure
from panelsim.comparison.compare import compare
from panelsim.ratings.coded import code_ratings
from panelsim.ratings.effects import serving_effects
from panelsim.ratings.table import Scale
from panelsim.runtime.errors import InputError
from panelsim.segmentation.segment import FEWEST_ASSESSORS, segment

Array = NDArray[np.float64]

MISFIT = 0.04  # how far the SD of a simulated typical pair can stray from that of a whole real study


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
        kept = _signal_share(means.var(ddof=1), self._mean_noise)
        # Differences that may be chance alone are shrunk as estimates are, which is harder.
        panel = self.statistics.mean.value + means * (np.sqrt(kept) if self.products_differ else kept)
        if len(self.shares) == 1:
            return panel[None]
        departures, noise = self._departures
        return panel + departures * np.sqrt(_signal_share(float(np.mean(departures**2)), noise))

    @cached_property
    def patterns(self) -> Array:
        """Factors by products: tastes that go together, as shares of the SD that is left within segments."""
        if len(self.shares) > 1:
            return self.found.patterns
        adjusted = replace(self.ratings, rating=self.ratings.rating - serving_effects(self.ratings)[0])
        return refined(self.found.patterns, adjusted.matrix() - self.comparison.estimates)

    @cached_property
    def errors(self) -> dict[str, float]:
        """The sampling errors that a scenario's [pilot] table holds."""
        spread = self.statistics.residual_variance.error / self.statistics.residual_variance.value / 2
        spread = np.hypot(spread, MISFIT)
        a_product = np.count_nonzero(self.ratings.cell_totals()) / len(self.names)
        errors = {
            "spread_error": spread,
            "pair_error": np.sqrt(spread**2 + (len(self.names) > 2) / (2 * a_product)),
            "mean_error": np.sqrt(self._mean_noise),
        }
        if len(self.shares) > 1:
            departures, noise = self._departures
            errors["separation_error"] = np.sqrt(noise / np.sum(departures[1:] ** 2))
        return {
            name: float(each if name == "mean_error" else min(each, 1))
            for name, each in errors.items()
            if np.isfinite(each)
        }

    @cached_property
    def _mean_noise(self) -> float:
        return float(np.mean(self.comparison.pairs["standard_error"] ** 2) / 2)

    @cached_property
    def _departures(self) -> tuple[Array, float]:
        """Of each segment from the panel, and the variance that sampling gives one."""
        profiles = self.found.profiles
        liking = profiles["liking"].to_numpy().reshape(len(self.shares), -1)
        noise = np.mean(((profiles["high"] - profiles["low"]) / 4) ** 2) * (1 - 1 / len(self.shares))
        return liking - self.shares @ liking, float(noise)


def category_counts(ratings: Array, scale: Scale) -> Array:
    """A line scale is cut into tenths."""
    if scale.has_categories:
        return np.histogram(ratings, np.arange(scale.low - 0.5, scale.high + 1))[0].astype(float)
    return np.histogram(ratings, 10, (scale.low, scale.high))[0].astype(float)


def _signal_share(observed: float, noise: float) -> float:
    return float(1 - noise / observed) if observed > noise else 0.0
