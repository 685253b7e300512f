"""Sensory-informed designs: products that differ most are served together most often.

A block's spread is the mean distance between its products, so a design's spread depends only on its
pair counts. These are tilted towards distant pairs as far as a set loss of efficiency allows, for the
whole block and for its first 3 and first 4 servings.
"""

import numpy as np
from numpy.typing import NDArray

from panelsim.designs.balance import a_efficiency
from panelsim.designs.counting import Order, is_connected, pair_counts
from panelsim.designs.kinds.balanced import balanced_order
from panelsim.designs.profile import nested_sizes
from panelsim.designs.search.annealing import TRADE, Tally, all_pairs, anneal, pair_tally
from panelsim.designs.search.effort import new_stream
from panelsim.designs.search.sequence import level_rounds
from panelsim.designs.sittings import Sittings

Floats = NDArray[np.float64]

LEAST_EFFICIENCY, AIMED_EFFICIENCY = 0.99, 0.9915
MOST_SEARCHED = 2_400
MOST_ATTEMPTS = 5
WORK_A_SERVING, MOST_WORK = 600, 3_000_000
# What one meeting adds to a count. Goals are whole numbers, so this is also how finely they are set.
PAIR_STEP, CARRY_STEP = 16, 8
ROUNDING_VARIANCE = 0.2


def sensory_order(distance: Floats, sittings: Sittings, assessors: int, has_reference: bool) -> Order:
    """The last product is the reference, if there is one."""
    products, once = len(distance), Sittings(sittings.size)
    # Repeating a part keeps replication and positions even when it is whole rounds of both kinds.
    round_ = products if not has_reference else (products - 1) * sittings.size
    part = round_ * max(1, MOST_SEARCHED // 2 // round_)
    copies = max(0, assessors // part - 1) if assessors > MOST_SEARCHED else 0
    order = _informed(distance, once, assessors - copies * part, has_reference)
    if copies:
        order = np.vstack([np.tile(_informed(distance, once, part, has_reference), (copies, 1)), order])
    return np.hstack(
        [np.roll(order, turn * _turn(sittings.size), axis=1) for turn in range(sittings.replicates)]
    )


def _turn(size: int) -> int:
    """Replicates start one serving later, unless that would serve a product twice running."""
    return -1 if size > 2 else 0


def _informed(distance: Floats, sittings: Sittings, assessors: int, has_reference: bool) -> Order:
    products, sizes = len(distance), nested_sizes(sittings.size)
    if has_reference:
        order = balanced_order(products, sittings, assessors, True).copy()
    else:
        order = _latin_start(products, sittings.size, assessors)
    free = products - has_reference
    direction = _direction(distance[:free, :free])
    # A tilt whose square is t, as a share of the mean count, costs t / products of the efficiency.
    means = np.array(
        [
            pair_counts(order[:, :size], products)[:free, :free][np.triu_indices(free, 1)].mean()
            for size in sizes
        ]
    )
    noise = ROUNDING_VARIANCE / np.maximum(means, 0.1) ** 2
    squared_tilts = np.maximum((1 - AIMED_EFFICIENCY) * free - noise, noise / 16)
    # A large block cannot avoid every close pair, so it falls short of its goal and must aim further.
    squared_tilts *= np.array([max(1, min(size, free - size) / 3) for size in sizes]) ** 2
    stream, work = new_stream(), min(MOST_WORK, WORK_A_SERVING * order.size)
    for _ in range(MOST_ATTEMPTS):
        goals = [
            mean * (1 + np.sqrt(tilt) * direction) for mean, tilt in zip(means, squared_tilts, strict=True)
        ]
        tallies = _tallies(goals, sizes, products)
        for uphill in (0.01, 0.0):
            anneal(order, tallies, TRADE, work, stream, uphill=uphill)
        reached = np.array([_efficiency(order[:, :size], products, has_reference) for size in sizes])
        short = reached < LEAST_EFFICIENCY
        if not (short & (squared_tilts > noise / 16)).any():
            break
        lowered = squared_tilts * ((1 - AIMED_EFFICIENCY) / (1 - np.minimum(reached, LEAST_EFFICIENCY))) ** 3
        squared_tilts = np.where(short, np.maximum(lowered, noise / 16), squared_tilts)
        work = work * 2 // 3  # later attempts start close to their goal
    if not is_connected(pair_counts(order, products)):  # so few assessors leave no room for a tilt
        return balanced_order(products, sittings, assessors, has_reference)
    if not has_reference:
        level_rounds(order, products)
    return order


def _efficiency(order: Order, products: int, has_reference: bool) -> float:
    """With a reference, the loss is measured from a design that is otherwise balanced."""
    met = pair_counts(order, products)
    if not has_reference:
        return a_efficiency(met)
    even = met.astype(float)
    apart = ~np.eye(products - 1, dtype=bool)
    even[:-1, :-1][apart] = even[:-1, :-1][apart].mean()
    even[-1, :-1] = even[:-1, -1] = even[-1, :-1].mean()
    return a_efficiency(met) / (a_efficiency(even) or 1)


def _latin_start(products: int, size: int, assessors: int) -> Order:
    """Rows in which every position, and every first few positions together, serve all products evenly."""
    rounds, rest = divmod(assessors, products)
    rng, place = np.random.default_rng(0), np.arange(size)
    square = (np.arange(products)[:, None] + place) % products
    # In a part round each column takes the next products in turn, and slips by one when it comes full circle.
    part = (np.arange(rest)[:, None] + place * rest + place * np.gcd(rest, products) // products) % products
    return np.vstack([*(rng.permutation(products)[square] for _ in range(rounds)), part]).astype(np.int32)


def _direction(distance: Floats) -> Floats:
    """Distances less each product's own remoteness, which even replication cannot use. Mean square 1."""
    count = len(distance)
    if count <= 3:
        return np.zeros_like(distance)
    own = distance.sum(axis=0) / (count - 2)
    centred = distance - own - own[:, None] + own.sum() / (count - 1)
    np.fill_diagonal(centred, 0)
    spread = np.sqrt((centred**2).sum() / (count * (count - 1)))
    return centred / spread if spread > 1e-9 else np.zeros_like(distance)


def _tallies(goals: list[Floats], sizes: list[int], products: int) -> list[Tally]:
    """Pair counts at each nested size, and even carry-over as a lesser goal."""
    size = sizes[-1]
    carry = np.full(goals[-1].shape, round(goals[-1].mean() / size * CARRY_STEP))
    tallies = [
        pair_tally(np.eye(size, k=1, dtype=bool), carry, carry, products, step=CARRY_STEP, ordered=True)
    ]
    for goal, first in zip(goals, sizes, strict=True):
        aim = np.rint(goal * PAIR_STEP).astype(np.int64)
        tallies.append(
            pair_tally(all_pairs(size) & (np.arange(size) < first), aim, aim, products, step=PAIR_STEP)
        )
    return tallies
