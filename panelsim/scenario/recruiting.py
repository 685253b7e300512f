"""From a `[panel]` table to the population that assessors are drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from panelsim.maps.drawn import drawn_maps, drawn_tables
from panelsim.maps.interpolated import Interpolation
from panelsim.maps.population import Population, separation
from panelsim.maps.recipes import Recipes
from panelsim.maps.responses import Array
from panelsim.maps.sensory_map import EXTREME
from panelsim.maps.tastes import (
    MapTaste,
    TableTaste,
    Taste,
    personal_variation,
    scale_to_reach,
    ways_to_differ,
)
from panelsim.runtime.errors import InputError
from panelsim.scenario.keys import in_order
from panelsim.scenario.map_building import build_map
from panelsim.scenario.map_table import MapTable
from panelsim.scenario.panel_table import USUAL_MEAN, USUAL_PRODUCT_SD, PanelTable, Segment
from panelsim.scenario.scale import ResponseScale

# In points of the 9-point scale.
USUAL_TASTE = 1.2  # all stable differences in taste, segments included, as real panels show them
LEAST_PERSONAL = 0.4


def population_of(panel: PanelTable, recipes: Recipes, scale: ResponseScale, seed: int) -> Population:
    """Cached by what shapes tastes, so that a change of size or of noise costs nothing."""
    tastes = panel.model_copy(update={"assessors": 0, "behaviour": None})
    return _population(tastes, panel.behaviour.generosity / scale.unit, recipes, scale, seed)


@lru_cache(maxsize=128)
def _population(
    panel: PanelTable, generosity: float, recipes: Recipes, scale: ResponseScale, seed: int
) -> Population:
    builder = _Builder(panel, generosity, recipes, scale, np.random.default_rng([seed, 2]))
    population = builder.stated() if panel.segment_tables[0].is_stated else builder.drawn()
    if population.has_maps or not panel.interpolate:
        return population
    if not recipes.ingredients:
        raise InputError("panel.interpolate needs recipes. Give products.file or products.amounts.")
    return replace(population, interpolation=Interpolation(recipes.levels))


class _Builder:
    """Values come in on the rating scale and leave on the maps' scale."""

    def __init__(
        self,
        panel: PanelTable,
        generosity: float,
        recipes: Recipes,
        scale: ResponseScale,
        rng: np.random.Generator,
    ) -> None:
        self.panel, self.recipes, self.scale = panel, recipes, scale
        self.generosity, self.rng = generosity, rng
        shares = np.array([segment.share for segment in panel.segment_tables], float)
        shares[np.isnan(shares)] = (1 - np.nansum(shares)) / max(1, np.isnan(shares).sum())
        self.shares = shares / shares.sum()
        self.means = None if panel.means is None else self._liking(panel.means, "panel.means")

    def drawn(self) -> Population:
        panel, unit = self.panel, self.scale.unit
        mean = USUAL_MEAN if panel.mean is None else (panel.mean - self.scale.middle) / unit
        sd = USUAL_PRODUCT_SD if panel.product_sd is None else panel.product_sd / unit
        if sd == 0:  # clipping would leave the products that divide people a little less liked
            self.means = np.full(len(self.recipes.products), mean)
        apart = (panel.separation or 0) / unit
        personal, loadings = self._variation(Segment(), "panel", apart)
        if (self.recipes.ingredients and panel.loadings is None) or panel.map is not None:
            common = build_map(panel.map or MapTable(), "panel.map", self.recipes, mean, sd, self.rng)
            tastes = drawn_maps(common, self.recipes.levels, self.shares, personal, self.rng)
        else:
            tastes = drawn_tables(mean, sd, self.shares, personal, loadings, self.rng)

        def population(size: float) -> Population:
            return self._with_means(Population(self.shares, tastes(size), self.generosity))

        size = scale_to_reach(lambda size: separation(population(size).means), apart * (len(self.shares) > 1))
        if size is None:
            raise InputError(
                "panel.separation cannot be reached: these recipes and the ends of the scale do not let the "
                "segments differ that much. Lower it; half the scale's length is about the most."
            )
        return population(size)

    def stated(self) -> Population:
        segments, levels = self.panel.segment_tables, self.recipes.levels
        keys = [f"panel.segments.{number}" for number in range(1, len(segments) + 1)]
        maps = [
            None
            if segment.map is None
            else build_map(
                segment.map, f"{key}.map", self.recipes, USUAL_MEAN, USUAL_PRODUCT_SD, self.rng
            ).at(levels)
            for segment, key in zip(segments, keys, strict=True)
        ]
        means = np.array([
            self._liking(segment.liking or (), f"{key}.liking") if at is None else at.liking()[0]
            for segment, key, at in zip(segments, keys, maps, strict=True)
        ]).clip(-EXTREME, EXTREME)  # fmt: skip
        if self.panel.separation is not None and len(segments) > 1:
            means = self._stretched(means, self.panel.separation / self.scale.unit)
        tastes: list[Taste] = []
        for segment, key, at, row in zip(segments, keys, maps, means, strict=True):
            personal, loadings = self._variation(segment, key, separation(means))
            if at is None:
                tastes.append(TableTaste(row, personal, loadings))
            else:
                tastes.append(
                    MapTaste(at, at.map.slopes, personal_variation(at, ways_to_differ(at, levels), personal))
                )
        population = Population(self.shares, tastes, self.generosity)
        if None in maps:
            is_table = np.array([[at is None] for at in maps])
            population = population.with_segment_means(np.where(is_table, means, population.means))
        return self._with_means(population)

    def _with_means(self, population: Population) -> Population:
        return population if self.means is None else population.with_panel_means(self.means)

    def _stretched(self, means: Array, apart: float) -> Array:
        """The segments' tables moved towards or away from the panel's means, each keeping its own level."""
        departures = means - self.shares @ means
        departures -= departures.mean(axis=1, keepdims=True)
        now = separation(means)
        stretched = means + (apart / max(now, 1e-9) - 1) * departures
        if np.abs(stretched).max() > EXTREME or (now < 1e-9 and apart):
            raise InputError(
                "panel.separation cannot be reached from the liking tables, which are "
                f"{now * self.scale.unit:.2f} apart, without leaving the scale. Lower it, or remove it to "
                "use the tables as they are."
            )
        return stretched

    def _variation(self, segment: Segment, key: str, apart: float) -> tuple[float, Array]:
        """Personal taste and loadings. By default, what segments this far `apart` leave of `panel.taste`."""
        panel, unit = self.panel, self.scale.unit
        key = f"{key if segment.loadings else 'panel'}.loadings"
        rows = [self._by_product(each, key) for each in segment.loadings or panel.loadings or ()]
        loadings = np.reshape(rows, (-1, len(self.recipes.products))) / unit
        stated = panel.personal if segment.personal is None else segment.personal
        if stated is not None:
            return stated / unit, loadings
        taste, shared = (
            USUAL_TASTE if panel.taste is None else panel.taste / unit,
            (loadings**2).sum(0).mean(),
        )
        between = apart**2 * (1 - self.shares @ self.shares) / 2
        left = max(1 - between / taste**2, min(LEAST_PERSONAL / taste, 1) ** 2) if taste else 0
        return float(np.sqrt(left * max(taste**2 - shared, 0))), np.sqrt(left) * loadings

    def _by_product(self, values: Sequence[float] | Mapping[str, float], key: str) -> Array:
        return np.array(in_order(values, self.recipes.products, key, "product"), float)

    def _liking(self, values: Sequence[float] | Mapping[str, float], key: str) -> Array:
        liking, scale = self._by_product(values, key), self.scale
        if liking.min() < scale.low or liking.max() > scale.high:
            raise InputError(
                f"{key} leaves the rating scale. Use values from {scale.low:g} to {scale.high:g}."
            )
        return (liking - scale.middle) / scale.unit
