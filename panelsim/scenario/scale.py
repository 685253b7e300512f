"""The `[scale]` table: what assessors answer on."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from panelsim.maps.sensory_map import EXTREME
from panelsim.runtime.errors import InputError
from panelsim.scenario.keys import Count, Number, Switch, Table

MOST_POINTS = 1001


class ResponseScale(Table):
    points: Annotated[Count, Field(ge=2, le=MOST_POINTS)] | None = 9
    line: Switch = False
    low: Number = 1
    high: Number = 9
    cuts: tuple[Number, ...] | None = None

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def unit(self) -> float:
        """The length on this scale of one point of a map, or of the 9-point scale."""
        return (self.high - self.low) / (2 * EXTREME)

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        vars(self).update(vars(self._as_line() if self.line else self._as_categories()))
        if self.high <= self.low:
            raise InputError(f"scale.high is {self.high:g}. It must be above scale.low, {self.low:g}.")
        return self

    def _as_line(self) -> Self:
        if self.cuts is not None or (self.states("points") and self.points is not None):
            raise InputError("scale.line has no categories. Remove scale.points and scale.cuts.")
        return self.filled(points=None, low=0.0, high=100.0)

    def _as_categories(self) -> Self:
        from_ends = self.states("high") and not self.states("points")
        points = round(self.high - self.low + 1) if from_ends else self.points or 9
        scale = self.filled(high=self.low + points - 1).resolved(points=points)
        if scale.high != scale.low + points - 1 or points > MOST_POINTS:
            raise InputError(
                f"scale.low and scale.high, {scale.low:g} and {scale.high:g}, are not the ends of "
                f"{min(points, MOST_POINTS)} categories one apart. Remove scale.high, or set "
                "scale.line = true."
            )
        if self.cuts is not None and (
            len(self.cuts) != points - 1 or any(a > b for a, b in pairwise(self.cuts))
        ):
            raise InputError(f"scale.cuts must list the {points - 1} borders between the categories, rising.")
        return scale
