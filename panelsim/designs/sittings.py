"""The session scheduler: how one assessor's scored servings fall into sittings."""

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
        sittings = np.array_split(np.arange(self.servings), self.sessions)
        return np.concatenate([sitting - sitting[0] + 1 for sitting in sittings])

    @property
    def follows(self) -> NDArray[np.bool_]:
        """Whether each serving comes straight after another, so that carry-over can act."""
        return self.position > 1
