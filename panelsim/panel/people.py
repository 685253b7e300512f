"""The people recruited for one study, and what they truly like."""

import numpy as np

from panelsim.maps.population import Population
from panelsim.maps.responses import Array
from panelsim.maps.sensory_map import SensoryMap
from panelsim.maps.tastes import CELLS_AT_ONCE
from panelsim.panel.streams import stream
from panelsim.scenario.scenario import Scenario


class People:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._population = population = scenario.population
        self._unit, count = scenario.scale.unit, scenario.panel.assessors
        borders = population.shares.cumsum()[:-1]
        self.segment = borders.searchsorted(stream(seed, "segment").random(count))  # from 0
        self._traits = stream(seed, "taste").standard_normal((count, population.n_traits))
        self._generosity = np.zeros(count)
        if population.generosity:
            self._generosity = population.generosity * stream(seed, "generosity").standard_normal(count)
        self.liking = self._liking(population, scenario.products.count)

    @property
    def generosity(self) -> Array:
        return self._generosity * self._unit

    def liking_at(self, levels: Array, first: int | None = None) -> Array:
        """As `liking`, for other recipes."""
        return self._liking(self._population.at(levels), len(levels), first)

    def own_map(self, row: int) -> SensoryMap:
        return self._population.own_map(self.segment[row], self._traits[row])

    def _liking(self, population: Population, products: int, first: int | None = None) -> Array:
        """Assessors by products, in scale points from the scale's middle."""
        liking = np.empty((len(self.segment[:first]), products))
        step = max(64, CELLS_AT_ONCE // products)
        for start in range(0, len(liking), step):
            rows = slice(start, min(start + step, len(liking)))
            part = population.liking(self.segment[rows], self._traits[rows], self._generosity[rows])
            np.multiply(part, self._unit, out=liking[rows])
        return liking
