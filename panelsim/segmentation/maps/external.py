"""The external preference map: liking predicted over the first two principal axes of the sensory profile."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.drivers import RISK, shuffled_p_values, standardised
from panelsim.segmentation.means import Array

SHAPES = {"vector": 3, "circular": 4, "quadratic": 6}  # and how many terms each has
PRODUCTS_A_TERM = 2
FEWEST_PRODUCTS = 4


@dataclass(frozen=True, eq=False)
class ExternalMap:
    products: Array  # by the two axes
    attributes: pd.DataFrame  # their correlations with the axes, x and y
    explained: Array  # each axis's share of the profile's variance
    fits: pd.DataFrame  # a row an audience: shape, predicted (Q squared), p_value, supported
    coefficients: list[Array]

    @classmethod
    def of(cls, profile: pd.DataFrame, liking: Array) -> Self | None:
        """`liking` is audiences by products. There is no map unless the products span two directions."""
        table = standardised(profile)
        left, sizes, right = np.linalg.svd(table.to_numpy(), full_matrices=False)
        if len(table) < FEWEST_PRODUCTS or len(sizes) < 2 or sizes[1] < 1e-3 * sizes[0]:
            return None
        lengths = sizes[:2] * np.where(right[:2].sum(axis=1) < 0, -1, 1)
        places = left[:, :2] * lengths
        attributes = pd.DataFrame(right[:2].T * lengths / len(table) ** 0.5, table.columns, ["x", "y"])
        counts = [count for count in SHAPES.values() if count == 3 or PRODUCTS_A_TERM * count <= len(table)]
        leavers = [_leaving_out(_terms(places)[:, :count]) for count in counts]
        centred = liking - liking.mean(axis=1, keepdims=True)

        def best(orders: NDArray[np.intp]) -> Array:
            return np.column_stack([_predicted(each[orders], leavers).max(axis=0) for each in centred])

        predicted, p_value = _predicted(centred, leavers), shuffled_p_values(best, len(table))
        chosen, share = predicted.argmax(axis=0), predicted.max(axis=0)
        fits = pd.DataFrame({"shape": np.array(list(SHAPES))[chosen], "predicted": share, "p_value": p_value})
        coefficients = [
            np.linalg.lstsq(_terms(places)[:, : counts[shape]], means, rcond=None)[0]
            for shape, means in zip(chosen, liking, strict=True)
        ]
        fits["supported"] = (p_value < RISK) & (share > 0) & (len(table) >= PRODUCTS_A_TERM * counts[0])
        return cls(places, attributes, sizes[:2] ** 2 / (sizes**2).sum(), fits, coefficients)

    def predict(self, audience: int, places: Array) -> Array:
        coefficients = self.coefficients[audience]
        return _terms(places)[..., : len(coefficients)] @ coefficients


def _terms(places: Array) -> Array:
    x, y = places[..., 0], places[..., 1]
    return np.stack([np.ones_like(x), x, y, x**2 + y**2, x**2 - y**2, x * y], axis=-1)


def _leaving_out(terms: Array) -> Array:
    """Turns the products' liking into the errors of predicting each from the others."""
    residual = np.eye(len(terms)) - terms @ np.linalg.pinv(terms)
    free = residual.diagonal()[:, None]
    # A product that alone decides a term cannot be predicted, so it is missed by all its distance.
    return np.where(free > 1e-9, residual / free.clip(1e-9), np.eye(len(terms)))


def _predicted(centred: Array, leavers: list[Array]) -> Array:
    """Shapes by rows of `centred`: the share of the variance that is predicted for products left out."""
    total = (centred**2).sum(axis=1)
    missed = np.array([((centred @ leaver.T) ** 2).sum(axis=1) for leaver in leavers])
    return (total - missed) / total.clip(1e-12)
