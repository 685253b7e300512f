"""A design's balance in words, with the nearest panel sizes that would balance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from panelsim.designs.balance import Balance
from panelsim.designs.bounds import balancing_step
from panelsim.files.words import listed


@dataclass(frozen=True)
class Verdict:
    balance: Balance
    aims_at_balance: bool
    spreads: dict[int, float]
    nearest: list[int]  # panel sizes that would balance

    def sentences(self) -> list[str]:
        if not self.balance.is_connected:
            return [self._sizes(), self._disconnected()]
        said = [self._sizes(), self._counts(), self._order(), self._spread(), self._advice()]
        return [sentence for sentence in said if sentence]

    def summary(self) -> dict[str, Any]:
        spread = {"sensory_spread": dict(self.spreads)} if self.spreads else {}
        return {"nearest_balanced_sizes": list(self.nearest)} | spread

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
        return (
            f"Do not use this design: it is not connected. Its products fall into {len(sets)} sets that no "
            f"assessor links, so ({listed(smallest)}) cannot be compared with the rest. "
            "Use a balanced design instead."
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
        if self.nearest == [self.balance.n_assessors]:
            return "A design of kind balanced would be exactly balanced with this many assessors."
        if self.nearest:
            sizes = " or ".join(f"{size:,}" for size in self.nearest)
            return f"A design of kind balanced would be exactly balanced with {sizes} assessors."
        if not (self.aims_at_balance and self.balance.could_be_closer):
            return ""
        step = balancing_step(*self.balance.free_sizes)
        return f"Exact balance needs a multiple of {step:,} assessors; none was found near this size."


def _span(counts: tuple[int, int]) -> str:
    low, high = counts
    if low == high:
        return f"{low:,}"
    return f"{low:,} {'or' if high == low + 1 else 'to'} {high:,}"


def _times(counts: tuple[int, int]) -> str:
    return "once" if counts == (1, 1) else f"{_span(counts)} times"
