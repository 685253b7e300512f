"""What a worker does for a plan: one analysis of one replicate, or a candidate's ceilings."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from panelsim.designs.design import Design
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.scenario import Scenario
from panelsim.scoring.ceiling import ceiling, studies_needed
from panelsim.scoring.replicate import Replicate

MOST_REDRAWN_CEILINGS = 12


def replicate_seed(seed: int, number: int) -> int:
    """The same for every candidate, so that all are tried on the same people."""
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0])


def run_replicate(
    scenario: Scenario, design: Design | None, own: Mapping[str, Any], seed: int, analysis: str
) -> dict[str, float]:
    """Every measure that rests on the analysis, since the others cost nothing more."""
    replicate = Replicate(_drawn(scenario, seed), seed, design, own, in_a_plan=True)
    return {
        name: measure.compute(replicate)
        for name, measure in MEASURES.items()
        if measure.analysis == analysis and not measure.lacks(scenario)
    }


def run_ceiling(
    scenario: Scenario, design: Design | None, own: Mapping[str, Any], seed: int
) -> dict[str, float]:
    """Redrawn tastes each have their own ceiling, so several are averaged."""
    ceilings = []
    for draw in range(MOST_REDRAWN_CEILINGS if scenario.plan.redraw else 1):
        drawn = _drawn(scenario, replicate_seed(seed, draw + 1))
        seeds = (replicate_seed(seed, 1 + number) for number in range(studies_needed(drawn.panel.assessors)))
        ceilings.append(ceiling([Replicate(drawn, each, design, own).study for each in seeds]))
    return {name: float(np.mean([each[name] for each in ceilings])) for name in ceilings[0]}


def _drawn(scenario: Scenario, seed: int) -> Scenario:
    return scenario.with_values({"seed": seed}) if scenario.plan.redraw else scenario
