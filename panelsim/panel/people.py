"""The people recruited for one study, and their maps."""

from collections.abc import Callable
from typing import Any

import numpy as np

from panelsim.maps.responses import Array
from panelsim.maps.sensory_map import EXTREME
from panelsim.maps.tastes import CELLS_AT_ONCE
from panelsim.panel.streams import stream
from panelsim.runtime.errors import InputError
from panelsim.scenario.scenario import Scenario

Map = Callable[[Array], Any]  # from recipes by levels to their liking, from −4 to 4


class People:
    """Liking here is in scale points from the scale's middle. `liking` holds each map at the products."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._population = population = scenario.population
        self._unit, count = scenario.scale.unit, scenario.panel.assessors
        self._products = scenario.products.count
        borders = population.shares.cumsum()[:-1]
        self.segment = borders.searchsorted(stream(seed, "segment").random(count))  # from 0
        self._traits = stream(seed, "taste").standard_normal((count, population.n_traits))
        self._generosity = np.zeros(count)
        if population.generosity:
            self._generosity = population.generosity * stream(seed, "generosity").standard_normal(count)
        self.liking = self.as_recruited()
        self.assigned: dict[int, Map] = {}

    @property
    def generosity(self) -> Array:
        return self._generosity * self._unit

    def as_recruited(self) -> Array:
        """Assessors by products, by the scenario's own tastes."""
        liking = np.empty((len(self.segment), self._products))
        for rows in _parts(liking):
            part = self._population.liking(self.segment[rows], self._traits[rows], self._generosity[rows])
            np.multiply(part, self._unit, out=liking[rows])
        return liking

    def liking_at(self, levels: Array, first: int | None = None) -> Array:
        """As `liking`, for other recipes. It is NaN for anyone who has no map."""
        liking = np.full((len(self.segment[:first]), len(levels)), np.nan)
        if self._population.has_maps:
            at = self._population.at(levels)
            for rows in _parts(liking):
                liking[rows] = self._with_generosity(at(self.segment[rows], self._traits[rows]), rows)
        for row, own in self.assigned.items():
            if row < len(liking):
                liking[row] = self.liking_by(own, row, levels)
        return liking

    def liking_by(self, own: Map, row: int, levels: Array) -> Array:
        if not callable(own):
            raise InputError("A sensory map must be a SensoryMap, or a function of the recipes' levels.")
        if not levels.size:
            raise InputError("A sensory map needs recipes. Set products.ingredients, or override `taste`.")
        liking = np.asarray(getattr(own, "unclipped", own)(levels), float)
        if liking.shape != (len(levels),) or not np.isfinite(liking).all():
            raise InputError("A sensory map must give one number for each row of the recipes' levels.")
        return self._with_generosity(liking, row)

    def own_map(self, row: int) -> Map:
        if row in self.assigned:
            return self.assigned[row]
        return self._population.own_map(self.segment[row], self._traits[row])

    def _with_generosity(self, liking: Array, rows: int | slice) -> Array:
        return (liking + self._generosity[rows, None]).clip(-EXTREME, EXTREME) * self._unit


def _parts(table: Array) -> list[slice]:
    step = max(64, CELLS_AT_ONCE // table.shape[1])
    return [slice(start, min(start + step, len(table))) for start in range(0, len(table), step)]
