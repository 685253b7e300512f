"""A `map` table: the keys that describe a sensory map, and the short forms that they take."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PlainSerializer, Tag, model_validator

from panelsim.maps.responses import Response
from panelsim.maps.sensory_map import SensoryMap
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
)

Rows = tuple[tuple[Number, ...], ...]
Reach = Annotated[Positive, Field(le=1)]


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
    def _check_knots(self) -> ResponseTable:
        if self.knots is not None:
            Response(self.knots)
        return self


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
