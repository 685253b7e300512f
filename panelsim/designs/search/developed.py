"""Designs developed from a few base blocks by a group of relabellings.

A group of order q leaves a search with 1/q of the blocks to choose and 1/q of the counts to meet.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from panelsim.designs.counting import Counts, Order, members
from panelsim.designs.search.annealing import REORDER, REPLACE, Tally, all_pairs, anneal
from panelsim.designs.search.effort import Stream
from panelsim.designs.search.random_blocks import random_blocks
from panelsim.designs.search.sequence import least_alike_first, level_rounds
from panelsim.designs.sittings import Sittings

MOST_WORK = 8_000_000
UPHILL = 0.004
WORK_TO_ADJUST = 100_000
MOST_INEXACT_COPIES = 32


def exact_blocks(products: int, size: int, assessors: int, stream: Stream) -> Order | None:
    """Blocks in which all pairs meet equally often, if one of the largest usable groups gives some."""
    smaller = min(size, products - size)  # what a balanced design leaves out is balanced too
    for rank, group in zip(range(1, 5), _groups(products, assessors), strict=False):
        base = random_blocks(products, smaller, assessors // len(group), np.random.default_rng(0))
        pairs = _aim(_orbit_tally(group, all_pairs(smaller), ordered=False), assessors)
        if anneal(base, [pairs], REPLACE, _work(base) // rank, stream, uphill=UPHILL):
            member = members(group[:, base].reshape(-1, smaller), products)
            return np.nonzero(member == (smaller == size))[1].reshape(-1, size).astype(np.int32)
    return None


def cyclic_rounds(products: int, sittings: Sittings, rounds: int, stream: Stream) -> tuple[Order, bool]:
    """`rounds` base blocks, each shifted to all products, and whether pair counts are within 1.

    A round puts every product once in every place. A period of `products` − 1 rounds can balance
    pairs and carry-over exactly, and is then repeated. If it falls short, the next one makes up for it.
    """
    group = _abelian_group([products], products)
    pairs = _orbit_tally(group, all_pairs(sittings.size), ordered=False)
    carry = _orbit_tally(group, np.diag(sittings.follows[1:], 1), ordered=True)
    period, parts = products - 1, []
    pairs_before, carry_before = np.zeros_like(pairs.step), np.zeros_like(carry.step)
    base, done, pairs_fit, fits = np.empty((0, sittings.size), np.int32), 0, False, False
    while done < rounds:
        spare = (rounds - done) // period - 1  # the last stretch is one to two periods long
        length = period if spare > 0 else rounds - done
        is_new = length != len(base)
        if is_new:
            base = random_blocks(products, sittings.size, length, np.random.default_rng(0))
        copies = 1 if is_new else max(1, spare if fits else min(spare // 2, MOST_INEXACT_COPIES))
        done += copies * length
        work = _work(base) // (1 + (rounds >= 2 * period)) if is_new else WORK_TO_ADJUST
        aim = _aim(pairs, done * products, pairs_before, copies)
        pairs_fit = anneal(base, [aim], REPLACE, work, stream, uphill=UPHILL)
        aim = _aim(carry, done * products, carry_before, copies)
        fits = anneal(base, [aim], REORDER, work // 6, stream, uphill=UPHILL) and pairs_fit
        pairs_before += copies * pairs.count(base)
        carry_before += copies * carry.count(base)
        parts += [_shifted(base, [pairs, carry])] * copies
    return np.concatenate(parts), pairs_fit


def _work(base: Order) -> int:
    """A few small base blocks have few choices, so a search that has not succeeded soon never will."""
    return min(MOST_WORK, 20_000 * base.size**2)


def _shifted(base: Order, tallies: list[Tally]) -> Order:
    """The base blocks' rounds, listed so as to keep first parts level."""
    products = len(tallies[0].counter)
    counts = np.array([np.concatenate([tally.count(row[None]) for tally in tallies]) for row in base], float)
    base = base[least_alike_first((counts @ counts.T)[None])[0]]
    order = (base[:, None] + np.arange(products, dtype=np.int32)[:, None]).reshape(
        -1, base.shape[1]
    ) % products
    level_rounds(order, products)
    return order


def _orbit_tally(group: Order, links: NDArray[np.bool_], *, ordered: bool) -> Tally:
    """Count for each orbit how often any one of its pairs occurs in the developed design."""
    products = group.shape[1]
    # Each pair is named by its image under the relabelling that takes its first product lowest.
    relabel = group[group.argmin(axis=0)].astype(np.int64)
    fixed = (group == group[0]).all(axis=0)
    relabel[fixed] = group.min(axis=0)
    orbit = relabel.diagonal()[:, None] * products + relabel
    doubled = (orbit == orbit.T) & (not ordered)
    if not ordered:
        orbit = np.minimum(orbit, orbit.T)
    np.fill_diagonal(orbit, -1)
    _, first, counter = np.unique(orbit, return_index=True, return_inverse=True)
    step = 1 + doubled.ravel()[first]
    step[0] = 0  # a product beside itself, which happens only halfway through a move
    goal = np.zeros_like(step)
    return Tally(links, counter.reshape(orbit.shape), step, goal, goal)


def _aim(tally: Tally, assessors: int, before: Counts | int = 0, copies: int = 1) -> Tally:
    """Set the goal to the whole numbers beside the mean count, less what earlier rows gave."""
    products = len(tally.counter)
    both_ways = 2 if tally.counter[0, 1] == tally.counter[1, 0] and products > 2 else 1
    total, cells = assessors * int(tally.links.sum()) * both_ways, products * (products - 1)
    counted = tally.step > 0
    low, high = total // cells * counted - before, -(-total // cells) * counted - before
    return replace(tally, step=copies * tally.step, low=low, high=high)


def _groups(products: int, assessors: int) -> Iterator[Order]:
    """Groups that move all products, or all but one, and whose order divides the panel. Largest first."""
    for order in range(products, 2, -1):
        if assessors % order == 0 and products % order <= 1:
            yield _abelian_group([order], products)
            primes = _prime_factors(order)
            if len(set(primes)) < len(primes):
                yield _abelian_group(primes, products)


def _abelian_group(cycles: list[int], products: int) -> Order:
    """One row a relabelling: the product of these cycles acts on each run of that many products."""
    digits = np.indices(cycles).reshape(len(cycles), -1)
    table = np.ravel_multi_index(tuple(digits[:, :, None] + digits[:, None, :]), cycles, mode="wrap")
    order = len(table)
    moved = np.arange(products - products % order)
    group = np.tile(np.arange(products, dtype=np.int32), (order, 1))
    group[:, moved] = moved - moved % order + table[:, moved % order]
    return group


def _prime_factors(number: int) -> list[int]:
    factor = next((factor for factor in range(2, number + 1) if number % factor == 0), None)
    return [] if factor is None else [factor, *_prime_factors(number // factor)]
