"""Annealing rows of products until the counts that they add up to reach their goals.

A `Tally` says which two columns of a row are counted together, and in which counter each pair of
products lands. Pairs that share a counter stand for a whole orbit under a group of relabellings.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panelsim.designs.counting import Counts, Order
from panelsim.designs.search.effort import Stream, below, inner
from panelsim.runtime.compiled import kernel

# The moves: another product in one place; two places of a row exchanged; one place of two rows exchanged.
REPLACE, REORDER, TRADE = range(3)


@dataclass(frozen=True)
class Tally:
    links: NDArray[np.bool_]  # columns × columns: which are counted, as (first, second)
    counter: Counts  # products × products
    step: Counts  # what one link adds to each counter
    low: Counts  # each counter's goal runs from `low` to `high`
    high: Counts

    def count(self, rows: Order) -> Counts:
        first, second = np.nonzero(self.links)
        hits = self.counter[rows[:, first], rows[:, second]]
        return np.bincount(hits.ravel(), minlength=len(self.step)) * self.step


def all_pairs(size: int) -> NDArray[np.bool_]:
    return np.triu(np.ones((size, size), bool), 1)


def pair_tally(
    links: NDArray[np.bool_],
    low: Counts,
    high: Counts,
    products: int,
    *,
    step: int = 1,
    ordered: bool = False,
) -> Tally:
    """A counter for each pair that the goals cover. Any other pairs share an idle first counter."""
    first, second = np.nonzero(~np.eye(len(low), dtype=bool) if ordered else all_pairs(len(low)))
    counter = np.zeros((products, products), np.int64)
    counter[second, first] = counter[first, second] = np.arange(1, len(first) + 1)
    steps, lows, highs = (np.append(0, each[first, second]) for each in (np.full_like(low, step), low, high))
    return Tally(links, counter, steps, lows, highs)


def anneal(
    rows: Order, tallies: Sequence[Tally], move: int, work: int, stream: Stream, *, uphill: float = 0.01
) -> bool:
    """Change `rows` in place to lower Σ (count − low)(count − high), and say if it reached 0.

    The temperature steers itself so that the share `uphill` of all moves are accepted setbacks.
    """
    counts = np.concatenate([tally.count(rows) for tally in tallies])
    low = np.concatenate([tally.low for tally in tallies])
    high = np.concatenate([tally.high for tally in tallies])
    step = np.concatenate([tally.step for tally in tallies])
    offsets = np.cumsum([0] + [len(tally.step) for tally in tallies])
    # Each link is listed under both of its columns: under the second one with the table transposed.
    counters = [tally.counter + offset for tally, offset in zip(tallies, offsets, strict=False)]
    counter = np.array([table for each in counters for table in (each, each.T)], np.int32)
    links = np.stack([table for tally in tallies for table in (tally.links, tally.links.T)], axis=1)
    column, table, partner = np.nonzero(links)
    starts = np.searchsorted(column, np.arange(rows.shape[1] + 1))
    moves = work // (1 + len(column) // rows.shape[1] // 2)
    cost = int(((counts - low) * (counts - high)).sum())
    state = np.stack([2 * counts - low - high, step], axis=1)
    changes = np.empty((2 * rows.shape[1], 3), np.int64)
    listed = np.stack([table, partner], axis=1)
    return _anneal(rows, move, moves, uphill, cost, starts, listed, counter, state, changes, stream) == 0


@kernel
def _anneal(
    rows: Order, move: int, moves: int, uphill: float, cost: int,
    starts: Counts, links: Counts, counter: Order, state: Counts, changes: Counts, stream: Stream,
) -> int:  # fmt: skip
    """`state` holds each counter's 2 × count − low − high, then its step."""
    temperature = 0.1 * state[-1, 1] * state[-1, 1]
    for _ in range(moves):
        if cost == 0:
            break
        planned = _propose(rows, move, counter.shape[1], changes, stream)
        before = cost
        for _ in range(2):  # making the changes a second time undoes them
            for change in range(planned):
                row, column, new = changes[change, 0], changes[change, 1], changes[change, 2]
                old = changes[change, 2] = rows[row, column]
                rows[row, column] = new
                for link in range(starts[column], starts[column + 1]):
                    table, other = links[link, 0], rows[row, links[link, 1]]
                    left, joined = counter[table, old, other], counter[table, new, other]
                    cost += state[left, 1] * (state[left, 1] - state[left, 0])
                    state[left, 0] -= 2 * state[left, 1]
                    cost += state[joined, 1] * (state[joined, 1] + state[joined, 0])
                    state[joined, 0] += 2 * state[joined, 1]
            if cost <= before:
                break
            setback = (cost - before) / temperature
            if setback < 12 and below(stream, 1 << 20) < (1 << 20) * np.exp(-setback):
                temperature *= 0.98
                break
            temperature *= 1 + 0.02 * uphill
    return cost


@inner
def _propose(rows: Order, move: int, products: int, changes: Counts, stream: Stream) -> int:
    """List a move's changes as (row, column, new product), and return how many there are."""
    row, column = below(stream, len(rows)), below(stream, rows.shape[1])
    other_row, other_column = row, column
    if move == REPLACE:
        new = below(stream, products)
        changes[0, 0], changes[0, 1], changes[0, 2] = row, column, new
        for place in range(rows.shape[1]):
            if rows[row, place] == new:
                return 0
        return 1
    if move == REORDER:
        other_column = below(stream, rows.shape[1])
    else:  # trades stay inside a round of rows, so that every round keeps its products in their places
        # Two rounds where blocks are nearly complete: a cyclic square of prime order has no trades.
        reach = products * (1 + (rows.shape[1] >= products - 1))
        first = row - row % reach
        other_row = first + below(stream, min(reach, len(rows) - first))
    planned = 0
    leaving = rows[row, column]
    while True:
        arriving = rows[other_row, other_column]
        changes[planned, 0], changes[planned, 1], changes[planned, 2] = row, column, arriving
        planned += 1
        changes[planned, 0], changes[planned, 1] = other_row, other_column
        changes[planned, 2] = rows[row, column]
        planned += 1
        if row == other_row:
            return planned * (column != other_column)
        # A row that already holds the arriving product passes that copy on in turn.
        column = -1
        for place in range(rows.shape[1]):
            if rows[row, place] == arriving:
                column = other_column = place
        if column < 0 or arriving == leaving:
            break
    # The first product to leave may still be one that the other row holds elsewhere.
    for place in range(rows.shape[1]):
        if rows[other_row, place] == leaving and arriving != leaving:
            return 0
    return planned
