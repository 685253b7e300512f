"""Blocks that serve some products more than others, with positions and carry-over still level."""

import numpy as np

from panelsim.designs.counting import Counts, Order, members, pair_counts
from panelsim.designs.search.annealing import TRADE, all_pairs, anneal, pair_tally
from panelsim.designs.search.blocks import connect
from panelsim.designs.search.effort import new_stream
from panelsim.designs.search.ordering import Ordering
from panelsim.designs.sittings import Sittings
from panelsim.ratings.terms import Array

WORK_A_SERVING, MOST_WORK = 150, 3_000_000


def servings_due(claim: Array, size: int, assessors: int, reference: int | None) -> Counts:
    """Shares in proportion to `claim`, except that nobody gets a product twice."""
    full = np.arange(len(claim)) == reference
    linkable = assessors * (size - 1) + 1
    claim = claim * (np.argsort(np.argsort(-(claim + full * claim.max()), kind="stable")) < linkable)
    while full.sum() < size:
        share = claim * ~full
        share *= (size - full.sum()) / share.sum()
        if share.max() <= 1:
            due = assessors * (share + full)
            counts = due.astype(np.int64)
            counts[np.argsort(counts - due, kind="stable")[: assessors * size - counts.sum()]] += 1
            return counts
        full[share.argmax()] = True
    return assessors * full.astype(np.int64)


def uneven_order(counts: Counts, sittings: Sittings, assessors: int, rng: np.random.Generator) -> Order:
    """Each product goes to its count of assessors, and the products that are served are connected."""
    served = rng.permutation(np.flatnonzero(counts)).astype(np.int32)
    counts, size, stream = counts[served], sittings.size, new_stream()
    # Filled a column at a time, no row can hold a product twice.
    dealt = np.repeat(np.arange(len(served), dtype=np.int32), counts).reshape(size, assessors).T
    blocks = np.ascontiguousarray(rng.permuted(rng.permutation(dealt), axis=1))
    low = _pair_goals(counts, assessors).astype(np.int64)
    work = min(WORK_A_SERVING * blocks.size, MOST_WORK)
    anneal(blocks, [pair_tally(all_pairs(size), low, low + 1, len(served))], TRADE, work, stream)
    connect(member := members(blocks, len(served)))
    blocks = rng.permuted(np.nonzero(member)[1].astype(np.int32).reshape(-1, size), axis=1)

    order = np.tile(blocks, sittings.replicates)
    ordering = Ordering(pair_counts(blocks, len(served)) / assessors, sittings, stream)
    ordering.arrange(order, 0)
    ordering.mend_quickly(order)
    return served[order]


def _pair_goals(counts: Counts, assessors: int) -> Array:
    """Hájek's approximation to how often two products meet when blocks are as mixed as they can be."""
    share = counts / assessors
    doubt = share * (1 - share)
    return assessors * (np.outer(share, share) - np.outer(doubt, doubt) / (doubt.sum() or 1))
