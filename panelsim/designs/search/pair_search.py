"""Choosing blocks in which every pair of products meets about equally often.

A set of products is one 64-bit word, so a trade between two blocks is sized up in a few bit counts.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from panelsim.designs.counting import Counts, Order, off_diagonal
from panelsim.designs.search.effort import Effort, Stream, below, inner
from panelsim.runtime.compiled import kernel

Words = NDArray[np.int64]
Members = NDArray[np.bool_]

WORD = 64
# For each product, the partners that it meets: too seldom, at most `low`, at least `high`, too often.
UNDER, AT_LOW, AT_HIGH, OVER = range(4)
WORK_A_STEP = 20_000
# Trades that add more faults than this, by their first half or in all, are not worth weighing.
WORST_HALF, WORST_WHOLE = 2, 3
USUAL_WEIGHT, BUMP, BUMPS_BETWEEN_FADES = 64, 16, 300


@kernel
def deal(blocks: Order, met: Counts, cost: Counts, stream: Stream) -> None:
    """Fill each block with the least served products, and of those the ones that have met least."""
    for block in blocks:
        for product in range(len(met)):
            cost[product] = (met[product, product] << 40) + below(stream, 256)
        for place in range(len(block)):
            chosen = 0
            for product in range(len(met)):
                if cost[product] < cost[chosen]:
                    chosen = product
            block[place] = chosen
            cost[chosen] = 1 << 62
            for product in range(len(met)):
                cost[product] += met[chosen, product] << 8
        for first in block:
            for second in block:
                met[first, second] += 1


def fit_pairs(
    member: Members, met: Counts, low: int, high: int, effort: Effort, stream: Stream
) -> tuple[Members, Counts]:
    """Trade products between blocks until all pairs meet `low` to `high` times, or effort runs out.

    `met` may include blocks that stay as they are. Trades never change replication.
    """
    bit, met = 1 << np.arange(len(met)), met.copy()
    blocks = member @ bit
    others = ~np.eye(len(met), dtype=bool)
    marks = (np.stack([met < low, met <= low, met >= high, met > high], axis=1) & others[:, None]) @ bit
    faults = int(off_diagonal(np.abs(met - met.clip(low, high))).sum()) // 2
    lists, weight = np.empty((2, len(blocks) + 1), np.int64), np.full_like(met, USUAL_WEIGHT)
    _search(blocks, met, marks, weight, low, high, faults, effort.work, effort.patience, lists, stream)
    return (blocks[:, None] & bit) != 0, met


@intrinsic  # type: ignore[untyped-decorator]
def _ones(_: Any, word: Any) -> Any:
    """The processor's own count of the bits that are set."""
    return types.int64(types.int64), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@inner
def _first(word: int) -> int:
    return _ones((word & -word) - 1)


@inner
def _harmed(marks: Words, product: int, left: int, joined: int) -> int:
    """The partners with which `product` gains a fault when it parts from `left` and meets `joined`."""
    return left & marks[product, AT_LOW] | joined & marks[product, AT_HIGH]


@inner
def _helped(marks: Words, product: int, left: int, joined: int) -> int:
    return left & marks[product, OVER] | joined & marks[product, UNDER]


@inner
def _weigh(weight: Counts, product: int, partners: int) -> int:
    total = 0
    while partners:
        total += weight[product, _first(partners)]
        partners &= partners - 1
    return total


@inner
def _best_trade(
    blocks: Words, marks: Words, weight: Counts, a: int, c: int, lists: Words, stream: Stream
) -> tuple[int, int, int, int, int]:
    """A trade of `a` for some `b` that mends the pair (a, c) at no cost.

    Returns its weighted price, b or −1, the two blocks as words, and the work done.
    """
    sources = targets = 0
    for block in blocks:
        has_a = block >> a & 1
        mends = ((block ^ marks[a, OVER]) >> c & 1) ^ has_a
        lists[0, sources] = lists[1, targets] = block
        sources += mends & has_a
        targets += mends & ~has_a

    best, best_b, best_source, best_target, spent = 1, -1, 0, 0, len(blocks) // 2 + 40
    while sources and best >= 0 and spent < WORK_A_STEP:
        drawn = below(stream, sources)
        source = lists[0, drawn]
        sources -= 1
        lists[0, drawn] = lists[0, sources]
        spent += targets
        for index in range(targets):
            target = lists[1, index]
            left, joined = (source & ~target) ^ (1 << a), target & ~source
            harmed, helped = _harmed(marks, a, left, joined), _helped(marks, a, left, joined)
            offered = joined & ~(1 << c) if _ones(harmed) - _ones(helped) <= WORST_HALF else 0
            while offered:
                b = _first(offered)
                offered &= offered - 1
                spent += 1
                not_b = ~(1 << b)  # a and b change places, and so do not meet
                b_harmed, b_helped = _harmed(marks, b, joined, left), _helped(marks, b, joined, left)
                if _ones(harmed & not_b) + _ones(b_harmed) - _ones(helped) - _ones(b_helped) <= WORST_WHOLE:
                    spent += 6
                    price = _weigh(weight, a, harmed & not_b) + _weigh(weight, b, b_harmed)
                    price -= _weigh(weight, a, helped & not_b) + _weigh(weight, b, b_helped)
                    if price < best:
                        best, best_b, best_source, best_target = price, b, source, target
    return best, best_b, best_source, best_target, spent


@inner
def _recount(met: Counts, marks: Words, low: int, high: int, product: int, block: int, partners: int) -> int:
    """`product` leaves `block`: it parts from the `partners` in it and meets the rest. Returns new faults."""
    faults = 0
    while partners:
        other = _first(partners)
        partners &= partners - 1
        joins = ~block >> other & 1
        edge = met[product, other] + joins  # the larger of the old count and the new
        met[product, other] = met[other, product] = edge + joins - 1
        faults += (2 * joins - 1) * ((edge > high) - (edge <= low))
        for mark in range(4):
            if edge == (low if mark < AT_HIGH else high) + (mark & 1):
                marks[product, mark] ^= 1 << other
                marks[other, mark] ^= 1 << product
    return faults


@kernel
def _search(
    blocks: Words, met: Counts, marks: Words, weight: Counts, low: int, high: int,
    faults: int, work: int, patience: int, lists: Words, stream: Stream,
) -> None:  # fmt: skip
    """A faulty pair that no trade improves on gains weight, until mending it is worth a fault elsewhere."""
    fewest, spent, improved_at, bumps = faults, 0, 0, 0
    while faults > 0 and spent < work and (spent - improved_at) * fewest < patience:
        a, c = below(stream, len(met)), below(stream, len(met))
        spent += 1
        if not (marks[a, UNDER] | marks[a, OVER]) >> c & 1:
            continue
        price, b, source, target, used = _best_trade(blocks, marks, weight, a, c, lists, stream)
        spent += used
        if price >= 0:
            weight[a, c] = weight[c, a] = weight[a, c] + BUMP
            bumps += 1
            if bumps % BUMPS_BETWEEN_FADES == 0:
                for first in range(len(met)):
                    for second in range(len(met)):
                        weight[first, second] -= (weight[first, second] - USUAL_WEIGHT + 3) // 4
        if b >= 0:
            traded = 1 << a | 1 << b
            for product, block in ((a, source), (b, target)):
                faults += _recount(met, marks, low, high, product, block, source ^ target ^ traded)
                index = 0
                while blocks[index] != block:
                    index += 1
                blocks[index] ^= traded
        if faults < fewest:
            fewest, improved_at = faults, spent
