"""Williams's (1949) Latin squares, in which every product follows every other equally often."""

import numpy as np

from panelsim.designs.counting import Order


def williams_rows(products: int, assessors: int) -> Order:
    """The square, then its mirror image if `products` is odd, over and over."""
    place = np.arange(products, dtype=np.int32)
    zigzag = np.where(place % 2, (place + 1) // 2, -(place // 2))  # 0, 1, −1, 2, −2, ...
    square = (place[:, None] + zigzag) % products
    period = np.vstack([square, square[:, ::-1]]) if products % 2 else square
    return period[np.arange(assessors) % len(period)]
