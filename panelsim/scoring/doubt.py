"""Other populations that could have given the same pilot."""

from contextlib import suppress
from typing import Any

import numpy as np

from panelsim.maps.population import separation
from panelsim.maps.responses import Array
from panelsim.runtime.errors import InputError
from panelsim.scenario.scenario import Scenario
from panelsim.scenario.underlying import MOST_STRETCH, stretched

STEP = 0.5  # standard errors; rounding the spread to it lets replicates share a ballot
ROOMS = (1, 0.9, 0.75, 0.5, 0.25)  # shares of a separation, tried in turn
LEAST_LEAD = 0.02  # points of the 9-point scale


def spread_error(scenario: Scenario) -> float:
    """Of the logarithm of the SD that the plan's pair is judged against."""
    if scenario.pilot is None:
        return 0.0
    return scenario.pilot.pair_error if scenario.plan.pair else scenario.pilot.spread_error


def pair_ratio(scenario: Scenario) -> float:
    """How many times as widely the pilot's people disagreed about `plan.pair` as the scenario's do."""
    if scenario.pilot is None or scenario.plan.pair is None:
        return 1.0
    (one, other), pairs = scenario.plan.pair, scenario.pilot.pairs
    return pairs.get(one, {}).get(other) or pairs.get(other, {}).get(one, 1.0)


def plausible(scenario: Scenario, seed: int) -> Scenario:
    """One drawn at random.

    Its product means spread as widely as the scenario's, or as widely as the pilot could have overlooked,
    which is one standard error of their variance.
    """
    if scenario.pilot is None:
        return scenario
    rng, means, error = np.random.default_rng([seed, 3]), _departures(scenario), _mean_error(scenario)
    spread, apart = rng.standard_normal(2)
    variance = max(means.var(ddof=1), error**2 * np.sqrt(2 / (len(means) - 1)))
    kept = np.sqrt(variance / (means.var(ddof=1) + error**2 + 1e-12))
    means = kept * (means + error * rng.standard_normal(len(means)))
    return _changed(scenario, STEP * round(spread / STEP), means, apart)


def extreme(scenario: Scenario, errors: float) -> Scenario:
    """One that is this many standard errors harder to study, or easier if negative, and known for sure."""
    assert scenario.pilot is not None
    means, error = _departures(scenario), _mean_error(scenario)
    if "launch_loss" in scenario.plan.goal:  # little is lost among close products, and none among far ones
        doubted = {"assessors": scenario.pilot.assessors, "mean_error": scenario.pilot.mean_error}
        return _changed(scenario, errors, means, -errors).with_values({"pilot": doubted})
    *_, second, best = np.argsort(means)
    lead, sd = means[best] - means[second], means.std(ddof=1)
    means *= max(1 - errors * error / np.sqrt(len(means) - 1) / (sd + 1e-12), 0)
    means[best] = means[second] + max(
        lead - errors * np.sqrt(2) * error, min(lead, LEAST_LEAD * scenario.scale.unit)
    )
    return _changed(scenario, errors, means, -errors).with_values({"pilot": None})


def _mean_error(scenario: Scenario) -> float:
    """In liking as it is felt, which the ballot shows less of."""
    assert scenario.pilot is not None
    return scenario.pilot.mean_error / max(scenario.stated_ballot.gain(scenario.population), 1 / MOST_STRETCH)


def _departures(scenario: Scenario) -> Array:
    means = scenario.scale.unit * scenario.population.shares @ scenario.population.means
    return means - means.mean()


def _changed(scenario: Scenario, spread: float, departures: Array, apart: float) -> Scenario:
    """`spread` and `apart` are in standard errors."""
    assert scenario.pilot is not None
    panel, scale, population = scenario.underlying, scenario.scale, scenario.population
    by, noise = float(np.exp(spread * spread_error(scenario))), panel.behaviour.inconsistency
    level = scale.middle + scale.unit * np.mean(population.shares @ population.means)
    values: dict[str, Any] = stretched(panel, by) | {"on_ballot": False, "mean": None, "product_sd": None}
    values["means"] = (level + departures).clip(scale.low, scale.high)
    noise = noise.model_copy(update={"initial": by * noise.initial, "final": by * noise.final})
    values["behaviour"] = panel.behaviour.model_copy(update={"inconsistency": noise})
    changed = scenario.with_values({"panel": panel} | {f"panel.{key}": each for key, each in values.items()})
    if panel.n_segments == 1 or (panel.separation is None and not scenario.pilot.separation_error):
        return changed
    distance = scale.unit * separation(population.means) * np.exp(apart * scenario.pilot.separation_error)
    for share in ROOMS:
        with suppress(InputError):  # further apart than the scale allows
            moved = changed.with_values({"panel.separation": share * distance})
            if moved.population:
                return moved
    return changed
