"""The search over counts of segments and taste factors."""

from collections.abc import Sequence

import numpy as np

from panelsim.runtime.progress import progress
from panelsim.segmentation.threshold import starts
from panelsim.segmentation.threshold.model import Model, Scores, fit_best
from panelsim.segmentation.threshold.rule import merit

MOST_FACTORS = 10
FRESH_STARTS = 3


class Search:
    """Keeps the best fit found for each (segments, factors)."""

    def __init__(self, scores: Scores, rng: np.random.Generator) -> None:
        self._scores, self._rng = scores, rng
        self._most_factors = min(MOST_FACTORS, scores.n_products - 1)
        self.fits: dict[tuple[int, int], Model] = {}
        self.widest_single = self._add_factors(self._keep([starts.plainest(scores)]))
        self._cloud = starts.TasteCloud(self._scores, self.widest_single)

    def run(self, least: int, most: int) -> list[Model]:
        """The best fit of each count from 1, until two more counts past `least` bring nothing."""
        best = [self.best(1)]
        with progress("Trying counts of segments", max(least, most)) as advance:
            for count in range(2, max(least, most) + 1):
                leader = max(best, key=merit).n_segments
                if count > max(least, leader + 2):
                    break
                self._add_segment(count)
                best.append(self.best(count))
                advance()
        return best

    def best(self, n_segments: int) -> Model:
        return max((model for model in self.fits.values() if model.n_segments == n_segments), key=merit)

    def single(self, n_factors: int) -> Model:
        """One segment with this many factors, whether or not they pay."""
        n_factors = min(n_factors, self._most_factors)
        if (1, n_factors) not in self.fits:
            self._keep([starts.with_factor_added(self._scores, self.single(n_factors - 1))])
        return self.fits[1, n_factors]

    def _keep(self, candidates: Sequence[Model]) -> Model:
        model = fit_best(self._scores, candidates)
        shape = model.n_segments, model.n_factors
        if shape not in self.fits or model.fitness > self.fits[shape].fitness:
            self.fits[shape] = model
        return self.fits[shape]

    def _add_factors(self, model: Model) -> Model:
        """Add factors while they pay, and return the widest model tried."""
        while model.n_factors < self._most_factors and self.best(model.n_segments) is model:
            model = self._keep([starts.with_factor_added(self._scores, model)])
        return model

    def _add_segment(self, count: int) -> None:
        """Trade a factor of the last count's best model for a segment, then settle the factors again."""
        fewer = self.best(count - 1)
        n_factors = max(fewer.n_factors - 1, 0)
        candidates = [self._cloud.cut(count, n_factors, self._rng) for _ in range(FRESH_STARTS)]
        if count > 2:
            base = self.fits.get((count - 1, n_factors)) or starts.with_factor_dropped(fewer)
            candidates += starts.with_segment_split(self._scores, base)
        self._add_factors(self._keep(candidates))
        while (model := self.best(count)).n_factors and (count, model.n_factors - 1) not in self.fits:
            self._keep([starts.with_factor_dropped(model)])
