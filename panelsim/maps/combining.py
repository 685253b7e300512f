"""Combining single-ingredient responses: equations 1.7 to 1.9 of Noel et al.

A combining function takes an array `h` in which `h[i]` holds the responses to ingredient i.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from panelsim.maps.responses import Array
from panelsim.runtime.frozen import freeze

Combine = Callable[[Array], Array]


def additive(h: Array) -> Array:
    return h.sum(axis=0)


def multiplicative(h: Array) -> Array:
    return h.prod(axis=0)


class SecondOrder:
    """The sum of K[i, j] H[i] H[j], where H is 1 followed by the responses."""

    def __init__(self, weights: ArrayLike) -> None:
        self.weights = np.array(weights, float)
        freeze(self.weights)

    def __call__(self, h: Array) -> Array:
        k, flat = self.weights, h.reshape(len(h), -1)
        partners = k[1:, 1:] @ flat
        partners += (k[0, 1:] + k[1:, 0])[:, None]
        return k[0, 0] + np.einsum("in,in->n", partners, flat).reshape(h.shape[1:])

    def __repr__(self) -> str:
        return f"SecondOrder({self.weights.round(4).tolist()})"
