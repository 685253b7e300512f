"""Blocks drawn at random: the baseline that the other kinds are measured against."""

import numpy as np

from panelsim.designs.counting import Order
from panelsim.designs.sittings import Request

CELLS_AT_ONCE = 65_536  # small enough to stay in the processor's cache


def random_order(request: Request) -> Order:
    """Each draw has a stream of its own, so a larger panel keeps its first assessors' servings."""
    products, sittings, assessors, _ = request.sizes
    size, reference, rng = sittings.size, request.reference, np.random.default_rng(request.seed)
    if reference is None:
        blocks = random_blocks(products, size, assessors, rng)
    else:
        others = random_blocks(products - 1, size - 1, assessors, rng)
        blocks = _shuffled(np.insert(others + (others >= reference), 0, reference, axis=1), rng)
    again = [_shuffled(blocks, rng) for _ in range(1, sittings.replicates)]
    return np.hstack([blocks, *again]) if again else blocks


def random_blocks(products: int, size: int, assessors: int, rng: np.random.Generator) -> Order:
    """Deal `size` cards from a shuffled deck to each assessor, many assessors at a time."""
    blocks = np.empty((assessors, size), np.int32)
    step = 2 * max(64, CELLS_AT_ONCE // (products + size))  # even, as draws come in twos
    left = np.arange(products, products - size, -1, dtype=np.uint32)
    for start in range(0, assessors, step):
        rows = min(step, assessors - start)
        # 22 random bits times at most 1,000 cards fit in 32.
        bits = rng.bit_generator.random_raw(-(-rows * size // 2)).view(np.uint32)[: rows * size]
        drawn = np.ascontiguousarray((bits >> 10).reshape(rows, size).T)
        drawn *= left[:, None]
        drawn >>= 22
        deck, own = np.repeat(np.arange(products, dtype=np.int16), rows), np.arange(rows)
        hand = np.empty((size, rows), np.int16)
        for place, cards in enumerate(left.tolist()):
            index = drawn[place] * np.uint32(rows) + own
            hand[place] = deck[index]
            deck[index] = deck[(cards - 1) * rows : cards * rows].copy()
        blocks[start : start + rows] = hand.T
    return blocks


def _shuffled(blocks: Order, rng: np.random.Generator) -> Order:
    size = blocks.shape[1]
    return np.take_along_axis(blocks, random_blocks(size, size, len(blocks), rng.spawn(1)[0]), axis=1)
