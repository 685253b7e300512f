"""Blinding codes: the numbers on the cups."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Numbers that mean something, or suggest a rank, can sway a rating.
_LOADED = {
    *(111 * digit for digit in range(1, 10)),
    *(100 * digit for digit in range(1, 10)),
    *(111 * digit + step for digit in range(1, 8) for step in (12, 210)),  # 123, 321 and their kin
    101, 112, 420, 911,
}  # fmt: skip


def blinding_codes(count: int, products: Sequence[str], seed: int) -> NDArray[np.int64]:
    """`count` different codes, none of them a product's name. They have 3 digits while those last.

    They follow from the seed and the names, in any order. So a study's waves share them, and studies do not.
    """
    taken = _LOADED | {int(name) for name in products if name.isdecimal() and len(name) < 9}
    lowest = 100
    while len(free := np.setdiff1d(np.arange(lowest, 10 * lowest), list(taken))) < count:
        lowest *= 10
    study = int.from_bytes(hashlib.sha256(json.dumps(sorted(products)).encode()).digest())
    return np.random.default_rng([seed, study]).permutation(free)[:count]
