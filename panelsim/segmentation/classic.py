"""k-means and Ward's method as practitioners use them: on centred ratings with the gaps filled."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_WARD_ASSESSORS, check_limit
from panelsim.segmentation.means import segment_means
from panelsim.segmentation.method import Method

Array = NDArray[np.float64]

COUNTS = range(2, 7)
SILHOUETTE_SAMPLE = 2000


class _Clustering(Method):
    criterion = "Mean silhouette width"

    def fit(self) -> None:
        ratings, segments, seed = self.ratings, self.asked, self.seed
        self._matrix = ratings.matrix()
        centred = self._matrix - np.nanmean(self._matrix, axis=0)
        self._points = np.nan_to_num(centred - np.nanmean(centred, axis=1, keepdims=True))
        distinct = len(np.unique(self._points.round(9), axis=0))
        counts = [count for count in sorted({*COUNTS, segments or 2} - {1}) if count < distinct]
        if (segments or 2) not in {1, *counts} or not counts:
            raise InputError(
                f"The ratings hold only {distinct} different patterns, too few for these segments."
            )
        labels = dict(zip(counts, self._partitions(self._points, counts, seed), strict=True))
        widths = [
            silhouette_score(self._points, each, sample_size=SILHOUETTE_SAMPLE, random_state=seed % 2**32)
            for each in labels.values()
        ]
        self.evidence = pd.DataFrame({"segments": counts, "score": widths})
        self.preferred = counts[int(np.argmax(widths))]
        count = segments or self.preferred
        self.membership = np.eye(count)[labels[count]] if count > 1 else np.ones((ratings.n_assessors, 1))

    @abstractmethod
    def _partitions(self, points: Array, counts: Sequence[int], seed: int) -> list[NDArray[np.intp]]: ...

    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> Array:
        count = self.membership.shape[1]
        return np.eye(count)[self._partitions(self._points[rows], [count], int(rng.integers(2**31)))[0]]

    def predict(self) -> Array:
        expected = self.membership @ segment_means(self._matrix, self.membership)
        return expected + np.nanmean(self._matrix - expected, axis=1, keepdims=True)


class KMeansMethod(_Clustering):
    description = (
        "k-means with 10 starts, on ratings centred by product and by assessor, with gaps set to 0. "
        "The count, from 2 to 6, has the widest silhouette."
    )

    def _partitions(self, points: Array, counts: Sequence[int], seed: int) -> list[NDArray[np.intp]]:
        return [KMeans(count, n_init=10, random_state=seed % 2**32).fit_predict(points) for count in counts]


class WardMethod(_Clustering):
    description = (
        "Ward's hierarchical clustering, on ratings centred by product and by assessor, with gaps set to 0. "
        "The count, from 2 to 6, has the widest silhouette."
    )

    def _partitions(self, points: Array, counts: Sequence[int], seed: int) -> list[NDArray[np.intp]]:
        check_limit(len(points), MAX_WARD_ASSESSORS, "assessors for Ward's method")
        tree = ward(points)
        return [fcluster(tree, count, "maxclust") - 1 for count in counts]
