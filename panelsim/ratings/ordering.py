"""One order for any table of the same ratings, so that the order of a file's rows changes no result."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings


@dataclass(frozen=True)
class Ordered:
    ratings: CodedRatings  # products by name, and assessors by their answers
    rows: NDArray[np.intp]  # the new code of each of the caller's assessors
    columns: NDArray[np.intp]  # and of each of the caller's products


def in_standard_order(ratings: CodedRatings) -> Ordered:
    products = np.argsort(np.array(ratings.products.astype(str), dtype=str), kind="stable")
    answers = np.nan_to_num(ratings.matrix(), nan=np.inf)[:, products]
    servings = ratings.cell_totals(ratings.position + 1000.0 * ratings.session)[:, products]
    assessors = np.lexsort([*servings.T, *answers.T])
    rows, columns = np.argsort(assessors), np.argsort(products)
    recoded = replace(
        ratings,
        assessor=rows[ratings.assessor],
        product=columns[ratings.product],
        assessors=ratings.assessors[assessors],
        products=ratings.products[products],
    )
    return Ordered(recoded, rows, columns)
