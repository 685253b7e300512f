"""How liking answers one ingredient: equations 1.3 to 1.6 of Noel et al."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import freeze

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False, init=False)
class Response:
    """Straight pieces from (0, 0) through `knots`, pairs of level and liking. The last piece runs on.

    One knot is the paper's linear response, two its 2-piece and more its n-piece. With `smooth`, each
    value is the mean over that distance to either side.
    """

    edges: Array
    slopes: Array
    smooth: float

    def __init__(self, knots: Sequence[Sequence[float]] | Array, smooth: float = 0.0) -> None:
        points = np.array(knots, float).reshape(-1, 2)
        if len(points) and points[0].any():
            points = np.vstack([[0, 0], points])
        run, rise = np.diff(points, axis=0).T
        if not len(run) or (run <= 0).any() or points[-1, 0] > 1:
            raise InputError(
                "Each knot is [level, liking], with levels rising from above 0 to at most 1, as in "
                "[[0.4, 1.5], [1, -2]]. Liking is always 0 at level 0."
            )
        vars(self).update(edges=points[:, 0], slopes=rise / run, smooth=smooth)
        freeze(self.edges, self.slopes)

    @classmethod
    def linear(cls, slope: float) -> Self:
        return cls([(1, slope)])

    @classmethod
    def from_slopes(cls, edges: Array, slopes: Array, smooth: float = 0.0) -> Self:
        """The response with one slope between each two `edges`, which start at 0."""
        return cls(np.column_stack([edges[1:], np.cumsum(np.diff(edges) * slopes)]), smooth)

    def __call__(self, level: ArrayLike) -> Array:
        return (self.slopes @ self.basis(np.ravel(level))).reshape(np.shape(level))

    def basis(self, level: Array) -> Array:
        """Pieces by levels: how far each level reaches into each piece. The response is `slopes @ basis`."""
        corners = self.edges[1:-1, None]
        # The mirrored ramp extends the curve oddly about 0, so that smoothing leaves it 0 there.
        past = np.vstack([level, self._ramp(level - corners) - self._ramp(-level - corners)])
        past[:-1] -= past[1:]
        return past

    def _ramp(self, x: Array) -> Array:
        """max(x, 0), averaged over the smoothing window."""
        ramp = np.maximum(x, 0)
        if self.smooth:
            ramp += np.maximum(self.smooth - np.abs(x), 0) ** 2 / (4 * self.smooth)
        return ramp

    def __repr__(self) -> str:
        knots = np.column_stack([self.edges[1:], np.cumsum(np.diff(self.edges) * self.slopes)])
        return f"Response({knots.round(4).tolist()}, smooth={self.smooth})"
