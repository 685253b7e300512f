"""The terms of the model: a column for each product, serving position and sitting."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings

Array = NDArray[np.float64]

POSITION, SITTING = "serving position", "sitting"
MOST_LEVELS = 40  # later positions, and later sittings, share one effect
BLOCK_CELLS = 500_000


class Terms:
    """The ratings grouped by assessor, each with the columns in which it has a 1.

    `within` says that products are compared within assessors. When most people rated only one
    product, that would discard their ratings, so the groups of people are compared instead.
    """

    def __init__(self, ratings: CodedRatings) -> None:
        grouped = (ratings.assessor[1:] >= ratings.assessor[:-1]).all()
        self.order = order = slice(None) if grouped else np.argsort(ratings.assessor, kind="stable")
        self.assessor, self.rating = ratings.assessor[order], ratings.rating[order]
        self.sizes = np.bincount(self.assessor)
        self.starts = np.append(0, np.cumsum(self.sizes))
        self.n_products = self.width = ratings.n_products
        self.columns = [ratings.product[order]]
        tasted = np.concatenate([np.count_nonzero(counts, axis=1) for _, counts in self.totals()])
        self.n_cells = int(tasted.sum())
        self.within = bool(np.mean(tasted > 1) >= 0.5)
        self.factors: dict[str, slice] = {}
        if self.within:
            self._add(POSITION, ratings.position[order])
            self._add(SITTING, ratings.session[order])

    def _add(self, name: str, levels: NDArray[np.intp]) -> None:
        levels = levels.clip(0, MOST_LEVELS)
        places = np.cumsum(np.bincount(levels) > 0)
        if places[-1] > 1:
            self.columns.append((places - 1 + self.width)[levels])
            self.factors[name] = slice(self.width, self.width + places[-1])
            self.width += int(places[-1])

    def totals(self, values: Array | None = None) -> Iterator[tuple[slice, Array]]:
        """Some assessors at a time, by columns: the sum of `values`, or the count of ratings."""
        step = max(1, BLOCK_CELLS // self.width)
        for first in range(0, len(self.sizes), step):
            last = min(first + step, len(self.sizes))
            rows = slice(self.starts[first], self.starts[last])
            offset = (self.assessor[rows] - first) * self.width
            weights = None if values is None else values[rows]
            totals = np.zeros((last - first) * self.width)
            for column in self.columns:
                totals += np.bincount(offset + column[rows], weights, len(totals))
            yield slice(first, last), totals.reshape(-1, self.width)

    def assessor_means(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts[:-1]) / self.sizes

    def gram(self) -> Array:
        """The columns' cross-products, after each assessor's own mean is taken out."""
        gram = np.zeros(self.width**2)
        for index, column in enumerate(self.columns):
            for other in self.columns[:index]:
                gram += np.bincount(column * self.width + other, minlength=len(gram))
        square = gram.reshape(self.width, self.width)
        square = square + square.T + np.diag(self.column_totals())
        if self.within:
            for people, counts in self.totals():
                square -= counts.T @ (counts / self.sizes[people, None])
        return square

    def column_totals(self, values: Array | None = None) -> Array:
        return np.sum([np.bincount(column, values, self.width) for column in self.columns], axis=0)

    def rows_of(self, people: NDArray[np.intp]) -> Array:
        """The model's rows for assessors with equally many ratings: assessors by ratings by columns."""
        rows = self.starts[people, None] + np.arange(self.sizes[people[0]])
        design = np.zeros((rows.size, self.width))
        for column in self.columns:
            design[np.arange(rows.size), column[rows.ravel()]] = 1
        stacked = design.reshape(*rows.shape, self.width)
        return stacked - stacked.mean(axis=1, keepdims=True) if self.within else stacked
