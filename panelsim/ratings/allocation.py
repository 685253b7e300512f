"""What the counts of servings say about the design behind some ratings."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings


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
