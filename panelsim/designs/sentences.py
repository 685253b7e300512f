"""A design's balance in words, with the nearest panel sizes that would balance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from panelsim.designs.balance import Balance
from panelsim.designs.bounds import balancing_step
from panelsim.designs.counting import off_diagonal, pair_counts
from panelsim.designs.sittings import Sittings

MOST_PRODUCTS_TRIED = 64
MOST_SERVINGS_TRIED = 20_000_000
SIZES_TRIED_ABOVE = 2


@dataclass(frozen=True)
class Verdict:
    balance: Balance
    kind: str
    spreads: dict[int, float]

    def sentences(self) -> list[str]:
        if not self.balance.is_connected:
            return [self._sizes(), self._disconnected()]
        said = [self._sizes(), self._counts(), self._order(), self._spread(), self._advice()]
        return [sentence for sentence in said if sentence]

    def summary(self) -> dict[str, Any]:
        figures = {"nearest_balanced_sizes": self._nearest}
        return figures | ({"sensory_spread": self.spreads} if self.spreads else {})

    def _sizes(self) -> str:
        balance = self.balance
        each = _span(balance.block_sizes)
        share = "all" if balance.block_sizes[0] == len(balance.products) else f"{each} of"
        reference = f", always including the reference {balance.reference}" if balance.reference else ""
        people = (
            "1 assessor gets" if balance.n_assessors == 1 else f"{balance.n_assessors:,} assessors each get"
        )
        return f"{people} {share} {len(balance.products):,} products{reference}."

    def _disconnected(self) -> str:
        sets = self.balance.sets
        smallest = min(sets, key=len)
        names = ", ".join(smallest[:6]) + (", ..." if len(smallest) > 6 else "")
        return (
            f"Do not use this design: it is not connected. Its products fall into {len(sets)} sets that no "
            f"assessor links, so ({names}) cannot be compared with the rest. Use a balanced design instead."
        )

    def _counts(self) -> str:
        balance = self.balance
        opening = "The design is" if balance.reference is None else "Apart from the reference, the design is"
        verdict = "balanced" if balance.is_balanced_apart_from_reference else "not exactly balanced"
        # Rounded down, so that only a balanced design shows 1.000.
        efficiency = np.floor(balance.a_efficiency * 1000 + 1e-9) / 1000
        return (
            f"{opening} {verdict}: each product goes to {_span(balance.ranges['replication'])} of them and "
            f"each pair to {_span(balance.ranges['pairs'])}. Its A-efficiency is {efficiency:.3f}, where 1 "
            "is perfect."
        )

    def _order(self) -> str:
        ranges = self.balance.ranges
        return (
            f"A product is served in a given position {_times(ranges['positions'])}, and straight after a "
            f"given product {_times(ranges['carry_over'])}."
        )

    def _spread(self) -> str:
        if not self.spreads or self.balance.block_sizes[0] == len(self.balance.products):
            return ""
        gain = self.spreads[max(self.spreads)] - 1
        words = f"{abs(gain):.1%} {'further apart' if gain > 0 else 'closer together'} in their profiles than"
        if abs(gain) < 0.0005:
            words = "as far apart as"
        return f"An assessor's products are {words} in a balanced design."

    def _advice(self) -> str:
        if not self._wants_other_size:
            return ""
        if self._nearest == [self.balance.n_assessors]:
            return "A design of kind balanced would be exactly balanced with this many assessors."
        if self._nearest:
            sizes = " or ".join(f"{size:,}" for size in self._nearest)
            return f"A design of kind balanced would be exactly balanced with {sizes} assessors."
        step = balancing_step(*self._free_sizes)
        return f"Exact balance needs a multiple of {step:,} assessors; none was found near this size."

    @property
    def _wants_other_size(self) -> bool:
        fewest, most = self.balance.block_sizes
        uneven = not self.balance.is_balanced_apart_from_reference
        return uneven and fewest == most > 1 and self.kind != "sensory-informed"

    @property
    def _free_sizes(self) -> tuple[int, int]:
        has_reference = self.balance.reference is not None
        return len(self.balance.products) - has_reference, self.balance.block_sizes[1] - has_reference

    @cached_property
    def _nearest(self) -> list[int]:
        """Counting allows sizes at which no design exists, so each is named only once it has been built."""
        if not self._wants_other_size:
            return []
        assessors, step = self.balance.n_assessors, balancing_step(*self._free_sizes)
        if assessors % step == 0 and self._balances(assessors):
            return [assessors]
        below = (assessors - 1) // step * step
        first = max(below + step * (1 + (assessors % step == 0)), -(-self._free_sizes[0] // step) * step)
        above = next(filter(self._balances, range(first, first + SIZES_TRIED_ABOVE * step, step)), None)
        return [below] * self._balances(below) + ([above] if above else [])

    def _balances(self, assessors: int) -> bool:
        from panelsim.designs.balanced import balanced_order

        products, size = len(self.balance.products), self.balance.block_sizes[1]
        free = self._free_sizes[0]
        # By Fisher's inequality a balanced design has at least as many blocks as products.
        if assessors < free or products > MOST_PRODUCTS_TRIED or assessors * size > MOST_SERVINGS_TRIED:
            return False
        order = balanced_order(products, Sittings(size), assessors, free < products)
        return not np.ptp(off_diagonal(pair_counts(order, products)[:free, :free]))


def _span(counts: tuple[int, int]) -> str:
    low, high = counts
    if low == high:
        return f"{low:,}"
    return f"{low:,} {'or' if high == low + 1 else 'to'} {high:,}"


def _times(counts: tuple[int, int]) -> str:
    return "once" if counts == (1, 1) else f"{_span(counts)} times"
