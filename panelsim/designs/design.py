"""A serving plan: who gets which product, in which sitting and in which order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NOTHING = -1


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    products: tuple[str, ...]
    order: NDArray[np.int32]  # assessors × servings, as indices into `products`, or NOTHING
    session: NDArray[np.int64]  # one entry a serving, from 1
    position: NDArray[np.int64]  # one entry a serving, from 1; a warm-up has 0
    kind: str
    seed: int = 0
    labels: pd.Index | None = None

    @property
    def scored(self) -> NDArray[np.bool_]:
        return self.position > 0

    @cached_property
    def assessors(self) -> pd.Index:
        """The assessors' labels: a file's own, or A1, A2 and so on."""
        if self.labels is not None:
            return self.labels
        return "A" + pd.Index(np.arange(1, len(self.order) + 1), dtype="int64[pyarrow]").astype("str")

    def table(self) -> pd.DataFrame:
        """One row a serving, in serving order."""
        assessor, serving = np.nonzero(self.order != NOTHING)
        product = self.order[assessor, serving]
        codes = np.random.default_rng(self.seed).permutation(
            np.arange(100, max(1000, 100 + len(self.products)))
        )
        return pd.DataFrame(
            {
                "assessor": pd.Categorical.from_codes(assessor, self.assessors),
                "session": self.session[serving],
                "position": self.position[serving],
                "product": pd.Categorical.from_codes(product, self.products),
                "code": codes[product],
            }
        )
