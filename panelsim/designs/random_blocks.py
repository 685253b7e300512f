"""Blocks drawn at random: the baseline that the other kinds are measured against."""

import numpy as np
from numpy.typing import NDArray

CELLS_AT_ONCE = 65_536  # small enough to stay in the processor's cache


def random_blocks(products: int, size: int, assessors: int, rng: np.random.Generator) -> NDArray[np.int32]:
    """Shuffle a deck for each assessor and deal `size` cards. A larger panel keeps its first blocks."""
    blocks = np.empty((assessors, size), np.int32)
    step = max(256, CELLS_AT_ONCE // products)
    for start in range(0, assessors, step):
        rows = min(step, assessors - start)
        chance = rng.random((rows, size))
        deck = np.repeat(np.arange(products, dtype=np.int16), rows)
        own = np.arange(rows)
        for place in range(size):
            left = products - place
            drawn = (chance[:, place] * left).astype(np.intp) * rows + own
            blocks[start : start + rows, place] = deck[drawn]
            deck[drawn] = deck[(left - 1) * rows : left * rows].copy()
    return blocks
