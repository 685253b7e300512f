"""Ideal points: liking that peaks at one amount of an ingredient, and falls with the square of the gap."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from panelsim.maps.responses import Array, Response
from panelsim.maps.sensory_map import Anchor, SensoryMap

PIECES = 20
# Curvatures, in points lost over the whole span that is tested.
STEEPEST, WHEN_NO_ROOM = 64.0, 4.0


class Peak(Response):
    """Smoothing over one piece's width turns straight pieces into a parabola. Tilting it moves its peak.

    `spread` is the SD of people's ideal levels, where that is stated.
    """

    ideal: float
    curvature: float
    spread: float | None

    def __init__(self, ideal: float, curvature: float, spread: float | None) -> None:
        level = np.linspace(0, 1, PIECES + 1)
        super().__init__(np.column_stack([level, curvature * level * (2 * ideal - level)]), 0.5 / PIECES)
        vars(self).update(ideal=ideal, curvature=curvature, spread=spread)


def ideal_map(
    responses: Sequence[Response], unsized: Sequence[int], levels: Array, mean: float, sd: float
) -> SensoryMap:
    """A sum whose products have this `mean`. The `unsized` responses grow together to give them this `sd`."""
    parts = np.array([response(tested) for response, tested in zip(responses, levels.T, strict=True)])
    free = parts[list(unsized)].sum(axis=0)
    (fixed, shared), (_, own) = np.cov([parts.sum(axis=0) - free, free])
    size = WHEN_NO_ROOM
    if sd**2 > fixed and own > 1e-12:
        size = min((np.sqrt(shared**2 + own * (sd**2 - fixed)) - shared) / own, STEEPEST)
    sized = SensoryMap(
        [_scaled(each, size) if index in unsized else each for index, each in enumerate(responses)]
    )
    return replace(sized, anchor=Anchor(tuple(sized.at(levels).basis.mean(axis=1)), mean))


def _scaled(response: Response, size: float) -> Response:
    if isinstance(response, Peak):
        return Peak(response.ideal, size * response.curvature, response.spread)
    return Response.from_slopes(response.edges, size * response.slopes, response.smooth)
