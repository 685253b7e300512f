"""The four maps of Table 1-2 in Noel et al., each of seven ingredients.

The paper gives no coefficients for the first three, so they are reconstructions that meet its stated
constraints. Published accuracies depend on them: do not change them.
"""

import numpy as np

from panelsim.maps.combining import SecondOrder
from panelsim.maps.responses import Array, Response
from panelsim.maps.sensory_map import SensoryMap


def _second_order_weights() -> Array:
    """With six responses at their peak of 4, these give 6 × 2 × 4 + 8 × 16 = 176."""
    weights = np.zeros((8, 8))
    weights[0, 1:] = 2
    for pair in [(1, 2), (1, 3), (1, 5), (2, 4), (2, 6), (3, 4), (3, 6), (4, 5)]:
        weights[pair] = 1
    return weights


def _diverse(h: Array) -> Array:
    return h[0] + h[1] * h[2] / 2 + np.sin(2 * h[3]) + np.cos(h[4] + h[5]) * np.sqrt(np.abs(h[6]))


def _naive(k: Array) -> Array:
    return (
        np.sin(10 * k[0]) + np.cos(10 * k[2]) + np.sin(7 * k[1] + 3 * k[3]) + np.sin(3 * k[6] + k[4] * k[5])
    )


MAP_1 = SensoryMap([Response.linear(slope) for slope in (4, -2, 1.5, -4, 2.5, -0.75, -1.25)], gamma=1 / 2)

MAP_2 = SensoryMap(
    [
        Response([(0.5, 4), (1, -4)]),
        Response([(0.25, 4), (1, -3)]),
        Response([(0.75, 4), (1, -2)]),
        Response([(0.4, 3), (1, 4)]),
        Response([(0.5, 4), (1, -1)]),
        Response([(0.5, 4), (1, -4)]),
        Response([(0.6, -1), (1, -4)]),
    ],
    SecondOrder(_second_order_weights()),
    merging=0.5,
    lambda_=4 / 88,
    gamma=1 / 2,
)

MAP_3 = SensoryMap(
    [
        Response([(0.3, 1.5), (0.6, 0.5), (1, -2)], smooth=0.1),
        Response([(0.4, 2), (1, -2)]),
        Response.linear(-2),
        Response([(0.2, -1), (0.5, 1.5), (0.7, 1.5), (1, -1.5)]),
        Response([(0.6, 2), (1, 0)], smooth=0.1),
        Response([(0.25, 0), (0.5, -1.5), (0.75, 0.5), (1, -2)], smooth=0.1),
        Response([(0.7, 2), (1, -1)]),
    ],
    _diverse,
    merging=0.3,
    lambda_=4 / 5,
    gamma=3.5,
    beta=0.1,
)

# Equation 1.1. Responses of slope 1 hand the levels themselves to the formula.
NAIVE_MAP = SensoryMap([Response.linear(1)] * 7, _naive, merging=False, beta=0.75)

BENCHMARK_MAPS = {1: MAP_1, 2: MAP_2, 3: MAP_3, 4: NAIVE_MAP}
