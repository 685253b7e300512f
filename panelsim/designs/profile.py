"""Distances between products, from a sensory profile or from recipes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.runtime.errors import InputError

NESTED_SIZES = (3, 4)


def nested_sizes(size: int) -> list[int]:
    """The first servings that a sensory-informed block keeps as designs of their own, then all of them."""
    return [*(nested for nested in NESTED_SIZES if nested < size), size]


def sensory_distances(profile: pd.DataFrame, products: Sequence[str]) -> NDArray[np.float64]:
    """Euclidean distances, with every attribute scaled to the same spread so that units do not matter."""
    from panelsim.reading.profile import read_profile  # slow to import, and seldom needed

    table = read_profile(profile, rated=products).set_index("product")
    missing = [name for name in products if name not in table.index]
    if missing:
        raise InputError(
            f"The profile has no row for product {missing[0]!r}; its first product is {table.index[0]!r}. "
            "Give every product a row, under the same name."
        )
    values = table.loc[list(products)].to_numpy(np.float64)
    values = values[:, np.ptp(values, axis=0) > 0]
    if not values.size:
        raise InputError("All products have the same profile. Add an attribute on which they differ.")
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    return np.array([np.linalg.norm(values - row, axis=1) for row in values])
