"""Effects of when a sample is served, told apart from the effects of products."""

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings

Array = NDArray[np.float64]

RIDGE = 10.0  # settles designs in which serving order cannot be told from product


class ServingEffects:
    """A first-sample shift, a curved drift through each sitting, and a first-sitting shift."""

    def __init__(self, ratings: CodedRatings) -> None:
        self._product, self._counts = ratings.product, np.bincount(ratings.product)
        position, known = ratings.position, ratings.position > 0
        terms = np.array(
            [position == 1, np.log(np.maximum(position, 1)), position, ratings.session == 0], float
        )
        if known.any():
            terms[:3] = (terms[:3] - terms[:3, known].mean(axis=1, keepdims=True)) * known
        terms -= terms.mean(axis=1, keepdims=True)
        self._terms = terms / np.maximum(terms.std(axis=1, keepdims=True), 1e-9)
        self._within = np.array([term - self._product_means(term) for term in self._terms])
        self._gram = np.einsum("an,bn->ab", self._within, self._within) + RIDGE * np.eye(len(terms))

    def _product_means(self, values: Array) -> Array:
        return (np.bincount(self._product, values) / self._counts)[self._product]

    def split(self, values: Array) -> tuple[Array, Array]:
        """The product effect and the serving effect, which averages 0, in each value."""
        slopes = np.linalg.solve(self._gram, np.einsum("an,n->a", self._within, values))
        serving = np.einsum("a,an->n", slopes, self._terms)
        return self._product_means(values - serving), serving
