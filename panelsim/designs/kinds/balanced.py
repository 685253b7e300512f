"""Complete and balanced designs, before any product has a name."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from panelsim.designs.counting import Order, carry_counts, off_diagonal, pair_counts
from panelsim.designs.search.blocks import balanced_blocks
from panelsim.designs.search.developed import cyclic_rounds
from panelsim.designs.search.effort import MOST_SEARCHED, Stream, new_stream
from panelsim.designs.search.ordering import Ordering
from panelsim.designs.sittings import Sittings
from panelsim.runtime.frozen import freeze

MOST_SERVINGS_KEPT = 200_000
LEFT_TO_SEARCH = 1_000


def balanced_order(products: int, sittings: Sittings, assessors: int, has_reference: bool) -> Order:
    """The same sizes always give the same array. The last product is the reference, if there is one."""
    build = _remembered if assessors * sittings.servings <= MOST_SERVINGS_KEPT else _build
    freeze(order := build(products, sittings, assessors, has_reference))
    return order


def _build(products: int, sittings: Sittings, assessors: int, has_reference: bool) -> Order:
    stream = new_stream()
    ordering = Ordering(_even_shares(products, sittings.size, has_reference), sittings, stream)
    if sittings == Sittings(products):
        order = _williams_rows(products, assessors)
        if products % 2 and assessors % (2 * products):  # only whole pairs of squares are balanced
            ordering.mend(order, max(0, assessors // (2 * products) - 2) * 2 * products)
        return order

    # Where some pairs never meet, cyclic blocks link the products less well than free ones do.
    all_meet = assessors * sittings.size * (sittings.size - 1) >= products * (products - 1)
    may_cycle = all_meet and not has_reference and sittings.replicates == 1
    earlier = np.empty((0, sittings.servings), np.int32)
    if may_cycle:
        earlier = _whole_rounds(products, sittings, assessors, stream)
    if len(earlier) == assessors:
        ordering.mend(earlier, 0)
        return earlier
    order, is_level = _searched(ordering, assessors, has_reference, earlier)
    if is_level or not may_cycle:
        return order
    cyclic = _beside_whole_rounds(products, sittings, assessors, stream)
    if cyclic is not None:
        return cyclic
    fresh, is_level = _searched(ordering, assessors, False, earlier)  # some blocks have no level order
    return fresh if is_level else order


def _even_shares(products: int, size: int, has_reference: bool) -> NDArray[np.float64]:
    """The share of assessors who get both of two products, and on the diagonal each one."""
    others, chosen = products - has_reference, size - has_reference
    together = np.full((products, products), chosen * (chosen - 1) / (others * (others - 1)))
    np.fill_diagonal(together, chosen / others)
    if has_reference:
        together[-1] = together[:, -1] = chosen / others
        together[-1, -1] = 1
    return together


def _searched(ordering: Ordering, assessors: int, has_reference: bool, earlier: Order) -> tuple[Order, bool]:
    """The design that begins with `earlier`, and whether its positions and carry-over are level."""
    products, sittings = ordering.products, ordering.sittings
    blocks = balanced_blocks(
        products - has_reference, sittings.size - has_reference, assessors, earlier, ordering.stream
    )
    if has_reference:
        blocks = np.insert(blocks, 0, products - 1, axis=1)
    shuffled = np.random.default_rng(0).permuted(blocks, axis=1)
    order = np.vstack([earlier, np.tile(shuffled, sittings.replicates)])
    ordering.arrange(order, len(earlier))
    return order, ordering.mend(order, len(earlier))


_remembered = lru_cache(maxsize=64)(_build)


def _williams_rows(products: int, assessors: int) -> Order:
    """Williams's (1949) Latin square, then its mirror image if `products` is odd, over and over."""
    place = np.arange(products, dtype=np.int32)
    zigzag = np.where(place % 2, (place + 1) // 2, -(place // 2))  # 0, 1, −1, 2, −2, ...
    square = (place[:, None] + zigzag) % products
    period = np.vstack([square, square[:, ::-1]]) if products % 2 else square
    return period[np.arange(assessors) % len(period)]


def _whole_rounds(products: int, sittings: Sittings, assessors: int, stream: Stream) -> Order:
    """As much of the design as cyclic rounds do best: all of it, the bulk of a large one, or none."""
    bulk = (assessors - LEFT_TO_SEARCH) // products if assessors > MOST_SEARCHED else 0
    if assessors % products == 0:
        order, fits = cyclic_rounds(products, sittings, assessors // products, stream)
        return order if fits else order[: bulk * products]
    return (
        cyclic_rounds(products, sittings, bulk, stream)[0] if bulk else np.empty((0, sittings.size), np.int32)
    )


def _beside_whole_rounds(products: int, sittings: Sittings, assessors: int, stream: Stream) -> Order | None:
    """Cyclic rounds, give or take one row. Positions then have no room, which can defeat the free search."""
    rounds = round(assessors / products)
    if abs(assessors - rounds * products) > 1:
        return None
    order = np.resize(cyclic_rounds(products, sittings, rounds, stream)[0], (assessors, sittings.size))
    counts = pair_counts(order, products), carry_counts(order, sittings.follows, products)
    return order if all(np.ptp(off_diagonal(each)) <= 2 for each in counts) else None
