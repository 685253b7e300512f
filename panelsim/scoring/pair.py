"""Two products set a stated distance apart on the ballot, and the chance that a test says so."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.optimize import brentq
from scipy.spatial.distance import pdist
from scipy.special import stdtr, stdtrit

from panelsim.comparison.compare import Comparison, Difference
from panelsim.comparison.multiplicity import level_for_each_pair
from panelsim.comparison.parity import p_not_worse
from panelsim.maps.recipes import Recipes
from panelsim.runtime.errors import InputError
from panelsim.scenario.ballot import Ballot
from panelsim.scenario.keys import require_among
from panelsim.scenario.panel_table import PanelTable
from panelsim.scenario.recruiting import population_of
from panelsim.scenario.scenario import Scenario

USUAL_DIFFERENCE = 0.5  # points of the 9-point scale
_NODES, _WEIGHTS = hermegauss(9)


def difference_of(scenario: Scenario) -> float:
    stated = scenario.plan.difference
    return USUAL_DIFFERENCE * scenario.scale.unit if stated is None else stated


def with_difference(scenario: Scenario, difference: float) -> tuple[Scenario, list[int]]:
    """The scenario with `plan.pair` moved until their expected marks differ by just that, and the pair.

    By default they are a typical pair: as well liked as the median product, and people disagree about
    them as much as about the median pair.
    """
    names, named, panel = scenario.products.names, scenario.plan.pair or (), scenario.underlying
    require_among(named, names, "plan.pair", "product")
    people = panel.resolved(assessors=0), scenario.recipes, scenario.stated_ballot, scenario.seed
    means, pair = _moved(*people, tuple(map(names.index, named)), difference)
    felt = {"panel": panel, "panel.on_ballot": False, "panel.mean": None, "panel.product_sd": None}
    return scenario.with_values(felt | {"panel.means": means}), list(pair)


@lru_cache(maxsize=64)
def _moved(
    panel: PanelTable, recipes: Recipes, ballot: Ballot, seed: int, named: tuple[int, ...], difference: float
) -> tuple[tuple[float, ...], tuple[int, ...]]:
    scale, population = ballot.scale, population_of(panel, recipes, ballot.scale, seed)
    means = (scale.middle + scale.unit * population.shares @ population.means).clip(scale.low, scale.high)
    pair = list(named)
    if not named:
        disagreement = pdist(np.vstack([population.loadings(), np.zeros(len(means))]).T).round(6)
        median = np.argsort(disagreement, kind="stable")[len(disagreement) // 2]
        pair = [int(each[median]) for each in np.triu_indices(len(means), 1)]
    centre, widest = means[pair].mean() if named else np.median(means), 0.999 * (scale.high - scale.low)

    def apart(gap: float) -> tuple[float, ...]:
        means[pair] = (
            np.clip(centre, scale.low + abs(gap) / 2, scale.high - abs(gap) / 2) + np.array([gap, -gap]) / 2
        )
        return tuple(means.clip(scale.low, scale.high).tolist())

    @cache
    def excess(gap: float) -> float:
        moved = panel.model_copy(update={"means": apart(gap), "mean": None, "product_sd": None})
        marks = population.shares @ ballot.means(population_of(moved, recipes, scale, seed))
        return float(marks[pair[0]] - marks[pair[1]] - difference)

    if excess(widest) < 0:
        raise InputError(
            f"plan.difference is {difference:g}, but these assessors' marks can differ by at most "
            f"{difference + excess(widest):.2g} on average. Use a smaller one."
        )
    return apart(brentq(excess, -widest, widest, xtol=1e-4 * scale.unit)), tuple(pair)


def median_pair(comparison: Comparison) -> Difference:
    """Its standard error is the median of all pairs', which is steadier than that of any one."""
    columns = ["difference", "standard_error", "df", "p_value", "adjusted_p_value"]
    return Difference(*np.median(comparison.pairs[columns].to_numpy(), axis=0))


@dataclass(frozen=True)
class PairTest:
    """Each method gives this study's verdict, or the chance of it where the `true` difference is known.

    The chance needs far fewer replicates, since it keeps only the luck in the standard error.
    """

    found: Difference
    alpha: float
    products: int
    true: float | None
    doubt: float = 0.0  # the pilot's standard error for the logarithm of the pair's SD
    ratio: float = 1.0  # the pair's SD in the pilot, over that in this study

    @property
    def differ(self) -> float:
        return self._two_sided(self.alpha)

    @property
    def differ_among_all(self) -> float:
        return self._two_sided(level_for_each_pair(self.alpha, self.products))

    def not_worse(self, margin: float) -> float:
        margin /= self.ratio
        if self.true is not None:
            return self._chance(self.true + margin, self.alpha)
        return bool(
            p_not_worse(self.found.estimate, self.found.standard_error, self.found.df, margin) < self.alpha
        )

    def _two_sided(self, level: float) -> float:
        if self.true is None:
            return bool(self.found.p_value < level)
        return min(self._chance(self.true, level / 2) + self._chance(-self.true, level / 2), 1)

    def _chance(self, shift: float, level: float) -> float:
        """That a one-sided t test rejects, given the sum of squares behind the standard error.

        One of its degrees of freedom stands in for the estimate's own error, at a random angle to the rest.
        Putting the standard error into the noncentral t would flatter small studies; this does not.
        """
        df = max(self.found.df - 1, 1)
        slope = -stdtrit(df, level) / np.sqrt(df)
        radius = (
            self.found.standard_error * np.exp(self.doubt * _NODES) * np.sqrt(df + 1) * np.hypot(1, slope)
        )
        half = np.arccos((shift / radius).clip(-1, 1))
        failing = (np.array([half, -half]) - np.arctan2(1, slope)).clip(-np.pi / 2, np.pi / 2)
        above, below = stdtr(df, np.sqrt(df) * np.tan(failing))
        return float((1 - above + below) @ _WEIGHTS / _WEIGHTS.sum())
