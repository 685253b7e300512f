"""The default method, from ratings to segments, working groups and predictions."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.taste.counts import chance_gain, merit
from panelsim.ratings.taste.kernels import Array
from panelsim.segmentation.method import Method, Partition
from panelsim.segmentation.population import Population
from panelsim.segmentation.threshold.groups import MixturePartition, cut_into_groups
from panelsim.segmentation.threshold.heaps import HeapPartition
from panelsim.segmentation.threshold.verdict import weigh


class ThresholdMethod(Method):
    description = (
        "Ratings were read as ordered categories of an underlying liking. A mixture model, fitted by EM to "
        "the ratings that exist, separates taste from each assessor's generosity, use of the scale and the "
        "serving position, and allows for careless raters. Segments are reported only where a gap lies "
        "between them: either few people stand in it, or no smooth spread of taste, whether bent, flat or "
        "skewed, fits as well."
    )
    criterion = "Gain over smooth taste"
    guards_against_false_segments = True

    def fit(self) -> None:
        self.finding = weigh(self.tastes, self.splits)
        self.preferred = self.finding.n_segments
        self.membership = np.ones((self.ratings.n_assessors, 1))
        if (self.asked or self.preferred) > 1:
            self.membership = self.groups.membership
        search = self.tastes.search
        tested = self.preferred if self.finding.on_the_ballot else self.finding.model.n_classes
        search.add_classes(tested, 0)  # the ballot can show more than the search tried
        fits = [search.best(count) for count in sorted({count for count, _ in search.fits})]
        self.evidence = pd.DataFrame(
            {
                "segments": [fit.n_classes for fit in fits],
                "score": [round(merit(fit) - merit(fits[0]), 3) for fit in fits],
                "factors": [fit.n_factors for fit in fits],
                "gap_p_value": [
                    round(self.finding.p_value, 6) if fit.n_classes == tested else np.nan for fit in fits
                ],
                "verdict": [self.finding.reason if fit.n_classes == tested else "" for fit in fits],
            }
        )

    @cached_property
    def groups(self) -> Partition:
        tastes, count = self.tastes, self.asked or self.preferred
        if count == 1:
            return cut_into_groups(tastes) if self.verdict == "varied" and not self.asked else self
        if tastes.ballot.coarse:
            return cut_into_groups(tastes, count)
        if count == self.preferred and self.finding.splits:
            return HeapPartition(self.ratings, self.finding.splits)
        if count == self.preferred:
            return MixturePartition(tastes, self.finding.model, self.finding.segment_of_class, cuts=False)
        model = tastes.search.best(count)
        if merit(model) - merit(tastes.search.best(1)) > chance_gain(model):
            return MixturePartition(tastes, model, np.arange(count), cuts=False)
        return cut_into_groups(tastes, count)

    @cached_property
    def population(self) -> Population:
        if self.finding.on_the_ballot and self.asked in (None, self.preferred):
            return Population.around(self.tastes, self.membership)
        return super().population

    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> Array:
        return self.groups.refit(rows, rng)

    def predict(self) -> Array:
        return self.tastes.predict(1) if self.asked == 1 else self.tastes.predict()
