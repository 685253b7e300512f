"""Random numbers: one stream for each seed, named source and serving, indexed by assessor.

So a larger panel keeps its first assessors, and switching one source off leaves the others' draws alone.
"""

import zlib

import numpy as np

from panelsim.maps.responses import Array

Serving = tuple[int, int]  # session and position

FOR_LIFE: Serving = (0, 0)


def stream(seed: int, source: str, serving: Serving = FOR_LIFE) -> np.random.Generator:
    # The words that SeedSequence would make of a seed and a spawn key. It takes an array much faster.
    words = [seed >> shift & 0xFFFFFFFF for shift in range(0, max(int(seed).bit_length(), 128), 32)]
    key = np.array([*words, zlib.crc32(source.encode()), *serving], np.uint32)
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(key)))


class Streams:
    """Draws for a whole panel, kept so that assessors may ask for theirs in any order."""

    def __init__(self, seed: int, assessors: int) -> None:
        self._seed, self._assessors = seed, assessors
        self._drawn: dict[tuple[str, str, Serving], Array] = {}

    def draw(self, distribution: str, source: str, serving: Serving = FOR_LIFE) -> Array:
        """One number an assessor. `distribution` is a method of numpy's Generator."""
        key = (distribution, source, serving)
        if key not in self._drawn:
            self._drawn[key] = getattr(stream(self._seed, source, serving), distribution)(self._assessors)
        return self._drawn[key]

    def forget_servings(self) -> None:
        self._drawn = {key: drawn for key, drawn in self._drawn.items() if key[2] == FOR_LIFE}
