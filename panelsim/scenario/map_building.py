"""From a `map` table to its sensory map, with whatever is left unsaid drawn at random."""

from dataclasses import replace
from typing import Any

import numpy as np

from panelsim.files.words import quoted
from panelsim.maps.benchmarks import BENCHMARK_MAPS
from panelsim.maps.combining import Combine, SecondOrder, additive, multiplicative
from panelsim.maps.drawn import common_map, draw_response, draw_weights
from panelsim.maps.ideals import Peak, ideal_map
from panelsim.maps.merging import PairGrid
from panelsim.maps.recipes import Recipes
from panelsim.maps.responses import Response
from panelsim.maps.sensory_map import SensoryMap
from panelsim.runtime.errors import InputError
from panelsim.scenario.keys import Table, in_order, require_among
from panelsim.scenario.map_table import MapTable, ResponseTable

BENCHMARKS = {f"benchmark-{number}": each for number, each in BENCHMARK_MAPS.items()} | {
    "naive": BENCHMARK_MAPS[4]
}
USUAL_SMOOTHING = 0.1


def build_map(
    given: MapTable | SensoryMap | str,
    key: str,
    recipes: Recipes,
    mean: float,
    sd: float,
    rng: np.random.Generator,
) -> SensoryMap:
    if not recipes.ingredients:
        raise InputError(f"{key} needs recipes. Set products.ingredients, or give products.file.")
    if isinstance(given, MapTable):
        return _from_table(given, key, recipes, mean, sd, rng)
    built = BENCHMARKS[given] if isinstance(given, str) else given
    if len(built.responses) != len(recipes.ingredients):
        raise InputError(
            f"{key} has {len(built.responses)} ingredients, but the products have "
            f"{len(recipes.ingredients)}. Set products.ingredients = {len(built.responses)}."
        )
    return built


def _from_table(
    table: MapTable, key: str, recipes: Recipes, mean: float, sd: float, rng: np.random.Generator
) -> SensoryMap:
    """Drawn responses are sized so that their sum has this `mean` and `sd` over the products."""
    for part in ("spread", "tolerance"):
        for name in (getattr(table, part) or {}).keys() - (table.ideal or {}).keys():
            raise InputError(f"{key}.{part} names {quoted(name)}, which has no ideal. Add it to {key}.ideal.")
    if table.ideal:
        return _around_ideals(table, key, table.ideal, recipes, mean, sd, rng)
    names, each = recipes.ingredients, table.responses
    tables = in_order(
        [each] * len(names) if isinstance(each, Table) else each, names, f"{key}.responses", "ingredient"
    )
    responses = [_response(each, tested, rng) for each, tested in zip(tables, recipes.levels.T, strict=True)]
    if isinstance(table.merging, tuple):
        in_order(table.merging, names, f"{key}.merging", "ingredient")
    scaled = table.lambda_ is not None or table.gamma is not None
    if table.tune and scaled:
        raise InputError(f"{key}.tune chooses lambda and gamma. Remove either it or them.")
    built = replace(
        common_map(responses, recipes.levels, mean, sd) if table.is_drawn else SensoryMap(responses),
        combine=_combine(table, key, len(names), rng),
        merging=table.merging,
        pairs=_pairs(table, key, names),
        lambda_=1.0 if table.lambda_ is None else table.lambda_,
        gamma=1.0 if table.gamma is None else table.gamma,
        beta=table.beta,
    )
    needs_tuning = table.is_drawn and table.combine != "additive" and len(names) > 1 and not scaled
    return built.tuned() if (needs_tuning if table.tune is None else table.tune) else built


def _around_ideals(
    table: MapTable,
    key: str,
    ideal: dict[str, float],
    recipes: Recipes,
    mean: float,
    sd: float,
    rng: np.random.Generator,
) -> SensoryMap:
    require_among(ideal, recipes.ingredients, f"{key}.ideal", "ingredient")
    if not table.is_plain_sum or table.weights:
        raise InputError(f"{key}.ideal needs a plain sum. Keep only ideal, spread, tolerance and responses.")
    others, given = [name for name in recipes.ingredients if name not in ideal], table.responses
    listed = [given] * len(others) if isinstance(given, Table) else given
    tables = in_order(listed, others, f"{key}.responses", "other ingredient")
    responses, unsized = list[Response](), list[int]()
    for index, (name, tested) in enumerate(zip(recipes.ingredients, recipes.levels.T, strict=True)):
        if name in ideal:
            responses.append(_peak(table, key, name, ideal[name], recipes.ranges[index], np.ptp(tested) or 1))
            is_sized = name in (table.tolerance or {})
        else:
            other = tables[others.index(name)]
            responses.append(_response(other, tested, rng))
            is_sized = other.knots is not None
        unsized += [] if is_sized else [index]
    return ideal_map(responses, unsized, recipes.levels, mean, sd)


def _peak(
    table: MapTable, key: str, name: str, amount: float, ends: tuple[float, float], tested: float
) -> Peak:
    low, high = ends
    if not low <= amount <= high:
        raise InputError(
            f"{key}.ideal.{name} is {amount:g}, outside that ingredient's range of {low:g} to {high:g}. "
            f"Give it in the recipes' own units, or widen products.ranges.{name}."
        )
    spread, span = (table.spread or {}).get(name), high - low
    tolerance = (table.tolerance or {}).get(name, tested * span)
    return Peak((amount - low) / span, (span / tolerance) ** 2, None if spread is None else spread / span)


def _combine(table: MapTable, key: str, count: int, rng: np.random.Generator) -> Combine:
    if table.combine != "second-order":
        if table.weights is not None:
            raise InputError(f'{key}.weights belongs to combine = "second-order". Add that, or remove it.')
        return additive if table.combine == "additive" else multiplicative
    if table.weights is None:
        return SecondOrder(draw_weights(count, rng))
    if {len(table.weights), *map(len, table.weights)} != {count + 1}:
        raise InputError(
            f"{key}.weights must have {count + 1} rows of {count + 1}: the first row and column for "
            "first-order weights, then one for each ingredient."
        )
    if table.weights[0][0]:
        raise InputError(f"{key}.weights must begin with 0, since liking is 0 without any ingredient.")
    return SecondOrder(table.weights)


def _pairs(table: MapTable, key: str, names: tuple[str, ...]) -> dict[tuple[int, int], PairGrid]:
    if table.pairs and table.merging is False:
        raise InputError(f"{key}.pairs act through merging. Remove merging = false.")
    for pair in table.pairs:
        require_among(pair.ingredients, names, f"{key}.pairs", "ingredient")
        if len({len(row) for row in pair.liking}) > 1 or len(pair.liking[0]) < 2:
            raise InputError(f"{key}.pairs needs a liking grid whose rows all have one length, 2 or more.")
    distinct = {frozenset(pair.ingredients) for pair in table.pairs if len(set(pair.ingredients)) == 2}
    if len(distinct) < len(table.pairs):
        raise InputError(f"{key}.pairs must each name two different ingredients, and no pair twice.")
    return {
        (names.index(p.ingredients[0]), names.index(p.ingredients[1])): PairGrid(p.liking)
        for p in table.pairs
    }


def _response(table: ResponseTable, tested: Any, rng: np.random.Generator) -> Response:
    smooth = USUAL_SMOOTHING * (table.shape == "smoothed") if table.smooth is None else table.smooth
    if table.knots is not None:
        return Response(table.knots, smooth)
    return draw_response({"linear": 1, "2-piece": 2}.get(table.shape, table.pieces), tested, smooth, rng)
