"""Counting how often products are served, meet and follow each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

NOTHING = -1
CELLS_AT_ONCE = 1 << 20

Counts = NDArray[np.int64]
Order = NDArray[np.int32]


def members(order: Order, products: int) -> NDArray[np.bool_]:
    """Assessors × products: who gets what."""
    member = np.zeros((len(order), products + 1), bool)  # NOTHING lands in the spare last column
    member[np.arange(len(order))[:, None], order] = True
    return member[:, :products]


def pair_counts(order: Order, products: int) -> Counts:
    """How many assessors get both of two products. The diagonal holds how many get each one."""
    met = np.zeros((products, products), np.int64)
    step = CELLS_AT_ONCE // products
    for start in range(0, len(order), step):
        member = members(order[start : start + step], products).astype(np.float32)
        met += (member.T @ member).astype(np.int64)
    return met


def serving_counts(order: Order, products: int) -> Counts:
    """Servings × products: how many assessors get a product as their first serving, second and so on."""
    return np.array([np.bincount(column - NOTHING, minlength=products + 1)[1:] for column in order.T])


def carry_counts(order: Order, follows: NDArray[np.bool_], products: int) -> Counts:
    """How often the column's product comes straight after the row's."""
    side = products + 1
    counts = np.zeros(side * side, np.int64)
    later = np.flatnonzero(follows)
    step = CELLS_AT_ONCE // order.shape[1] + 1
    for start in range(0, len(order), step):
        part = order[start : start + step] - NOTHING
        counts += np.bincount((part[:, later - 1] * side + part[:, later]).ravel(), minlength=side * side)
    return counts.reshape(side, side)[1:, 1:]


def off_diagonal(table: Counts) -> Counts:
    return table[~np.eye(len(table), dtype=bool)]


def linked_sets(met: NDArray[Any]) -> NDArray[np.intp]:
    """Label the sets of products that chains of shared assessors link, from 0."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    return connected_components(met > 0, directed=False)[1]


def is_connected(met: NDArray[Any]) -> bool:
    return bool(met.all()) or not linked_sets(met).any()
