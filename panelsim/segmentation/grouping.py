"""Segments or working groups as tables: who is in each, how large it is and what it likes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from panelsim.ratings.ordering import Ordered
from panelsim.segmentation.means import Array, segment_means
from panelsim.segmentation.method import Partition
from panelsim.segmentation.resampling import Resampled, resample

INTERVAL = 2.0  # standard errors in a 95% interval, when they come from about 60 resamples
STABLE = 0.75  # the usual Jaccard overlap for calling a cluster stable


@dataclass(frozen=True, eq=False)
class Grouping:
    """Parts are numbered from 1, the largest first."""

    partition: Partition
    ordered: Ordered
    adjusted: Array  # assessors by products
    resamples: int
    seed: int

    @property
    def count(self) -> int:
        return self.partition.membership.shape[1]

    @property
    def probabilities(self) -> Array:
        """The caller's assessors by parts."""
        return self.membership[self.ordered.rows]

    def profiles(self, part: str) -> pd.DataFrame:
        ratings, columns = self.ordered.ratings, self.ordered.columns
        liking, margin = (
            self.means[:, columns].ravel(),
            INTERVAL * self._resampled.mean_error[:, columns].ravel(),
        )
        bounded = np.clip([liking, liking - margin, liking + margin], ratings.scale.low, ratings.scale.high)
        return pd.DataFrame(
            {
                part: np.repeat(np.arange(1, self.count + 1), len(columns)),
                "product": ratings.products[np.tile(columns, self.count)],
                **dict(zip(["liking", "low", "high"], bounded.round(4), strict=True)),
            }
        )

    def sizes(self, part: str) -> pd.DataFrame:
        share, margin = self.membership.mean(axis=0), INTERVAL * self._resampled.share_error
        return pd.DataFrame(
            {
                part: np.arange(1, self.count + 1),
                "assessors": np.bincount(self.membership.argmax(axis=1), minlength=self.count),
                "share": share,
                "low": np.maximum(share - margin, 0),
                "high": np.minimum(share + margin, 1),
                "stability": self._resampled.stability,
                "best_liked": self.ordered.ratings.products[self.means.argmax(axis=1)],
                "least_liked": self.ordered.ratings.products[self.means.argmin(axis=1)],
            }
        ).round(4)

    @cached_property
    def membership(self) -> Array:
        membership = self.partition.membership
        return membership[:, np.argsort(-membership.sum(axis=0), kind="stable")]

    @cached_property
    def means(self) -> Array:
        """Parts by products."""
        return segment_means(self.adjusted, self.membership)

    @cached_property
    def _resampled(self) -> Resampled:
        return resample(self.partition, self.adjusted, self.membership, self.resamples, self.seed)
