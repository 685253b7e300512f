"""One simulated study, and the analyses of it. Each is made only when a measure asks for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import pdist

from panelsim.comparison.compare import Comparison, Difference, compare
from panelsim.designs.design import Design
from panelsim.modelling.fit import fit_models
from panelsim.modelling.result import Models
from panelsim.panel.study import Study, simulate
from panelsim.runtime.errors import InputError
from panelsim.scenario.keys import require_among
from panelsim.scenario.scenario import Scenario
from panelsim.scoring import truth
from panelsim.segmentation.result import Segmentation
from panelsim.segmentation.segment import segment

USUAL_DIFFERENCE = 0.5  # points of the 9-point scale
TIED = 0.005


@dataclass(frozen=True, eq=False)
class Replicate:
    scenario: Scenario
    seed: int
    design: Design | None = None

    @cached_property
    def study(self) -> Study:
        return self._simulated(self.scenario)

    @cached_property
    def comparison(self) -> Comparison:
        return self._compared(self.study)

    @cached_property
    def segmentation(self) -> Segmentation:
        return self._segmented(self.study)

    @cached_property
    def without_segments(self) -> Segmentation:
        """Of a panel that has none, but the same product means and covariance."""
        if self.scenario.panel.n_segments == 1:
            return self.segmentation
        return self._segmented(self._simulated(self.scenario.without_segments()))

    @cached_property
    def pair(self) -> Difference:
        """The test of two products that are `plan.difference` apart."""
        moved, pair = with_difference(self.scenario)
        return self._compared(self._simulated(moved)).difference(*pair)

    @cached_property
    def models(self) -> Models:
        """With each segment's curves, if segments have been sought."""
        found = vars(self).get("segmentation")
        return fit_models(self.study.responses, self.study.products, segments=found and found.assignments)

    @cached_property
    def formulas(self) -> truth.Predictions:
        return truth.predictions(self.study, self.models)

    @cached_property
    def recovery(self) -> truth.Recovery:
        found = self.segmentation
        return truth.recovery(truth.true_segments(self.study, found), found.assignments["segment"].to_numpy())

    @property
    def errors_of_means(self) -> truth.Array:
        found = self.comparison
        return found.estimates - truth.true_means(self.study)[found.ratings.products].to_numpy()

    def is_best(self, product: str) -> float:
        """NaN where all are liked alike."""
        means, tied = truth.true_means(self.study), TIED * self.scenario.scale.unit
        return bool(means.max() - means[product] <= tied) if np.ptp(means) > tied else np.nan

    def is_significant(self, p_value: float) -> bool:
        if np.isnan(p_value):
            raise InputError("There are too few ratings to test differences between products.")
        return p_value < self.scenario.analysis.alpha

    def _simulated(self, scenario: Scenario) -> Study:
        return simulate(scenario, self.seed, design=self.design)

    def _compared(self, study: Study) -> Comparison:
        return compare(study.responses, alpha=self.scenario.analysis.alpha)

    def _segmented(self, study: Study) -> Segmentation:
        analysis = self.scenario.analysis
        return segment(study.responses, segments=analysis.segments, method=analysis.method)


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
