"""Compiled searches over the order inside blocks.

All counts share one table with a column for each product. Its rows count, in turn: the product
straight after each product; the product at each serving; the product at each position of a sitting.
`layout` says for each serving which row its position has, and whether it follows another serving.
The innermost functions have one way out and use `&`, or numba would count references at every call.
"""

from typing import Any

import numpy as np

from panelsim.designs.counting import Counts, Order
from panelsim.designs.search.effort import Stream, below, inner
from panelsim.runtime.compiled import kernel

POSITION_ROW, FOLLOWS = range(2)
COUNT, LOW, HIGH, WEIGHT, USUAL_WEIGHT = range(5)
RAISE, LOWER = range(2)
RATE, FLOOR, CEILING = range(3)  # of a product's count at any one serving, for the whole list
UNIT = 1 << 24  # rates are whole numbers of this fraction, so that every machine rounds alike
BUMP = 2
BUMPS_BETWEEN_FADES = 300
MOST_PASSES = 6


@inner
def _swap_price(order: Order, row: int, p: int, q: int, layout: Counts, price: Counts) -> int:
    """The cost of exchanging servings p < q, from the `price` of raising and lowering each count."""
    products = price.shape[1]
    x, y = order[row, p], order[row, q]
    cost = price[products + p, y, RAISE] + price[products + p, x, LOWER]
    cost += price[products + q, x, RAISE] + price[products + q, y, LOWER]
    at_p, at_q = layout[p, POSITION_ROW], layout[q, POSITION_ROW]
    if at_p != at_q:
        cost += price[at_p, y, RAISE] + price[at_p, x, LOWER] + price[at_q, x, RAISE] + price[at_q, y, LOWER]
    if layout[p, FOLLOWS]:
        cost += price[order[row, p - 1], y, RAISE] + price[order[row, p - 1], x, LOWER]
    if layout[q + 1, FOLLOWS]:
        cost += price[x, order[row, q + 1], RAISE] + price[y, order[row, q + 1], LOWER]
    if q == p + 1:
        cost += layout[q, FOLLOWS] * (price[y, x, RAISE] + price[x, y, LOWER])
    if (q > p + 1) & layout[p + 1, FOLLOWS]:
        cost += price[y, order[row, p + 1], RAISE] + price[x, order[row, p + 1], LOWER]
    if (q > p + 1) & layout[q, FOLLOWS]:
        cost += price[order[row, q - 1], x, RAISE] + price[order[row, q - 1], y, LOWER]
    return cost


@inner
def _reprice(cells: Counts, price: Counts, line: Any, product: Any, change: int) -> int:
    """Add `change` to one count and set its prices. Return the change in faults."""
    before, low, high = cells[line, product, COUNT], cells[line, product, LOW], cells[line, product, HIGH]
    count = cells[line, product, COUNT] = before + change
    price[line, product, RAISE] = cells[line, product, WEIGHT] * ((count >= high) - (count < low))
    price[line, product, LOWER] = cells[line, product, WEIGHT] * ((count <= low) - (count > high))
    return change * ((count + before > 2 * high) - (count + before < 2 * low))


@inner
def _count_row(order: Order, row: int, change: int, layout: Counts, cells: Counts, price: Counts) -> int:
    """Add a row to the counts, or take it out. Return the change in faults."""
    faults = 0
    for serving in range(order.shape[1]):
        product = np.int64(order[row, serving])  # one integer type, one compilation
        faults += _reprice(cells, price, cells.shape[1] + serving, product, change)
        if layout[serving, POSITION_ROW] >= 0:
            faults += _reprice(cells, price, layout[serving, POSITION_ROW], product, change)
        if layout[serving, FOLLOWS]:
            faults += _reprice(cells, price, np.int64(order[row, serving - 1]), product, change)
    return faults


@inner
def _settle(order: Order, row: int, size: int, layout: Counts, price: Counts) -> None:
    """Exchange servings inside each replicate of a row for as long as that pays."""
    passes, settled = 0, False
    while not settled and passes < MOST_PASSES:
        passes, settled = passes + 1, True
        for p in range(order.shape[1]):
            for q in range(p + 1, p - p % size + size):
                if _swap_price(order, row, p, q, layout, price) < 0:
                    order[row, p], order[row, q] = order[row, q], order[row, p]
                    settled = False


@kernel
def order_in_turn(
    order: Order, first: int, size: int, layout: Counts, cells: Counts, rate: Counts, price: Counts
) -> None:
    """Give each row in turn the order that best evens out the counts so far."""
    products = cells.shape[1]
    for row in range(len(order)):
        # Only this row's products matter, and so only their rows of the carry-over part.
        for index in range(-size, len(cells) - products):
            line = order[row, index + size] if index < 0 else products + index
            for serving in range(size):
                product = order[row, serving]
                lead = cells[line, product, COUNT] * UNIT - (first + row) * rate[line, product]
                price[line, product, RAISE] = lead * cells[line, product, WEIGHT]
                price[line, product, LOWER] = -price[line, product, RAISE]
        _settle(order, row, size, layout, price)
        _count_row(order, row, 1, layout, cells, price)


