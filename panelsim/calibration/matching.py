"""Moving the settings until a large simulated panel shows the pilot's statistics.

Rounding, the ends of the scale and fatigue bend every statistic, and simulation allows for them all.
"""

import tomllib
from dataclasses import replace

import numpy as np

from panelsim.calibration.pairs import pair_ratios
from panelsim.calibration.pilot import Array, Pilot, category_counts
from panelsim.calibration.settings import KNOBS, Settings, is_determined
from panelsim.calibration.statistics import measure
from panelsim.calibration.writing import scenario_text
from panelsim.panel.study import Study, simulate
from panelsim.ratings.coded import code_ratings
from panelsim.runtime.progress import progress
from panelsim.scenario.categories import borders
from panelsim.scenario.scenario import Scenario

ROUNDS = 14
SETTLING_ROUNDS = 3  # with the defaults, to see which of them the pilot contradicts
RATINGS = 80_000
MOST_CELLS = 4_000_000  # of assessors by products, since everyone has a liking for every product
USUAL_RATINGS = 60  # the usual categories' weight against the pilot's own
MARGIN = 0.1  # of a point, between a mean and the scale's end


def match(pilot: Pilot, seed: int) -> Settings:
    usual = {name: knob.usual * pilot.unit**knob.power for name, knob in KNOBS.items()}
    settings = Settings(pilot, usual, frozenset({"residual"}), _on_scale(pilot.mean_ratings, pilot))
    with progress("Matching a simulated panel to the study", ROUNDS) as advance:
        for done in range(ROUNDS):
            study = large_panel(settings, seed)
            settings = _improved(settings, study, decide=done == SETTLING_ROUNDS)
            advance()
    felt = Scenario(**tomllib.loads(scenario_text(settings)))
    settings = replace(settings, pair_ratios=pair_ratios(pilot, study.responses))
    return replace(settings, marks=felt.segment_means, gain=felt.ballot.gain(felt.population))


def large_panel(settings: Settings, seed: int) -> Study:
    """The same seed in every round, so that only the settings move the statistics."""
    layout, tables = settings.pilot.layout, tomllib.loads(scenario_text(settings))
    wanted = RATINGS // (layout.per_assessor * layout.replicates)
    tables["panel"]["assessors"] = min(wanted, MOST_CELLS // len(settings.pilot.names))
    tables["design"]["kind"] = "random"
    return simulate(Scenario(**tables), seed, stages=True)


def _improved(settings: Settings, study: Study, decide: bool) -> Settings:
    pilot, values = settings.pilot, dict(settings.values)
    simulated = measure(code_ratings(study.responses))
    shown = {name: getattr(simulated, knob.statistic).value for name, knob in KNOBS.items()}
    determined = settings.determined
    if decide:
        measurable = (name for name in KNOBS if np.isfinite(shown[name]))
        determined = frozenset(name for name in measurable if is_determined(KNOBS[name], pilot, shown[name]))
    for name in determined:
        knob = KNOBS[name]
        moved = values[name] + (getattr(pilot.statistics, knob.statistic).value - shown[name]) / knob.gain
        values[name] = float(np.clip(moved, *np.multiply(knob.limits, pilot.unit**knob.power)))
    liking = _on_scale(settings.liking + pilot.mean_ratings - study.scenario.segment_means, pilot)
    return replace(settings, values=values, determined=determined, liking=liking, cuts=_cuts(study, pilot))


def _on_scale(liking: Array, pilot: Pilot) -> Array:
    scale, margin = pilot.ratings.scale, MARGIN * pilot.unit
    return liking.clip(scale.low + margin, scale.high - margin)


def _cuts(study: Study, pilot: Pilot) -> Array | None:
    """The borders that give the pilot's share of each category.

    Shifting or stretching them all would only mimic the means and the noise, so that part is taken out.
    """
    counts, scale = category_counts(pilot.ratings.rating, pilot.ratings.scale), study.scenario.scale
    if scale.line or len(counts) < 4:
        return None
    felt, usual = study.truth["after_context"].to_numpy(), borders(scale.resolved(cuts=None), uneven=True)
    usual = scale.low + 0.5 + np.arange(len(counts) - 1.0) if usual is None else usual
    counts = counts + USUAL_RATINGS * np.bincount(usual.searchsorted(felt), minlength=len(counts)) / len(felt)
    below = counts.cumsum()[:-1] / counts.sum()
    cuts = np.quantile(felt, below)
    slope, shift = np.polyfit(usual, cuts, 1, w=np.sqrt(below * (1 - below)) + 1e-3)
    return (cuts - shift) / max(slope, 0.1)
