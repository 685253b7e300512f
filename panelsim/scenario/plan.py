"""The `[plan]` and `[analysis]` tables: which studies to compare, and how each is analysed."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_ASSESSORS, MAX_SEGMENTS
from panelsim.scenario.keys import Count, Name, Number, Size, Switch, Table

USUAL_SEARCH = (20, 2000)

Assessors = Annotated[Count, Field(le=MAX_ASSESSORS)]


class Analysis(Table):
    method: Literal["threshold", "mixture", "kmeans", "ward"] = "threshold"
    segments: Annotated[Count, Field(le=MAX_SEGMENTS)] | None = None
    alpha: Annotated[Number, Field(ge=1e-6, le=0.5)] = 0.05


class Costs(Table):
    assessor: Size = 0
    sitting: Size = 0
    serving: Size = 0


class Plan(Table):
    replicates: Annotated[Count, Field(ge=2)] = 200
    vary: dict[str, Annotated[tuple[Any, ...], Field(min_length=1)]] = Field(default_factory=dict)
    goal: dict[str, Size] = Field(default_factory=dict)  # by measure; the planner knows their names
    costs: Costs = Costs()
    search: tuple[Assessors, Assessors] | None = None
    difference: Size | None = None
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
        return {str(name).lower(): value for name, value in given.items() if value is not None}

    @field_validator("search", mode="before")
    @classmethod
    def _switched(cls, given: Any) -> Any:
        return (USUAL_SEARCH if given else None) if isinstance(given, bool) else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.search and self.search[0] >= self.search[1]:
            raise InputError("plan.search must be [fewest, most] assessors, with the most above the fewest.")
        if self.search and "panel.assessors" in self.vary:
            raise InputError("plan.search chooses the panel's size. Remove panel.assessors from plan.vary.")
        if self.pair and self.pair[0] == self.pair[1]:
            raise InputError("plan.pair must name two different products.")
        for key in self.vary:
            if key.split(".")[0] == "plan" and key != "plan.difference":
                raise InputError(f"plan.vary cannot vary {key}. Of a plan's keys, only plan.difference can.")
        return self


def _flattened(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
