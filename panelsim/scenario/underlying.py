"""The tastes that lie under the marks that a `[panel]` table states."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from panelsim.maps.population import Population, separation
from panelsim.maps.recipes import Recipes
from panelsim.maps.responses import Array
from panelsim.runtime.errors import InputError
from panelsim.scenario.ballot import Ballot
from panelsim.scenario.panel_table import PanelTable, Segment
from panelsim.scenario.recruiting import population_of

SPREADS = ("taste", "personal", "loadings")
IN_POINTS = ("means", "mean", "product_sd", "separation", *SPREADS)
ROUNDS = 24
CLOSE = 5e-4  # points of the 9-point scale
MOST_STRETCH = 4.0


def underlying(panel: PanelTable, recipes: Recipes, ballot: Ballot, seed: int) -> PanelTable:
    """With each typed number moved until the expected marks show it, or as nearly as the ballot allows."""
    typed = panel.states(*IN_POINTS) or any(
        each.states("liking", "personal") for each in panel.segment_tables
    )
    if not panel.on_ballot or not typed or ballot.is_exact:
        return panel
    return _underlying(panel.resolved(assessors=0), recipes, ballot, seed).resolved(assessors=panel.assessors)


@lru_cache(maxsize=128)
def _underlying(panel: PanelTable, recipes: Recipes, ballot: Ballot, seed: int) -> PanelTable:
    scale, population = ballot.scale, population_of(panel, recipes, ballot.scale, seed)
    liking = wanted = scale.middle + scale.unit * population.means
    if panel.product_sd == 0:  # equal on the ballot, which products that divide people otherwise are not
        panel = panel.model_copy(
            update={"mean": None, "product_sd": None, "means": tuple(population.shares @ wanted)}
        )
    found, stretch, pace = panel, 1.0, 1.0
    for _ in range(ROUNDS):
        marks, gain = ballot.means(population), max(ballot.gain(population), 1 / MOST_STRETCH)
        step = pace * (wanted - marks) / max(gain, 0.6)
        rows, spread = (liking + step).clip(scale.low, scale.high), stretch + pace * (1 / gain - stretch)
        moved = _with_spreads(_with_means(panel, found, population, marks, rows, pace, ballot), spread)
        try:
            before, population = population, population_of(moved, recipes, scale, seed)
        except InputError:  # further than the scale allows
            pace /= 3
            continue
        settled = np.abs(population.means - before.means).max() < CLOSE and abs(spread - stretch) < 4 * CLOSE
        found, liking, stretch = moved, rows, spread
        if settled:
            break
    return found


def _with_means(
    panel: PanelTable,
    found: PanelTable,
    population: Population,
    marks: Array,
    rows: Array,
    pace: float,
    ballot: Ballot,
) -> PanelTable:
    """`found` is the last try, which gave `marks`. `rows` is the next try at each segment's liking."""
    overall, scale, values = population.shares @ marks, ballot.scale, dict[str, Any]()
    if panel.means is not None:
        values["means"] = tuple((population.shares @ rows).clip(scale.low, scale.high))
    if panel.states("mean") and panel.mean is not None and found.mean is not None:
        mean = found.mean + pace * (panel.mean - overall.mean())
        values["mean"] = float(np.clip(mean, scale.low + 0.1 * scale.unit, scale.high - 0.1 * scale.unit))
    for key, shown in (("product_sd", overall.std(ddof=1)), ("separation", separation(marks))):
        if panel.states(key) and (typed := getattr(panel, key)) and shown:
            values[key] = float(min(getattr(found, key) * (typed / shown) ** pace, MOST_STRETCH * typed))
    if panel.segment_tables[0].is_stated:
        values["segments"] = tuple(
            each if each.liking is None else each.resolved(liking=tuple(row))
            for each, row in zip(panel.segment_tables, rows, strict=True)
        )
    return panel.resolved(**values)


def _with_spreads(moved: PanelTable, stretch: float) -> PanelTable:
    moved = moved.resolved(**stretched(moved, stretch))
    if isinstance(moved.segments, int):
        return moved
    return moved.resolved(
        segments=tuple(each.resolved(**stretched(each, stretch)) for each in moved.segments)
    )


def stretched(table: PanelTable | Segment, by: float) -> dict[str, Any]:
    """The typed spreads of personal taste."""

    def times(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: times(each) for key, each in value.items()}
        return tuple(map(times, value)) if isinstance(value, tuple) else value and value * by

    return {key: times(getattr(table, key)) for key in table.states(*SPREADS)}
