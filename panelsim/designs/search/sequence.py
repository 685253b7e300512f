"""Listing blocks so that any first part of the list is nearly balanced too."""

import numpy as np
from numpy.typing import NDArray

from panelsim.designs.counting import Order, members

MOST_PRODUCTS_LEVELLED = 100


def in_even_sequence(lists: Order, products: int) -> Order:
    """Rearrange each of several lists of blocks to keep replication level, and pairs as well."""
    size = lists.shape[2]
    member = members(lists.reshape(-1, size), products).reshape(*lists.shape[:2], products)
    if 2 * size > products:  # what blocks leave out says the same, and does not swamp the pairs
        member, size = ~member, products - size
    block = member.astype(np.float64)
    shared = block @ block.transpose(0, 2, 1)
    sequence = least_alike_first(shared * (shared + 8 * size))
    return np.take_along_axis(lists, sequence[:, :, None], axis=1)


def level_rounds(order: Order, products: int) -> None:
    """Rearrange the rows inside each whole round, which leaves its positions balanced."""
    whole = len(order) - len(order) % products
    if whole and products <= MOST_PRODUCTS_LEVELLED:
        rounds = order[:whole].reshape(-1, products, order.shape[1])
        rounds[:] = in_even_sequence(rounds, products)


def least_alike_first(alike: NDArray[np.float64]) -> NDArray[np.intp]:
    """Always list next the item least like those so far. `alike` holds each list's inner products.

    A list is filled from both ends, so the last picks, which have no choice, fall in its middle
    and not where a study that recruits a few people too few would stop.
    """
    each, count = np.arange(len(alike)), alike.shape[1]
    # Scores are kept `count` times too large, so that they stay exact and ties break alike everywhere.
    totals = alike.sum(axis=1)
    scores = np.tile(count * alike.diagonal(axis1=1, axis2=2) / 2 - totals, (2, 1, 1))
    sequence = np.empty((len(alike), count), np.intp)
    for turn in range(count):
        end = turn % 2
        chosen = sequence[:, -1 - turn // 2 if end else turn // 2] = scores[end].argmin(axis=1)
        scores[end] += count * alike[each, chosen] - totals
        scores[:, each, chosen] = np.inf
    return sequence
