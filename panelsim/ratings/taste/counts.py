"""The search over counts of classes and taste factors."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from panelsim.ratings.taste import starts
from panelsim.ratings.taste.fitting import TasteSteps
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model
from panelsim.runtime.progress import progress

MOST_FACTORS = 10
FRESH_STARTS = 3
# Past this many assessors, slight misfits would cut segments into pieces, so a class costs more for each.
LARGE_PANEL, MISFIT = 1000, 0.015
FEWEST_IN_A_CLASS, LEAST_SHARE = 6, 0.025  # a smaller class only gathers strays


def merit(model: Model) -> float:
    """Akaike's criterion. A class and a factor each add a parameter for every product."""
    return model.fitness - model.means.shape[1] * (model.n_classes + model.n_factors)


class HasMeans(Protocol):
    @property
    def means(self) -> Array:
        """Classes by products."""


def chance_gain(model: HasMeans) -> float:
    """What a needless class or factor rarely gains by chance: 2.5 SDs of half a chi-square."""
    return 2.5 * math.sqrt(model.means.shape[1] / 2)


def tells_noise_from_taste(widest: Model) -> bool:
    """Ledermann's bound, in which the level counts and the last factor, which did not pay, does not."""
    products = len(widest.noise)
    return (products - widest.n_factors) ** 2 >= products + widest.n_factors


class Search:
    """Keeps the best fit found for each (classes, factors). It begins with the fits of one class."""

    def __init__(
        self,
        steps: TasteSteps,
        rng: np.random.Generator,
        most_factors: int = MOST_FACTORS,
        cloud: starts.TasteCloud | None = None,
    ) -> None:
        self._steps, self._scores, self._rng = steps, steps.scores, rng
        self._most_factors = min(most_factors, steps.scores.n_products - 1)
        self.fits: dict[tuple[int, int], Model] = {}
        self.widest_single = self._add_factors(self._keep([starts.plainest(steps.scores)]))
        self.cloud = cloud or starts.TasteCloud(self._scores, self.widest_single)

    def best(self, n_classes: int | None = None) -> Model:
        return max((each for each in self.fits.values() if n_classes in (None, each.n_classes)), key=merit)

    def simplest_good(self, fewest: int = 1, most: float = math.inf, misfit: float = MISFIT) -> Model:
        """Of the fits with `fewest` to `most` classes. Each class and factor must gain more than chance."""
        fits = (each for each in self.fits.values() if fewest <= each.n_classes <= most)
        least = max(FEWEST_IN_A_CLASS / self._scores.size, LEAST_SHARE)
        a_class = misfit * max(self._scores.size - LARGE_PANEL, 0)

        def worth(model: Model) -> tuple[bool, float]:
            price = chance_gain(model) * (model.n_classes + model.n_factors) + a_class * model.n_classes
            return bool(model.shares.min() >= least), merit(model) - price

        return max(fits, key=worth)

    def add_classes(self, least: int, most: int) -> None:
        """Until two more classes past `least` bring nothing."""
        counts = range(max(self.fits)[0] + 1, max(least, most) + 1)
        with progress("Fitting tastes", len(counts)) as advance:
            for count in counts:
                if count > max(least, self.simplest_good().n_classes + 2):
                    break
                self.add_class(count)
                self._look_back(count)
                advance()

    def _look_back(self, count: int) -> None:
        """A class that gains more than the one before it may only mend a poor fit of the count before."""
        if count > 2:
            first, second, third = (merit(self.best(each)) for each in range(count - 2, count + 1))
            if third - second > max(second - first, chance_gain(self.best(count))):
                self._keep(list(starts.with_class_dropped(self.best(count))))

    def add_class(self, count: int, hints: Sequence[Model] = ()) -> None:
        """Trade a factor of the last count's best model for a class, then settle the factors again."""
        fewer = self.best(count - 1)
        n_factors = max(fewer.n_factors - 1, 0)
        candidates = [*hints, *(self.cloud.cut(count, n_factors, self._rng) for _ in range(FRESH_STARTS))]
        if count > 2:
            base = self.fits.get((count - 1, n_factors)) or starts.with_factor_dropped(fewer)
            candidates += starts.with_class_split(self._scores, base)
        self._add_factors(self._keep(candidates))
        for gathered in starts.with_misfits_gathered(self._scores, fewer):
            self._keep([gathered])
        while (model := self.best(count)).n_factors and (count, model.n_factors - 1) not in self.fits:
            self._keep([starts.with_factor_dropped(model)])

    def _keep(self, candidates: Sequence[Model]) -> Model:
        model = self._steps.fit(candidates)
        shape = model.n_classes, model.n_factors
        if shape not in self.fits or model.fitness > self.fits[shape].fitness:
            self.fits[shape] = model
        return self.fits[shape]

    def _add_factors(self, model: Model) -> Model:
        """Add factors while they pay, and return the widest model tried."""
        while model.n_factors < self._most_factors and self.best(model.n_classes) is model:
            model = self._keep([starts.with_factor_added(self._scores, model)])
        return model
