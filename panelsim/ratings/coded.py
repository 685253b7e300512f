"""A ratings table as validated integer arrays, where every analysis starts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from panelsim.ratings.table import Scale, scale_of
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_ASSESSORS, MAX_PRODUCTS, check_limit


@dataclass(frozen=True)
class CodedRatings:
    """One array entry a rating, in the table's row order. `assessor` and `product` index the labels."""

    assessor: NDArray[np.intp]
    product: NDArray[np.intp]
    session: NDArray[np.intp]  # from 0
    position: NDArray[np.intp]  # from 1; 0 where unknown
    rating: NDArray[np.float64]
    assessors: pd.Index
    products: pd.Index
    unrated_products: pd.Index  # named by the table, but without a rating
    scale: Scale

    @property
    def n_assessors(self) -> int:
        return len(self.assessors)

    @property
    def n_products(self) -> int:
        return len(self.products)

    def cell_totals(self, values: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        """Assessors by products: the sum of `values` in each cell, or the count of ratings."""
        cell = self.assessor * self.n_products + self.product
        totals = np.bincount(cell, values, self.n_assessors * self.n_products)
        return totals.reshape(self.n_assessors, self.n_products).astype(float, copy=False)

    def matrix(self) -> NDArray[np.float64]:
        """Assessors by products: the mean of any replicates, NaN where there is no rating."""
        with np.errstate(invalid="ignore"):
            return self.cell_totals(self.rating) / self.cell_totals()


def code_ratings(table: pd.DataFrame) -> CodedRatings:
    """Validate and code any frame with assessor, product and rating. Rows with no rating are left out."""
    if not isinstance(table, pd.DataFrame) or not {"assessor", "product", "rating"} <= set(table.columns):
        raise InputError(
            "The ratings must be a table with the columns assessor, product and rating. "
            "panelsim.read_ratings makes one from a file or from another layout."
        )
    rating = _numbers(table, "rating")
    rated = ~np.isnan(rating)
    if not rated.any():
        raise InputError("The table holds no ratings.")
    rows = slice(None) if rated.all() else rated
    assessor, assessors, _ = _code(table, "assessor", rows)
    product, products, unrated = _code(table, "product", rows)
    check_limit(len(assessors), MAX_ASSESSORS, "assessors")
    check_limit(len(products), MAX_PRODUCTS, "products")
    session, position = np.zeros((2, len(table)), np.intp)
    if "session" in table:
        session = pd.factorize(table["session"], sort=True, use_na_sentinel=False)[0]
    if "position" in table:
        position = np.nan_to_num(_numbers(table, "position")).astype(np.intp)
    scale = scale_of(table, rating[rows])
    return CodedRatings(
        assessor, product, session[rows], position[rows], rating[rows], assessors, products, unrated, scale
    )


def _numbers(table: pd.DataFrame, column: str) -> NDArray[np.float64]:
    message = f"The {column} column holds something other than numbers. panelsim.read_ratings converts text."
    try:
        numbers = table[column].to_numpy(dtype=float, na_value=np.nan)
    except TypeError, ValueError:
        raise InputError(message) from None
    if np.isinf(numbers).any():
        raise InputError(message)
    return numbers


def _code(
    table: pd.DataFrame, column: str, rows: slice | NDArray[np.bool_]
) -> tuple[NDArray[np.intp], pd.Index, pd.Index]:
    """The codes of `rows`, the labels that they use, and the labels that only other rows use."""
    values = table[column].array
    codes, labels = (
        (values.codes, values.categories)
        if isinstance(values, pd.Categorical)
        else pd.factorize(table[column])
    )
    codes = codes[rows].astype(np.intp)
    if codes.min() < 0:
        raise InputError(f"Some ratings have no {column}. Fill in the {column} column or remove those rows.")
    used = np.bincount(codes, minlength=len(labels)) > 0
    if used.all():
        return codes, labels, labels[:0]
    return (np.cumsum(used) - 1)[codes], labels[used], labels[~used & labels.isin(table[column].unique())]


def require_connected(ratings: CodedRatings) -> None:
    """Refuse ratings whose products fall into sets that no assessor bridges."""
    anchor, linked = np.empty(ratings.n_assessors, np.intp), np.zeros((ratings.n_products,) * 2, bool)
    anchor[ratings.assessor] = ratings.product  # any one of each assessor's products
    linked[anchor[ratings.assessor], ratings.product] = True
    part = connected_components(linked)[1]
    if part.any():
        raise InputError(
            f"The design is disconnected: nobody rated both one of {_some(ratings.products[part == 0])} "
            f"and one of {_some(ratings.products[part > 0])}, so a difference between these sets cannot "
            "be told from a difference between people. Analyse each set on its own."
        )


def _some(labels: pd.Index) -> str:
    return "(" + ", ".join(map(str, labels[:6])) + (", ...)" if len(labels) > 6 else ")")
