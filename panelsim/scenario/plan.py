"""The `[plan]`, `[analysis]` and `[pilot]` tables: which studies to compare, and how each is analysed."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_ASSESSORS, MAX_SEGMENTS
from panelsim.scenario.keys import (
    Count,
    Name,
    Number,
    Positive,
    Share,
    Size,
    Switch,
    Table,
    UnknownKey,
    require_among,
)
from panelsim.scenario.measures import MEASURES
from panelsim.segmentation.catalogue import DEFAULT_METHOD, METHODS

USUAL_SEARCH = (20, 2000)
USUAL_LINE = 2
QUESTIONS = ("plan.difference", "plan.margin", "plan.line_size")

Assessors = Annotated[Count, Field(le=MAX_ASSESSORS)]


class Analysis(Table):
    method: Literal[*METHODS] = DEFAULT_METHOD  # type: ignore[valid-type]
    segments: Annotated[Count, Field(le=MAX_SEGMENTS)] | None = None
    alpha: Annotated[Number, Field(ge=1e-6, le=0.5)] = 0.05


class Pilot(Table):
    """The sampling error of the study that a scenario was calibrated on, as standard errors."""

    assessors: Annotated[Count, Field(ge=2)]
    spread_error: Share = 0  # of the SD of a typical pair's differences, relative to it
    pair_error: Share = 0  # the same, for any one pair
    mean_error: Size = 0  # of a product's mean, in points
    separation_error: Share = 0  # relative to it
    # By the two products' names: the pilot's SD of that pair's differences, over the scenario's.
    pairs: dict[str, dict[str, Positive]] = Field(default_factory=dict)


class Costs(Table):
    assessor: Size = 0
    sitting: Size = 0
    serving: Size = 0


class Plan(Table):
    replicates: Annotated[Count, Field(ge=2)] = 200
    vary: dict[str, Annotated[tuple[Any, ...], Field(min_length=1)]] = Field(default_factory=dict)
    goal: dict[str, Size] = Field(default_factory=dict)
    measures: tuple[Name, ...] = ()
    costs: Costs = Costs()
    search: tuple[Assessors, Assessors] | None = None
    difference: Size | None = None
    margin: Positive | None = None
    line_size: Count | None = None
    pair: tuple[Name, Name] | None = None
    models: Switch = False
    redraw: Switch = False

    @field_validator("vary", mode="before")
    @classmethod
    def _dotted(cls, given: Any) -> Any:
        """TOML reads `panel.assessors` without its quotes as a table inside a table."""
        return dict(_flattened(given, "")) if isinstance(given, dict) else given

    @field_validator("goal", mode="before")
    @classmethod
    def _stated(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for name in given:
            if str(name).lower() not in MEASURES:
                raise UnknownKey(name, list(MEASURES))
        return {str(name).lower(): value for name, value in given.items() if value is not None}

    @field_validator("search", mode="before")
    @classmethod
    def _switched(cls, given: Any) -> Any:
        return (USUAL_SEARCH if given else None) if isinstance(given, bool) else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_among(self.measures, list(MEASURES), "plan.measures", "measure")
        for name, value in self.goal.items():
            if value > 1 and MEASURES[name].kind != "amount":
                raise InputError(f"plan.goal.{name} is {value:g}, but it is a share. Write 80% as 0.8.")
        if self.search and self.search[0] >= self.search[1]:
            raise InputError("plan.search must be [fewest, most] assessors, with the most above the fewest.")
        if self.search and "panel.assessors" in self.vary:
            raise InputError("plan.search chooses the panel's size. Remove panel.assessors from plan.vary.")
        if self.pair and self.pair[0] == self.pair[1]:
            raise InputError("plan.pair must name two different products.")
        for key in self.vary:
            if key.split(".")[0] == "plan" and key not in QUESTIONS:
                raise InputError(
                    f"plan.vary cannot vary {key}. Of a plan's keys, it takes {', '.join(QUESTIONS)}."
                )
        return self

    @property
    def launched(self) -> int:
        return self.line_size or USUAL_LINE


def _flattened(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
