"""What the counts of servings say about the design behind some ratings."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc

from panelsim.ratings.coded import CodedRatings

BY_CHANCE = 0.001
LEAST_RATIO = 1.25  # of the most served product to the least: blanks alone leave less
STRAY = 0.1  # of the usual count. Every product has its share of a first wave, so one this rare had none


class Allocation:
    def __init__(self, ratings: CodedRatings) -> None:
        self._products = ratings.n_products
        cells = pd.unique(ratings.assessor * self._products + ratings.product)
        self._assessor, self._product = np.divmod(cells, self._products)
        self._sizes = np.bincount(self._assessor)
        self.block_size = int(np.bincount(self._sizes).argmax())

    @property
    def references(self) -> NDArray[np.bool_]:
        """The products in every whole block, where blocks have room for others."""
        whole = self._sizes >= self.block_size
        always = np.bincount(self._product, whole[self._assessor], self._products) == whole.sum()
        return always & (always.sum() < self.block_size)

    @property
    def is_uneven(self) -> bool:
        """Whether some products were favoured, beyond a reference and what random blocks or blanks give."""
        counts = np.bincount(self._product)[~self.references]
        counts = counts[counts > STRAY * counts.mean()]
        if self._products < 3 or counts.max() < LEAST_RATIO * counts.min():
            return False
        share, others = counts.mean() / len(self._sizes), len(counts) - 1
        spread = counts.var() * others / (len(self._sizes) * share * (1 - share))
        return bool(chdtrc(others, spread) < BY_CHANCE)


def came_in_waves(ratings: CodedRatings) -> bool:
    """Files need not say which wave a rating is from, but waves leave some products with many more."""
    counts = np.bincount(ratings.product)
    return bool(counts.max() >= LEAST_RATIO * counts.min()) and Allocation(ratings).is_uneven
