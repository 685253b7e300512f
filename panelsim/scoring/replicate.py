"""One simulated study, and the analyses of it. Each is made only when a measure asks for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from panelsim.comparison.compare import Comparison, compare
from panelsim.designs.design import Design
from panelsim.panel.study import Study, simulate
from panelsim.runtime.errors import InputError
from panelsim.scenario.measures import TIED
from panelsim.scenario.scenario import Scenario
from panelsim.scoring import doubt, truth
from panelsim.scoring.pair import PairTest, difference_of, median_pair, with_difference

if TYPE_CHECKING:  # these load when they are used, which a plan for power never does
    from panelsim.lines.launch import Launch
    from panelsim.modelling.result import Models
    from panelsim.segmentation.result import Segmentation


def is_standard(scenario: Scenario, own: Mapping[str, Any]) -> bool:
    """Whether a pair's estimated difference is sure to centre on the difference of its expected marks."""
    return not own and scenario.design.file is None and scenario.design.waves == 1


@dataclass(frozen=True, eq=False)
class Replicate:
    """`own` holds a user's own assessors or scheduler, as `simulate` takes them."""

    scenario: Scenario
    seed: int
    design: Design | None = None
    own: Mapping[str, Any] = field(default_factory=dict)
    in_a_plan: bool = False  # which doubts the pilot, and reads no intervals

    @cached_property
    def study(self) -> Study:
        return self._simulated(self._people)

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
        return self._segmented(self._simulated(self._people.without_segments()))

    @cached_property
    def unequal_pair(self) -> PairTest:
        return self._pair_test(difference_of(self.scenario))

    @cached_property
    def equal_pair(self) -> PairTest:
        return self._pair_test(0.0)

    @cached_property
    def models(self) -> Models:
        """With each segment's curves, if segments have been sought."""
        from panelsim.modelling.fit import fit_models

        found = vars(self).get("segmentation")
        return fit_models(self.study.responses, self.study.products, segments=found and found.assignments)

    @cached_property
    def launch(self) -> Launch:
        from panelsim.lines.launch import launch_from
        from panelsim.lines.markets import ROUGH_REFITS

        population = found.fitted.population if (found := vars(self).get("segmentation")) else None
        rough: dict[str, Any] = {"refits": ROUGH_REFITS} if self.in_a_plan else {}
        return launch_from(
            self.comparison,
            population,
            min(self.scenario.plan.launched, self.scenario.products.count),
            **rough,
        )

    @cached_property
    def launch_loss(self) -> float:
        return truth.launch_loss(
            truth.market(self.study, self.own), self.launch.line(self.scenario.plan.launched)
        )

    @cached_property
    def formulas(self) -> truth.Predictions:
        return truth.predictions(self.study, self.models)

    @cached_property
    def recovery(self) -> truth.Recovery:
        """Apart from `segmentation`, since the groups take a fit that the count alone does not need."""
        found = self.segmentation
        return truth.recovery(truth.true_segments(self.study, found), found.assignments["group"].to_numpy())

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

    @cached_property
    def _people(self) -> Scenario:
        return doubt.plausible(self.scenario, self.seed) if self.in_a_plan else self.scenario

    def _pair_test(self, difference: float) -> PairTest:
        standard, scenario = is_standard(self.scenario, self.own), self.scenario
        ratio = doubt.pair_ratio(scenario)  # to a test, a wider spread is the same as a smaller difference
        moved, pair = (
            with_difference(scenario, difference)
            if standard
            else with_difference(self._people, difference / ratio)
        )
        if standard and not scenario.plan.pair:
            found = median_pair(self._compared(self._simulated(scenario)))
        else:
            found = self._compared(self._simulated(moved)).difference(
                *(scenario.products.names[each] for each in pair)
            )
        self.is_significant(found.p_value)
        first, second = (moved.population.shares @ moved.ballot.means(moved.population))[pair]
        true = (first - second) / ratio if standard else None
        return PairTest(
            found, scenario.analysis.alpha, scenario.products.count, true, doubt.spread_error(scenario), ratio
        )

    def _simulated(self, scenario: Scenario) -> Study:
        return simulate(scenario, self.seed, design=self.design, **self.own)

    def _compared(self, study: Study) -> Comparison:
        return compare(study.responses, alpha=self.scenario.analysis.alpha)

    def _segmented(self, study: Study) -> Segmentation:
        from panelsim.segmentation.segment import segment

        analysis = self.scenario.analysis
        return segment(study.responses, segments=analysis.segments, method=analysis.method)
