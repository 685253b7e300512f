"""The values that calibration moves, and which of them a study can determine."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from panelsim.calibration.pilot import Array, Pilot
from panelsim.scenario.behaviour import Behaviour
from panelsim.scenario.recruiting import LEAST_PERSONAL

USUAL = Behaviour.named("consumer")
NOISE_GROWTH = USUAL.inconsistency.final / USUAL.inconsistency.initial
USUAL_NOISE_SHARE = 0.5  # of all the variation left after assessor and product, as in the consumer preset
SURPRISING = 3.0  # standard errors


class Knob(NamedTuple):
    """A value and the statistic that answers to it, both as on the 9-point scale."""

    statistic: str
    usual: float
    limits: tuple[float, float]
    gain: float  # about how far the statistic moves when the value moves by 1
    power: int  # of the scale's length, in the value and the statistic alike
    precise: float = np.inf  # a standard error above this says less than other studies already do


KNOBS = {
    "residual": Knob("residual_variance", 2.5, (1e-3, 50), 0.9, 2),
    "noise_share": Knob("noise_share", USUAL_NOISE_SHARE, (0.02, 1), 0.9, 0, 0.12),
    "generosity": Knob("level_variance", USUAL.generosity**2, (0, 16), 0.65, 2, 0.4),
    "scale_use": Knob("scale_use_variance", USUAL.scale_use**2, (0, 0.5), 0.7, 0, 0.04),
    "sitting_mood": Knob("sitting_variance", USUAL.sitting_mood**2, (0, 4), 0.85, 2, 0.08),
    "first_bonus": Knob("first_sample", USUAL.first_bonus.initial, (-4, 4), 0.85, 1, 0.3),
    "mood": Knob("drift", USUAL.mood.final, (-3, 3), 0.04, 1, 0.02),
    "contrast": Knob("contrast", USUAL.contrast.initial, (-0.5, 0.5), -0.9, 0, 0.08),
}


def is_determined(knob: Knob, pilot: Pilot, by_default: float) -> bool:
    """Measured precisely enough, or clearly unlike what the default gives."""
    value, error = getattr(pilot.statistics, knob.statistic)
    if np.isinf(knob.precise):
        return True
    return bool(
        error <= knob.precise * pilot.unit**knob.power or abs(value - by_default) > SURPRISING * error
    )


@dataclass(frozen=True)
class Settings:
    """In points of the pilot's own scale. Spreads are held as variances."""

    pilot: Pilot
    values: dict[str, float]  # by knob
    determined: frozenset[str]
    liking: Array  # segments by products
    cuts: Array | None = None
    marks: Array | None = None  # as `liking`, but on the ballot; known once the matching is done
    gain: float = 1.0  # the points on the ballot for one of personal taste
    pair_ratios: Array | None = None

    @property
    def variances(self) -> tuple[float, float, Array]:
        """The residual variance parted into noise, independent personal taste, and loadings."""
        pilot, residual, share = self.pilot, self.values["residual"], self.values["noise_share"]
        shared = float((pilot.patterns**2).sum(axis=0).mean())
        if "noise_share" in self.determined:
            noise = share * residual
        else:
            between = float(pilot.shares @ (self.liking - pilot.shares @ self.liking).var(axis=1))
            least_taste = min(max(LEAST_PERSONAL**2 * pilot.unit**2, shared * residual), 0.9 * residual)
            noise = min(share * (residual + between), residual - least_taste)
        # The patterns were found in the means of any replicates, where noise counts for less.
        in_patterns = min(shared * (residual - noise + noise / pilot.layout.replicates), residual - noise)
        loadings = pilot.patterns * np.sqrt(in_patterns / (shared or 1))
        return noise, residual - noise - in_patterns, loadings

    @property
    def inconsistency(self) -> float:
        """The SD of noise in a fresh assessor. It grows through the sitting as in the consumer preset."""
        fatigue = 1 - np.exp(-np.arange(self.pilot.layout.sitting) / USUAL.tau)
        return float(np.sqrt(self.variances[0] / np.mean((1 + (NOISE_GROWTH - 1) * fatigue) ** 2)))
