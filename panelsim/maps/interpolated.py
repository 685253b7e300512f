"""Maps for people whose liking is stated for the tested recipes only, as a calibrated panel's is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist

from panelsim.maps.responses import Array
from panelsim.maps.sensory_map import EXTREME, recipe_rows


class Interpolation:
    """Ordinary kriging with a Matérn 3/2 kernel, whose length is the median distance between recipes.

    The surface is smooth, passes through every tested recipe, and settles to a mean far from them all.
    """

    def __init__(self, tested: Array) -> None:
        spans = np.ptp(tested, axis=0)
        self._stretch = np.divide(1, spans, out=np.zeros_like(spans), where=spans > 0)
        distances = pdist(tested * self._stretch)
        self._stretch *= np.sqrt(3) / np.median(distances[distances > 0] if distances.any() else 1)
        self._tested = tested * self._stretch
        ones = np.ones((len(tested), 1))
        system = np.block([[self._kernel(tested), ones], [ones.T, np.zeros((1, 1))]])
        self._inverse = np.linalg.pinv(system, 1e-12, hermitian=True)[
            :-1
        ]  # blind duplicates make it singular

    def weights(self, levels: Array) -> Array:
        """Tested recipes by these recipes."""
        return self._inverse[:, :-1] @ self._kernel(levels) + self._inverse[:, -1:]

    def rows(self, levels: ArrayLike) -> Array:
        return recipe_rows(levels, len(self._stretch))

    def _kernel(self, levels: Array) -> Array:
        distance = cdist(self._tested, levels * self._stretch)
        return (1 + distance) * np.exp(-distance)


@dataclass(frozen=True, eq=False)
class InterpolatedMap:
    interpolation: Interpolation
    tested: Array  # one person's liking, before clipping

    def __call__(self, levels: ArrayLike) -> Array:
        liking = self.unclipped(levels).clip(-EXTREME, EXTREME)
        return liking if np.ndim(levels) > 1 else liking[0]

    def unclipped(self, levels: ArrayLike) -> Array:
        return self.tested @ self.interpolation.weights(self.interpolation.rows(levels))
