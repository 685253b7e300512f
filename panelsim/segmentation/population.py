"""The tastes of the population behind a panel, from which markets are simulated."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelsim.ratings.effects import adjusted_matrix
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.tastes import Tastes
from panelsim.segmentation.means import segment_means


@dataclass(frozen=True, eq=False)
class Population:
    """A person's liking is that of `within`, plus what `between` gives their segment.

    The model of taste usually holds the segments itself, and `between` is then nothing.
    """

    tastes: Tastes
    within: Tastes
    membership: Array | None = None  # of the sampled assessors, as is `marks`
    marks: Array | None = None

    @classmethod
    def around(cls, tastes: Tastes, membership: Array) -> Self:
        """For segments that only the ballot shows. The model takes much of their difference for noise."""
        ratings, marks = tastes.ratings, adjusted_matrix(tastes.ratings)
        own = (membership - membership.mean(axis=0)) @ segment_means(marks, membership)
        left = replace(ratings, rating=ratings.rating - own[ratings.assessor, ratings.product])
        return cls(tastes, Tastes(left, tastes.seed), membership[tastes.sampled], marks[tastes.sampled])

    def between(self, size: int, rng: np.random.Generator, weights: Array | None = None) -> Array:
        """People by products, in points. `weights` reweights the sampled assessors."""
        if self.membership is None or self.marks is None:
            return np.zeros((size, 1))
        weighted = self.membership if weights is None else self.membership * weights[:, None]
        shares, means = weighted.sum(axis=0) / weighted.sum(), segment_means(self.marks, weighted)
        segment = shares.cumsum()[:-1].searchsorted((rng.permutation(size) + 0.5) / size)
        return (means - shares @ means)[segment]
