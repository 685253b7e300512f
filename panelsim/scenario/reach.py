"""The numbers in a `[panel]` table that no tastes can bring about on the ballot."""

from collections.abc import Iterator
from typing import NamedTuple

from panelsim.maps.population import separation
from panelsim.scenario.keys import in_order
from panelsim.scenario.scenario import Scenario

NEAR_ENOUGH = 0.05  # points of the 9-point scale


class Shortfall(NamedTuple):
    key: str
    typed: float
    reached: float
    product: str = ""

    def gap(self) -> float:
        return abs(self.typed - self.reached)


def shortfalls(scenario: Scenario) -> list[Shortfall]:
    if not scenario.panel.on_ballot:
        return []
    found = (*_of_means(scenario), *_of_spreads(scenario))
    return [each for each in found if each.gap() > NEAR_ENOUGH * scenario.scale.unit]


def _of_means(scenario: Scenario) -> Iterator[Shortfall]:
    panel, names = scenario.panel, scenario.products.names
    marks = scenario.stated_ballot.means(scenario.population)
    overall = scenario.population.shares @ marks
    reached: dict[str, float] = {"mean": overall.mean(), "product_sd": overall.std(ddof=1)}
    if panel.n_segments > 1:
        reached["separation"] = separation(marks)
    for key in panel.states(*reached):
        if getattr(panel, key) is not None:
            yield Shortfall(f"panel.{key}", getattr(panel, key), reached[key])
    tables = [("panel.means", panel.means, overall)]
    if panel.means is None and panel.separation is None:  # either would move the segments' own tables
        tables += [
            (f"panel.segments.{index + 1}.liking", each.liking, marks[index])
            for index, each in enumerate(panel.segment_tables)
        ]
    for key, typed, row in tables:
        if typed is not None:
            for each in zip(in_order(typed, names, key, "product"), row, names, strict=True):
                yield Shortfall(key, *each)


def _of_spreads(scenario: Scenario) -> Iterator[Shortfall]:
    for key in scenario.panel.states("taste", "personal"):
        if typed := getattr(scenario.panel, key):
            gain = scenario.stated_ballot.gain(scenario.population)
            yield Shortfall(f"panel.{key}", typed, gain * getattr(scenario.underlying, key))
