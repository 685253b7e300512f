"""The sizes that a kind of design works from, and how one assessor's servings fall into sittings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Sittings:
    """A block of `size` products is served `replicates` times over, cut evenly into `sessions`."""

    size: int
    sessions: int = 1
    replicates: int = 1

    @property
    def servings(self) -> int:
        return self.size * self.replicates

    @cached_property
    def position(self) -> NDArray[np.int64]:
        """Each serving's place in its sitting, from 1. Any longer sittings come first."""
        lengths = (len(range(first, self.servings, self.sessions)) for first in range(self.sessions))
        return np.array([place + 1 for length in lengths for place in range(length)], np.int64)

    @property
    def follows(self) -> NDArray[np.bool_]:
        """Whether each serving comes straight after another, so that carry-over can act."""
        return self.position > 1


@dataclass(frozen=True)
class Request:
    products: int
    sittings: Sittings
    assessors: int
    reference: int | None
    distance: NDArray[np.float64] | None
    seed: int

    @property
    def sizes(self) -> tuple[int, Sittings, int, bool]:
        """All that a search needs. It serves the last product as the reference, if there is one."""
        has_reference = self.reference is not None and self.sittings.size < self.products
        return self.products, self.sittings, self.assessors, has_reference

    @cached_property
    def cast(self) -> NDArray[np.int32]:
        """The product that takes each part in a searched design: by lot, but with the reference last."""
        cast = np.random.default_rng(self.seed).permutation(self.products).astype(np.int32)
        return cast[np.argsort(cast == self.reference, kind="stable")]
