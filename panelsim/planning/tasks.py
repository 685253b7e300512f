"""What a worker does for a plan: one replicate of one candidate, or its ceilings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from panelsim.designs.design import Design
from panelsim.panel.study import simulate
from panelsim.runtime.runner import NOT_THE_TASKS_FAULT, failure
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.scenario import Scenario
from panelsim.scoring.ceiling import ceiling, studies_needed
from panelsim.scoring.replicate import Replicate

MOST_REDRAWN_CEILINGS = 12


def replicate_seed(seed: int, number: int) -> int:
    """The same for every candidate, so that all are tried on the same people."""
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0])


def run_replicate(
    scenario: Scenario, design: Design | None, seed: int, names: Sequence[str]
) -> dict[str, Any]:
    """The measures that could be computed, and under `error` what went wrong with the others."""
    replicate, values = Replicate(_drawn(scenario, seed), seed, design), dict[str, Any]()
    for name in names:
        try:
            values[name] = MEASURES[name].compute(replicate)
        except NOT_THE_TASKS_FAULT:
            raise
        except Exception as error:
            values.setdefault("error", f"{MEASURES[name].analysis}: {failure(error)}")
    return values


def run_ceiling(scenario: Scenario, design: Design | None, seed: int) -> dict[str, float]:
    """Redrawn tastes each have their own ceiling, so several are averaged."""
    ceilings = []
    for draw in range(MOST_REDRAWN_CEILINGS if scenario.plan.redraw else 1):
        drawn = _drawn(scenario, replicate_seed(seed, draw + 1))
        seeds = (replicate_seed(seed, 1 + number) for number in range(studies_needed(drawn.panel.assessors)))
        ceilings.append(ceiling([simulate(drawn, each, design=design) for each in seeds]))
    return {name: float(np.mean([each[name] for each in ceilings])) for name in ceilings[0]}


def _drawn(scenario: Scenario, seed: int) -> Scenario:
    return scenario.with_values({"seed": seed}) if scenario.plan.redraw else scenario
