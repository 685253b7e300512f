"""One replicate of one candidate: the study, its twin with no segments, and its twin for power."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from panelsim.designs.design import Design
from panelsim.modelling.fit import fit_models
from panelsim.panel.study import Study, simulate
from panelsim.runtime.errors import InputError
from panelsim.runtime.runner import NOT_THE_TASKS_FAULT, failure
from panelsim.scenario.keys import require_among
from panelsim.scenario.scenario import Scenario
from panelsim.scoring import truth
from panelsim.scoring.ceiling import ceiling, studies_needed
from panelsim.scoring.run import compare_as_planned, segment_as_planned

USUAL_DIFFERENCE = 0.5  # points of the 9-point scale
MOST_REDRAWN_CEILINGS = 12

Figures = Mapping[str, float]


def replicate_seed(seed: int, number: int) -> int:
    """The same for every candidate, so that all are tried on the same people."""
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0])


def difference_of(scenario: Scenario) -> float:
    stated = scenario.plan.difference
    return USUAL_DIFFERENCE * scenario.scale.unit if stated is None else stated


def with_difference(scenario: Scenario) -> tuple[Scenario, tuple[str, str]]:
    """The scenario with two products moved until their true means differ by just `plan.difference`.

    By default they are a typical pair: people disagree about it as much as about the median pair.
    """
    names, scale, half = scenario.products.names, scenario.scale, difference_of(scenario) / 2
    if scenario.plan.pair:
        require_among(scenario.plan.pair, names, "plan.pair", "product")
        pair = [names.index(name) for name in scenario.plan.pair]
    else:
        disagreement = pdist(np.vstack([scenario.population.loadings(), np.zeros(len(names))]).T).round(6)
        median = np.argsort(disagreement, kind="stable")[len(disagreement) // 2]
        pair = [int(each[median]) for each in np.triu_indices(len(names), 1)]
    if half >= (scale.high - scale.low) / 2:
        raise InputError(f"plan.difference is {2 * half:g}, the whole scale or more. Use a smaller one.")
    means = scenario.product_means.clip(scale.low, scale.high)
    means[pair] = means[pair].mean().clip(scale.low + half, scale.high - half) + np.array([half, -half])
    moved = scenario.with_values({"panel.means": means, "panel.mean": None, "panel.product_sd": None})
    return moved, (names[pair[0]], names[pair[1]])


def run_replicate(scenario: Scenario, design: Design | None, seed: int) -> dict[str, Any]:
    """The figures of the analyses that worked, and under `error` what went wrong in the others."""
    scenario = _drawn(scenario, seed)
    study = simulate(scenario, seed, design=design)
    parts: dict[str, Callable[[Study], Figures]] = {
        "segment": _segments,
        "compare": _products,
        "power": _power,
    }
    if scenario.panel.n_segments > 1:
        parts["twin"] = _false_segments
    if scenario.plan.needs_models:
        parts["model"] = _models
    figures: dict[str, Any] = {}
    for name, part in parts.items():
        try:
            figures |= part(study)
        except NOT_THE_TASKS_FAULT:
            raise
        except Exception as error:
            figures.setdefault("error", f"{name}: {failure(error)}")
    return figures


def run_ceiling(scenario: Scenario, design: Design | None, seed: int) -> Figures:
    """Redrawn tastes each have their own ceiling, so several are averaged."""
    ceilings = []
    for draw in range(MOST_REDRAWN_CEILINGS if scenario.plan.redraw else 1):
        drawn = _drawn(scenario, replicate_seed(seed, draw + 1))
        seeds = (replicate_seed(seed, 1 + number) for number in range(studies_needed(drawn.panel.assessors)))
        ceilings.append(ceiling([simulate(drawn, each, design=design) for each in seeds]))
    return {name: float(np.mean([each[name] for each in ceilings])) for name in ceilings[0]}


def _drawn(scenario: Scenario, seed: int) -> Scenario:
    return scenario.with_values({"seed": seed}) if scenario.plan.redraw else scenario


def _segments(study: Study) -> Figures:
    figures = truth.score_segments(study, segment_as_planned(study))
    if study.scenario.panel.n_segments > 1:
        return figures
    # With no segments the study is its own twin, and there is nobody to place.
    right = figures["right_count"]
    return {"n_segments": figures["n_segments"], "right_count": right, "false_segments": not right}


def _false_segments(study: Study) -> Figures:
    twin = simulate(study.scenario.without_segments(), study.seed, design=study.design)
    return {"false_segments": segment_as_planned(twin).n_segments > 1}


def _products(study: Study) -> Figures:
    found = compare_as_planned(study)
    return {
        "any_difference": _significant(found.p_value, found.alpha),
        **truth.score_comparison(study, found),
    }


def _power(study: Study) -> Figures:
    moved, pair = with_difference(study.scenario)
    found = compare_as_planned(simulate(moved, study.seed, design=study.design))
    tested = found.difference(*pair)
    return {
        "power": _significant(tested.p_value, found.alpha),
        "power_letters": _significant(tested.adjusted_p_value, found.alpha),
    }


def _significant(p_value: float, alpha: float) -> bool:
    if np.isnan(p_value):
        raise InputError("There are too few ratings to test differences between products.")
    return p_value < alpha


def _models(study: Study) -> Figures:
    return truth.score_models(study, fit_models(study.responses, study.products))
