"""A `map` table: a sensory map, with whatever is left unsaid drawn at random."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PlainSerializer, Tag, model_validator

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
from panelsim.scenario.keys import (
    LIST,
    ONE,
    TABLE,
    Count,
    Name,
    Number,
    Positive,
    Share,
    Size,
    Switch,
    Table,
    forms,
    in_order,
    require_among,
)

Rows = tuple[tuple[Number, ...], ...]
Reach = Annotated[Positive, Field(le=1)]

BENCHMARKS = {f"benchmark-{number}": each for number, each in BENCHMARK_MAPS.items()} | {
    "naive": BENCHMARK_MAPS[4]
}
USUAL_SMOOTHING = 0.1


class ResponseTable(Table):
    """Stated `knots`, or a `shape` to draw."""

    knots: tuple[tuple[Number, Number], ...] | None = None
    shape: Literal["linear", "2-piece", "n-piece", "smoothed"] = "2-piece"
    pieces: Annotated[Count, Field(ge=2, le=20)] = 4
    smooth: Share | None = None

    @classmethod
    def _long_form(cls, given: Any) -> Any:
        if isinstance(given, dict | ResponseTable):
            return given
        if isinstance(given, str):
            return {"shape": given}
        return {"knots": given if isinstance(given, list | tuple) else [(1, given)]}

    @model_validator(mode="after")
    def _check_knots(self) -> "ResponseTable":
        if self.knots is not None:
            Response(self.knots)
        return self

    def response(self, tested: Any, rng: np.random.Generator) -> Response:
        smooth = USUAL_SMOOTHING * (self.shape == "smoothed") if self.smooth is None else self.smooth
        if self.knots is not None:
            return Response(self.knots, smooth)
        return draw_response({"linear": 1, "2-piece": 2}.get(self.shape, self.pieces), tested, smooth, rng)


class PairTable(Table):
    ingredients: tuple[Name, Name]
    liking: Annotated[Rows, Field(min_length=2)]


class MapTable(Table):
    responses: Annotated[
        Annotated[ResponseTable, Tag(ONE)]
        | Annotated[tuple[ResponseTable, ...], Tag(LIST)]
        | Annotated[dict[str, ResponseTable], Tag(TABLE)],
        forms("a shape, a list or a table", lambda given: _responses_form(given)),
    ] = ResponseTable()
    combine: Literal["additive", "multiplicative", "second-order"] = "additive"
    weights: Rows | None = None
    merging: Annotated[
        Annotated[Switch, Tag("<switch>")]
        | Annotated[Reach, Tag(ONE)]
        | Annotated[tuple[Reach, ...], Tag(LIST)],
        forms(
            "a range, a list of ranges or false",
            lambda given: (
                "<switch>" if isinstance(given, bool) else LIST if isinstance(given, list | tuple) else ONE
            ),
        ),
    ] = True
    pairs: tuple[PairTable, ...] = ()
    lambda_: Number | None = Field(None, alias="lambda")
    gamma: Number | None = None
    beta: Positive | None = None
    tune: Switch | None = None
    ideal: dict[str, Number] | None = None  # these three are in the ingredients' own units
    spread: dict[str, Size] | None = None
    tolerance: dict[str, Positive] | None = None

    @property
    def is_drawn(self) -> bool:
        each = self.responses
        each = (
            (each,) if isinstance(each, Table) else tuple(each.values()) if isinstance(each, dict) else each
        )
        return all(response.knots is None for response in each)

    @property
    def is_plain_sum(self) -> bool:
        extras = (self.lambda_, self.gamma, self.beta, self.tune, self.pairs)
        return self.combine == "additive" and isinstance(self.merging, bool) and not any(extras)

    def sensory_map(
        self, key: str, recipes: Recipes, mean: float, sd: float, rng: np.random.Generator
    ) -> SensoryMap:
        """Drawn responses are sized so that their sum has this `mean` and `sd` over the products."""
        for part in ("spread", "tolerance"):
            for name in (getattr(self, part) or {}).keys() - (self.ideal or {}).keys():
                raise InputError(
                    f"{key}.{part} names {quoted(name)}, which has no ideal. Add it to {key}.ideal."
                )
        if self.ideal:
            return self._around_ideals(key, self.ideal, recipes, mean, sd, rng)
        names, each = recipes.ingredients, self.responses
        tables = in_order(
            [each] * len(names) if isinstance(each, Table) else each, names, f"{key}.responses", "ingredient"
        )
        responses = [
            table.response(tested, rng) for table, tested in zip(tables, recipes.levels.T, strict=True)
        ]
        if isinstance(self.merging, tuple):
            in_order(self.merging, names, f"{key}.merging", "ingredient")
        scaled = self.lambda_ is not None or self.gamma is not None
        if self.tune and scaled:
            raise InputError(f"{key}.tune chooses lambda and gamma. Remove either it or them.")
        built = replace(
            common_map(responses, recipes.levels, mean, sd) if self.is_drawn else SensoryMap(responses),
            combine=self._combine(key, len(names), rng),
            merging=self.merging,
            pairs=self._pairs(key, names),
            lambda_=1.0 if self.lambda_ is None else self.lambda_,
            gamma=1.0 if self.gamma is None else self.gamma,
            beta=self.beta,
        )
        needs_tuning = self.is_drawn and self.combine != "additive" and len(names) > 1 and not scaled
        return built.tuned() if (needs_tuning if self.tune is None else self.tune) else built

    def _around_ideals(
        self,
        key: str,
        ideal: dict[str, float],
        recipes: Recipes,
        mean: float,
        sd: float,
        rng: np.random.Generator,
    ) -> SensoryMap:
        require_among(ideal, recipes.ingredients, f"{key}.ideal", "ingredient")
        if not self.is_plain_sum or self.weights:
            raise InputError(
                f"{key}.ideal needs a plain sum. Keep only ideal, spread, tolerance and responses."
            )
        others, given = [name for name in recipes.ingredients if name not in ideal], self.responses
        listed = [given] * len(others) if isinstance(given, Table) else given
        tables = in_order(listed, others, f"{key}.responses", "other ingredient")
        responses, unsized = list[Response](), list[int]()
        for index, (name, tested) in enumerate(zip(recipes.ingredients, recipes.levels.T, strict=True)):
            if name in ideal:
                responses.append(
                    self._peak(key, name, ideal[name], recipes.ranges[index], np.ptp(tested) or 1)
                )
                is_sized = name in (self.tolerance or {})
            else:
                table = tables[others.index(name)]
                responses.append(table.response(tested, rng))
                is_sized = table.knots is not None
            unsized += [] if is_sized else [index]
        return ideal_map(responses, unsized, recipes.levels, mean, sd)

    def _peak(self, key: str, name: str, amount: float, ends: tuple[float, float], tested: float) -> Peak:
        low, high = ends
        if not low <= amount <= high:
            raise InputError(
                f"{key}.ideal.{name} is {amount:g}, outside that ingredient's range of {low:g} to {high:g}. "
                f"Give it in the recipes' own units, or widen products.ranges.{name}."
            )
        spread, span = (self.spread or {}).get(name), high - low
        tolerance = (self.tolerance or {}).get(name, tested * span)
        return Peak((amount - low) / span, (span / tolerance) ** 2, None if spread is None else spread / span)

    def _combine(self, key: str, count: int, rng: np.random.Generator) -> Combine:
        if self.combine != "second-order":
            if self.weights is not None:
                raise InputError(
                    f'{key}.weights belongs to combine = "second-order". Add that, or remove it.'
                )
            return additive if self.combine == "additive" else multiplicative
        if self.weights is None:
            return SecondOrder(draw_weights(count, rng))
        if {len(self.weights), *map(len, self.weights)} != {count + 1}:
            raise InputError(
                f"{key}.weights must have {count + 1} rows of {count + 1}: the first row and column for "
                "first-order weights, then one for each ingredient."
            )
        if self.weights[0][0]:
            raise InputError(f"{key}.weights must begin with 0, since liking is 0 without any ingredient.")
        return SecondOrder(self.weights)

    def _pairs(self, key: str, names: tuple[str, ...]) -> dict[tuple[int, int], PairGrid]:
        if self.pairs and self.merging is False:
            raise InputError(f"{key}.pairs act through merging. Remove merging = false.")
        for pair in self.pairs:
            require_among(pair.ingredients, names, f"{key}.pairs", "ingredient")
            if len({len(row) for row in pair.liking}) > 1 or len(pair.liking[0]) < 2:
                raise InputError(
                    f"{key}.pairs needs a liking grid whose rows all have one length, 2 or more."
                )
        distinct = {frozenset(pair.ingredients) for pair in self.pairs if len(set(pair.ingredients)) == 2}
        if len(distinct) < len(self.pairs):
            raise InputError(f"{key}.pairs must each name two different ingredients, and no pair twice.")
        return {
            (names.index(p.ingredients[0]), names.index(p.ingredients[1])): PairGrid(p.liking)
            for p in self.pairs
        }


def _responses_form(given: Any) -> str:
    if isinstance(given, dict):
        return ONE if given.keys() <= ResponseTable.model_fields.keys() else TABLE
    return LIST if isinstance(given, list | tuple) else ONE


def _describe(sensory_map: SensoryMap) -> dict[str, Any]:
    """Code cannot be stored, so a map from Python is recorded by its values at fixed recipes."""
    probes = np.random.default_rng(0).random((16, len(sensory_map.responses)))
    return {
        "python": [repr(each) for each in sensory_map.responses],
        "probes": sensory_map(probes).round(9).tolist(),
    }


Map = Annotated[
    Annotated[MapTable, Tag(TABLE)]
    | Annotated[Literal["benchmark-1", "benchmark-2", "benchmark-3", "benchmark-4", "naive"], Tag(ONE)]
    | Annotated[Any, PlainSerializer(_describe, when_used="json"), Tag("<python>")],
    forms(
        "a table or a benchmark map's name",
        lambda given: (
            "<python>" if isinstance(given, SensoryMap) else ONE if isinstance(given, str) else TABLE
        ),
    ),
]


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
        return given.sensory_map(key, recipes, mean, sd, rng)
    built = BENCHMARKS[given] if isinstance(given, str) else given
    if len(built.responses) != len(recipes.ingredients):
        raise InputError(
            f"{key} has {len(built.responses)} ingredients, but the products have "
            f"{len(recipes.ingredients)}. Set products.ingredients = {len(built.responses)}."
        )
    return built
