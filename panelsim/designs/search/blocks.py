"""Which products each assessor gets in a balanced design."""

import numpy as np
from numpy.typing import NDArray

from panelsim.designs.bounds import balancing_step, least_pair_spread, pair_floors
from panelsim.designs.counting import Counts, Order, linked_sets, members, off_diagonal, pair_counts
from panelsim.designs.search.annealing import TRADE, all_pairs, anneal, pair_tally
from panelsim.designs.search.developed import exact_blocks
from panelsim.designs.search.effort import MOST_SEARCHED, Effort, Stream
from panelsim.designs.search.pair_search import WORD, Members, deal, fit_pairs
from panelsim.designs.search.sequence import in_even_sequence

PROMISED_SPREAD = 2
ANNEALING_WORK = 30_000_000
TO_KEEP_PROMISE = Effort(work=40_000_000, patience=100_000_000)
TO_DO_BETTER = Effort(work=25_000_000, patience=60_000_000)


def balanced_blocks(products: int, size: int, assessors: int, earlier: Order, stream: Stream) -> Order:
    """The blocks that bring `earlier`, in which replication is even, up to `assessors` in all."""
    blocks = np.empty((assessors - len(earlier), size), np.int32)
    if size == products:
        blocks[:] = np.arange(products)
        return blocks
    met = pair_counts(earlier, products)
    deal(blocks, met, np.empty(products, np.int64), stream)
    last = blocks[-MOST_SEARCHED:]
    member = _nearly_exact(products, size, assessors, stream) if len(last) == assessors else None
    if member is None:
        if products <= WORD:
            member = _traded(members(last, products), met, size, assessors, stream)
        else:
            member = _annealed(last, met, stream)
        if len(last) == assessors and assessors * (size - 1) >= products - 1:
            connect(member)
    last[:] = in_even_sequence(np.nonzero(member)[1].astype(np.int32).reshape(1, -1, size), products)[0]
    return blocks


def _nearly_exact(products: int, size: int, assessors: int, stream: Stream) -> Members | None:
    """An exactly balanced design, perhaps less or plus one block. Trading seldom finds these."""
    if min(size, products - size) <= 3:  # blocks this small are easy to trade into place
        return None
    for exact in (assessors, assessors + 1, assessors - 1):
        if exact >= products and exact % balancing_step(products, size) == 0:
            blocks = exact_blocks(products, size, exact, stream)
            return None if blocks is None else members(np.resize(blocks, (assessors, size)), products)
    return None


def _traded(member: Members, met: Counts, size: int, assessors: int, stream: Stream) -> Members:
    """Reach the promised spread of pair counts, or failing that a wider one. Then try for less."""
    least = least_pair_spread(len(met), size, assessors)
    promised = max(least, PROMISED_SPREAD)
    for spread in (promised, promised + 1, promised + 3, promised + 9):
        for low in pair_floors(len(met), size, assessors, spread)[:2]:
            if _spread(met) > spread:
                member, met = fit_pairs(member, met, low, low + spread, TO_KEEP_PROMISE, stream)
    if least < _spread(met) == PROMISED_SPREAD:
        for low in pair_floors(len(met), size, assessors, least):
            closer, closer_met = fit_pairs(member, met, low, low + least, TO_DO_BETTER, stream)
            if _spread(closer_met) == least:
                return closer
    return member


def _annealed(blocks: Order, met: Counts, stream: Stream) -> Members:
    """The slower search, for more products than a word can hold."""
    products, mean = len(met), off_diagonal(met).mean()
    fixed = met - pair_counts(blocks, products)
    tally = pair_tally(all_pairs(blocks.shape[1]), int(mean) - fixed, int(mean) + 1 - fixed, products)
    anneal(blocks, [tally], TRADE, ANNEALING_WORK, stream, uphill=0)
    return members(blocks, products)


def _spread(met: Counts) -> int:
    return int(np.ptp(off_diagonal(met)))


def connect(member: Members) -> None:
    """Join sets of products that no assessor links, by trades between them. New pairs meet once."""
    rng = np.random.default_rng(0)
    label = _sets(member)
    while label.any():
        trial = member.copy()
        rows = rng.integers(len(member), size=2)
        traded = np.array([rng.choice(np.flatnonzero(member[row])) for row in rows])
        if label[traded[0]] != label[traded[1]]:
            trial[rows, traded], trial[rows, traded[::-1]] = False, True
            joined = _sets(trial)
            if len(np.unique(joined)) < len(np.unique(label)):
                member[:], label = trial, joined


def _sets(member: Members) -> NDArray[np.intp]:
    return linked_sets(member.T.astype(np.float32) @ member)
