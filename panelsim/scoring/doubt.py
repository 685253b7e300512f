"""Other populations that could have given the same pilot."""

from contextlib import suppress
from typing import Any

import numpy as np

from panelsim.maps.population import separation
from panelsim.maps.responses import Array
from panelsim.runtime.errors import InputError
from panelsim.scenario.scenario import Scenario
from panelsim.scenario.underlying import stretched

STEP = 0.5  # standard errors; rounding the spread to it lets replicates share a ballot
LEAST_LEAD = 0.02  # points of the 9-point scale


def spread_error(scenario: Scenario) -> float:
    """Of the logarithm of the SD that the plan's pair is judged against."""
    if scenario.pilot is None:
        return 0.0
    return scenario.pilot.pair_error if scenario.plan.pair else scenario.pilot.spread_error


def plausible(scenario: Scenario, seed: int) -> Scenario:
    """One drawn at random. Its product means spread as widely as the scenario's."""
    if scenario.pilot is None:
        return scenario
    rng, means, error = np.random.default_rng([seed, 3]), _departures(scenario), scenario.pilot.mean_error
    spread, apart = rng.standard_normal(2)
    kept = np.sqrt(means.var(ddof=1) / (means.var(ddof=1) + error**2 + 1e-12))
    means = kept * (means + error * rng.standard_normal(len(means)))
    return _changed(scenario, STEP * round(spread / STEP), means, apart)


def extreme(scenario: Scenario, errors: float) -> Scenario:
    """One that is this many standard errors harder to study, or easier if negative, and known for sure."""
    assert scenario.pilot is not None
    means, error = _departures(scenario), scenario.pilot.mean_error
    *_, second, best = np.argsort(means)
    lead, sd = means[best] - means[second], means.std(ddof=1)
    means *= max(1 - errors * error / np.sqrt(len(means) - 1) / (sd + 1e-12), 0)
    means[best] = means[second] + max(
        lead - errors * np.sqrt(2) * error, min(lead, LEAST_LEAD * scenario.scale.unit)
    )
    return _changed(scenario, errors, means, -errors).with_values({"pilot": None})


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
    if panel.n_segments > 1 and scenario.pilot.separation_error:
        distance = scale.unit * separation(population.means) * np.exp(apart * scenario.pilot.separation_error)
        with suppress(InputError):  # further apart than the scale allows
            further = changed.with_values({"panel.separation": distance})
            return further if further.population else changed
    return changed
