"""The panel sizes nearest to a design's own at which it would be exactly balanced."""

import numpy as np

from panelsim.designs.balance import Balance
from panelsim.designs.bounds import balancing_step
from panelsim.designs.counting import off_diagonal, pair_counts
from panelsim.designs.kinds.balanced import balanced_order
from panelsim.designs.sittings import Sittings

MOST_PRODUCTS_TRIED = 64
MOST_SERVINGS_TRIED = 20_000_000
SIZES_TRIED_ABOVE = 2


def nearest_balanced_sizes(balance: Balance) -> list[int]:
    """Counting allows sizes at which no design exists, so each is named only once it has been built."""
    products, size, free = len(balance.products), balance.block_sizes[1], balance.free_sizes[0]

    def balances(assessors: int) -> bool:
        # By Fisher's inequality a balanced design has at least as many blocks as products.
        if assessors < free or products > MOST_PRODUCTS_TRIED or assessors * size > MOST_SERVINGS_TRIED:
            return False
        order = balanced_order(products, Sittings(size), assessors, free < products)
        return not np.ptp(off_diagonal(pair_counts(order, products)[:free, :free]))

    assessors, step = balance.n_assessors, balancing_step(*balance.free_sizes)
    if assessors % step == 0 and balances(assessors):
        return [assessors]
    below = (assessors - 1) // step * step
    first = max(below + step * (1 + (assessors % step == 0)), -(-free // step) * step)
    above = next(filter(balances, range(first, first + SIZES_TRIED_ABOVE * step, step)), None)
    return [below] * balances(below) + ([above] if above else [])