@inner
def _keeps_first_parts(
    place: Counts, product: int, block: int, to: int, copies: int, cells: Counts, limits: Counts
) -> bool:
    """Whether no first part of the list strays too far from even at either serving of a move."""
    products, away = cells.shape[1], place[product, block]
    rate = limits[product, RATE]
    gained = (cells[products + to, product, COUNT] + 1) * UNIT
    lost = (cells[products + away, product, COUNT] - 1) * UNIT
    later = place.shape[1] - copies + block % copies
    while (later >= block) & (gained < limits[product, CEILING]) & (lost > limits[product, FLOOR]):
        gained += rate - UNIT * (place[product, later] == to)
        lost += rate - UNIT * (place[product, later] == away)
        later -= copies
    return later < block


@inner
def _best_swap(
    order: Order, place: Counts, line: int, product: int,
    layout: Counts, cells: Counts, price: Counts, limits: Counts, stream: Stream,
) -> tuple[int, int, int, int, int]:  # fmt: skip
    """An exchange that mends one count at no cost: its price, its block or −1, both servings, the work.

    A `mover` goes into or out of a wanted serving, which is fixed or lies `beside` an anchor.
    """
    products, blocks, servings = len(place), place.shape[1], order.shape[1]
    copies = blocks // len(order)
    size = servings // copies
    too_many = cells[line, product, COUNT] > cells[line, product, HIGH]
    mover, anchor, beside = product, line, 1
    if line >= products:
        beside = line - products
        while line >= products + servings and (beside >= servings or layout[beside, POSITION_ROW] != line):
            beside = below(stream, servings)
    elif line != product and below(stream, 2):
        mover, anchor, beside = line, product, -1

    best, best_block, best_p, best_q, spent = 1, -1, 0, 0, blocks // 4 + 10
    block = below(stream, blocks)
    for _ in range(blocks):
        block = block - 1 if block else blocks - 1
        own, wanted = place[mover, block], beside
        if own < 0:
            continue
        row = block if copies == 1 else block // copies
        if line < products:
            at = place[anchor, block]
            if at < 0:
                continue
            wanted = at if own == at - beside else at + beside  # from the wrong side, change places
            if too_many:  # the anchor may also end the replicate before, or begin the next
                wanted = own if 0 <= own - beside < servings and order[row, own - beside] == anchor else -1
        start = (block - row * copies) * size
        if (wanted == own) != too_many or not start <= wanted < start + size:
            continue
        for other in range(start if too_many else wanted, start + size if too_many else wanted + 1):
            p, q = (own, other) if own < other else (other, own)
            spent += 1
            cost = _swap_price(order, row, p, q, layout, price) if p < q else best
            if cost < best:
                spent += 8
                if _keeps_first_parts(place, order[row, p], block, q, copies, cells, limits) and (
                    _keeps_first_parts(place, order[row, q], block, p, copies, cells, limits)
                ):
                    best, best_block, best_p, best_q = cost, block, p, q
        if best < 0:
            break
    return best, best_block, best_p, best_q, spent


@kernel
def mend_order(
    order: Order, place: Counts, layout: Counts, cells: Counts, price: Counts, limits: Counts,
    faults: int, work: int, patience: int, stream: Stream,
) -> bool:  # fmt: skip
    """Pick a count outside its window, and make an exchange that moves it towards it.

    A count that no exchange improves on gains weight, until mending it is worth a fault elsewhere.
    `place` holds the serving of each product in each block, where a row has one block a replicate.
    """
    lines, products = len(cells), cells.shape[1]
    fewest, spent, improved_at, bumps = faults, 0, 0, BUMPS_BETWEEN_FADES
    while faults > 0 and spent < work and (spent - improved_at) * fewest < patience:
        if bumps == BUMPS_BETWEEN_FADES:  # and at the start, which sets all prices
            bumps, spent = 0, spent + lines * products // 4
            for line in range(lines):
                for product in range(products):
                    extra = cells[line, product, WEIGHT] - cells[line, product, USUAL_WEIGHT]
                    cells[line, product, WEIGHT] -= (extra + 3) // 4
                    _reprice(cells, price, line, product, 0)
        line, product = below(stream, lines), below(stream, products)
        spent += 1
        if cells[line, product, LOW] <= cells[line, product, COUNT] <= cells[line, product, HIGH]:
            continue
        cost, block, p, q, used = _best_swap(
            order, place, line, product, layout, cells, price, limits, stream
        )
        spent += used
        if cost >= 0:
            cells[line, product, WEIGHT] += BUMP
            _reprice(cells, price, line, product, 0)
            bumps += 1
        if block >= 0:
            row = block * len(order) // place.shape[1]
            faults += _count_row(order, row, -1, layout, cells, price)
            order[row, p], order[row, q] = order[row, q], order[row, p]
            place[order[row, p], block], place[order[row, q], block] = p, q
            faults += _count_row(order, row, 1, layout, cells, price)
            spent += 2 * order.shape[1]
        if faults < fewest:
            fewest, improved_at = faults, spent
    return faults == 0
