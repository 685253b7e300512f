"""A simulated session, recorded serving by serving so that the page can play it to and fro."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from panelsim.app.work.commands import SCENARIO
from panelsim.app.work.scenarios import Source, open_scenario, write_scenario

BOOTHS = 12
MOST_INGREDIENTS = 8
POINTS_A_CURVE = 25
STATES = ("fatigue", "mood", "sensitivity")


class Serving(NamedTuple):
    product: int | None  # None for a warm-up, and for someone who is not there
    rating: float | None
    fatigue: float
    mood: float
    sensitivity: float


@dataclass(frozen=True)
class Person:
    name: str
    segment: str
    servings: list[Serving]
    liking: list[float]  # of each product, as the mark to expect
    curves: dict[str, list[tuple[float, float]]]  # by ingredient: amount and liking, the others at halfway


@dataclass(frozen=True)
class Recording:
    scenario: str
    assessors: int
    products: tuple[str, ...]
    scale: tuple[float, float]
    behaviour: dict[str, Any]
    places: list[tuple[int, int]]  # each serving's sitting and position
    people: list[Person]  # the first few
    means: dict[str, list[float]]  # of each of STATES, over the panel, or its first wave


def record(source: Source, values: dict[str, Any]) -> Recording:
    from panelsim.panel.panel import Panel
    from panelsim.panel.study import Study

    text = write_scenario(open_scenario(source).with_values(values))
    panel = Panel(SCENARIO)
    scenario, wave = panel.settings, panel.waves[0]
    places = list(zip(panel.design.session.tolist(), panel.design.position.tolist(), strict=True))
    for _ in places:
        panel.step()
    study, shown = Study(panel), min(BOOTHS, wave.stop)
    liking, curves = study.liking_of(None, shown)[1], _curves(study, shown)
    segments = scenario.panel.segment_names
    people = [
        Person(
            str(panel.design.assessors[row]),
            segments[panel.people.segment[row]] if len(segments) > 1 else "",
            [_serving(panel, row, index) for index in range(len(places))],
            liking[row].tolist(),
            {name: each[row] for name, each in curves.items()},
        )
        for row in range(shown)
    ]
    return Recording(
        text, wave.stop, tuple(scenario.products.names), (scenario.scale.low, scenario.scale.high),
        scenario.panel.behaviour.model_dump(), places, people,
        {name: panel.log[name][:, wave].mean(axis=1).tolist() for name in STATES},
    )  # fmt: skip


def _serving(panel: Any, row: int, index: int) -> Serving:
    product, rating = int(panel.design.order[row, index]), float(panel.log["rating"][index, row])
    is_scored = bool(panel.design.scored[index]) and product >= 0
    states = (float(panel.log[name][index, row]) for name in STATES)
    return Serving(
        product if is_scored else None, rating if is_scored and rating == rating else None, *states
    )


def _curves(study: Any, shown: int) -> dict[str, list[list[tuple[float, float]]]]:
    import numpy as np
    import pandas as pd

    recipes = study.scenario.recipes
    if not (recipes.ingredients and study.has_maps):
        return {}
    halfway = dict(zip(recipes.ingredients, np.mean(recipes.ranges, axis=1), strict=True))
    amounts = [np.linspace(low, high, POINTS_A_CURVE) for low, high in recipes.ranges[:MOST_INGREDIENTS]]
    along = dict(zip(recipes.ingredients, amounts, strict=False))
    table = pd.concat(
        [pd.DataFrame(halfway | {name: each}) for name, each in along.items()], ignore_index=True
    )
    table.insert(0, "product", [f"recipe {number}" for number in table.index])
    liking = study.liking_of(table, shown)[1].reshape(shown, len(along), POINTS_A_CURVE)
    return {
        name: [list(zip(each.tolist(), own.tolist(), strict=True)) for own in liking[:, index]]
        for index, (name, each) in enumerate(along.items())
    }
