"""The order inside blocks: every product equally often in every position, and after every other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from panelsim.designs.counting import Counts, Order, carry_counts, serving_counts
from panelsim.designs.search.effort import MOST_SEARCHED, Effort, Stream
from panelsim.designs.search.order_search import (
    COUNT,
    HIGH,
    LOW,
    UNIT,
    USUAL_WEIGHT,
    WEIGHT,
    mend_order,
    order_in_turn,
)
from panelsim.designs.sittings import Sittings
from panelsim.runtime.progress import progress

SERVINGS_AT_ONCE = 20_000
ANY = 10**9


class Aim(NamedTuple):
    carry_spread: int
    slack: float  # how far a position count in a first part of the list may stray from its mean
    position_weight: int
    carry_weight: int
    effort: Effort


# Each list is tried in turn until one aim is met.
TO_KEEP_PROMISE = (
    Aim(2, 2, 16, 32, Effort(1_000_000, 10_000_000)),
    Aim(2, 2.5, 16, 32, Effort(2_000_000, 20_000_000)),
    Aim(2, 3, 12, 32, Effort(3_000_000, 30_000_000)),
    Aim(2, 4, 16, 32, Effort(6_000_000, 60_000_000)),
    Aim(2, ANY, 16, 32, Effort(8_000_000, 100_000_000)),
    Aim(2, ANY, 64, 128, Effort(25_000_000, 600_000_000)),
)
TO_DO_BETTER = (
    Aim(1, 2, 12, 32, Effort(1_000_000, 3_000_000)),
    Aim(1, 2.5, 8, 32, Effort(3_000_000, 12_000_000)),
    Aim(1, 3, 8, 32, Effort(12_000_000, 50_000_000)),
)
IN_A_HURRY = (
    Aim(1, ANY, 16, 32, Effort(50_000, 100_000)),
    Aim(2, ANY, 16, 32, Effort(2_000_000, 10_000_000)),
)
FAILING_THAT = (
    Aim(3, ANY, 16, 32, Effort(10_000_000, 100_000_000)),
    Aim(ANY, ANY, 32, 32, Effort(300_000_000, ANY * ANY)),  # level positions alone
)


@dataclass(frozen=True)
class Ordering:
    together: NDArray[np.float64]  # the share of assessors who get both products; on the diagonal, each
    sittings: Sittings
    stream: Stream

    @property
    def products(self) -> int:
        return len(self.together)

    def arrange(self, order: Order, first: int) -> None:
        """Order the rows from `first` on, one after another."""
        cells = self._cells(order[:first], position_weight=3, carry_weight=1)
        # Nobody gets a product twice running, where one replicate ends and the next begins.
        cells[range(self.products), range(self.products), COUNT] = 1 << 20
        layout, rate, price = self._layout(), self._rates(), np.zeros_like(cells[:, :, :2])
        step = SERVINGS_AT_ONCE // self.sittings.servings + 1
        with progress("Ordering the servings", len(order) - first) as advance:
            for start in range(first, len(order), step):
                rows = order[start : start + step]
                order_in_turn(rows, start, self.sittings.size, layout, cells, rate, price)
                advance(len(rows))

    def mend(self, order: Order, first: int) -> bool:
        """Change rows from `first` on, and say if positions are now within 1 and carry-over within 2."""
        last = order[max(first, len(order) - MOST_SEARCHED) :]
        fixed = self._counts(order[: len(order) - len(last)])

        def meets(rows: Order, aims: tuple[Aim, ...]) -> bool:
            return any(self._fit(rows, fixed, len(order), aim) for aim in aims)

        if not meets(last, TO_KEEP_PROMISE):
            meets(last, FAILING_THAT)
            return False
        if meets(trial := last.copy(), TO_DO_BETTER):
            last[:] = trial
        return True

    def mend_quickly(self, order: Order) -> None:
        """For designs that are made afresh in every simulated study."""
        last = order[-MOST_SEARCHED:]
        fixed = self._counts(order[: len(order) - len(last)])
        any(self._fit(last, fixed, len(order), aim) for aim in (*IN_A_HURRY, *FAILING_THAT))

    def _fit(self, rows: Order, fixed: Counts, total: int, aim: Aim) -> bool:
        cells = self._cells(rows, position_weight=aim.position_weight, carry_weight=aim.carry_weight)
        counts = cells[:, :, COUNT]
        counts += fixed
        cells[:, :, LOW], cells[:, :, HIGH] = windows = self._windows(total, aim.carry_spread)
        faults = int(np.abs(counts - counts.clip(*windows)).sum())
        if not faults:
            return True
        blocks = rows.reshape(-1, self.sittings.size)
        serving = np.arange(rows.size).reshape(blocks.shape) % rows.shape[1]
        place = np.full((self.products, len(blocks)), -1)
        place[blocks, np.arange(len(blocks))[:, None]] = serving
        rate, room = self._rates()[self.products], int(aim.slack * UNIT)
        limits = np.column_stack([rate, total * rate - room, total * rate + room])
        price = np.zeros_like(cells[:, :, :2])
        return mend_order(rows, place, self._layout(), cells, price, limits, faults, *aim.effort, self.stream)

    def _layout(self) -> Counts:
        """With one sitting, a position is a serving and needs no count of its own."""
        layout = np.zeros((self.sittings.servings + 1, 2), np.int64)
        own_rows = self.products + self.sittings.servings + self.sittings.position - 1
        layout[:-1] = np.column_stack(
            [np.where(self.sittings.sessions > 1, own_rows, -1), self.sittings.follows]
        )
        return layout

    def _table(self, carry: np.ndarray, serving: np.ndarray) -> np.ndarray:
        position = self.sittings.position
        pooled = range(1, position.max() + 1) if self.sittings.sessions > 1 else []
        return np.vstack([carry, serving, *(serving[position == p].sum(axis=0) for p in pooled)])

    def _counts(self, order: Order) -> Counts:
        carry = carry_counts(order, self.sittings.follows, self.products)
        return self._table(carry, serving_counts(order, self.products))

    def _cells(self, order: Order, *, position_weight: int, carry_weight: int) -> Counts:
        counts = self._counts(order)
        cells = np.zeros((*counts.shape, 5), np.int64)
        cells[:, :, COUNT] = counts
        cells[: self.products, :, [WEIGHT, USUAL_WEIGHT]] = carry_weight
        cells[self.products :, :, [WEIGHT, USUAL_WEIGHT]] = position_weight
        return cells

    def _means(self) -> np.ndarray:
        """What one assessor adds to each count on average."""
        size, served, together = self.sittings.size, self.together.diagonal(), self.together.copy()
        np.fill_diagonal(together, 0)
        carry = together * self.sittings.follows.sum() / (size * (size - 1))
        return self._table(carry, np.tile(served / size, (self.sittings.servings, 1)))

    def _rates(self) -> Counts:
        return np.rint(self._means() * UNIT).astype(np.int64)

    def _windows(self, assessors: int, carry_spread: int) -> tuple[Counts, Counts]:
        means = (assessors * self._means()).round(8)
        low, high = np.floor(means), np.ceil(means)
        if carry_spread > 1:
            carry = means[: self.products]
            low[: self.products] = np.maximum(np.rint(carry - carry_spread / 2), 0)
            high[: self.products] = (low[: self.products] + carry_spread) * (carry > 0)
        return low.astype(np.int64), high.astype(np.int64)
