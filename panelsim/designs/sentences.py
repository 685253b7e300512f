"""A design's balance in words, with the nearest panel sizes that would balance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from panelsim.designs.balance import Balance
from panelsim.designs.bounds import balancing_step
from panelsim.designs.waves.outlook import Outlook
from panelsim.files.words import listed


@dataclass(frozen=True)
class Verdict:
    balance: Balance
    aims_at_balance: bool
    spreads: dict[int, float]
    nearest: list[int]  # panel sizes that would balance
    outlook: Outlook | None
    n_products: int  # served or not

    def sentences(self) -> list[str]:
        if self.outlook is not None:
            return [_standing(self.outlook), *self._wave(self.outlook)]
        if not self.balance.is_connected:
            return [self._sizes(), self._disconnected()]
        said = [self._sizes(), self._counts(), self._order(), self._spread(), self._advice()]
        return [sentence for sentence in said if sentence]

    def summary(self) -> dict[str, Any]:
        spread = {"sensory_spread": dict(self.spreads)} if self.spreads else {}
        return (
            {"nearest_balanced_sizes": list(self.nearest)}
            | spread
            | (self.outlook.summary() if self.outlook else {})
        )

    def _sizes(self) -> str:
        balance = self.balance
        each = _span(balance.block_sizes)
        products = len(balance.products) if self.outlook is None else self.n_products
        share = "all" if balance.block_sizes[0] == products else f"{each} of"
        reference = f", always including the reference {balance.reference}" if balance.reference else ""
        people = (
            "1 assessor gets" if balance.n_assessors == 1 else f"{balance.n_assessors:,} assessors each get"
        )
        return f"{people} {share} {products:,} products{reference}."

    def _wave(self, outlook: Outlook) -> list[str]:
        balance = self.balance
        if balance.block_sizes[0] == self.n_products:
            return [
                self._sizes(),
                "So this wave can favour none of them. Serve fewer each to gain from waves.",
            ]
        served = dict(zip(balance.products, balance.met.diagonal().tolist(), strict=True))
        claim = dict(zip(outlook.products, outlook.claim, strict=True))
        most = sorted(served.keys() - {balance.reference}, key=lambda name: (-claim[name], name))[:3]
        favoured = ", ".join(f"{name} to {served[name]:,}{' assessors' * (name == most[0])}" for name in most)
        resting = [name for name in outlook.products if name not in served]
        positions, carry = balance.order_spreads
        return [
            self._sizes(),
            f"Those with the best chance are served most: {favoured}."
            + (f" This wave leaves out {listed(resting)}." if resting else ""),
            f"Each product takes every serving position equally often, to within {positions}. Any two "
            f"products follow each other equally often, to within {carry}.",
        ]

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
            return "An exactly balanced design exists for this many assessors."
        if self.nearest:
            sizes = " or ".join(f"{size:,}" for size in self.nearest)
            return f"With {sizes} assessors, a design can be exactly balanced."
        if not (self.aims_at_balance and self.balance.could_be_closer):
            return ""
        step = balancing_step(*self.balance.free_sizes)
        return f"Exact balance needs a multiple of {step:,} assessors; none was found near this size."


def _standing(outlook: Outlook) -> str:
    choice, is_line = " with ".join(outlook.choice), len(outlook.choice) > 1
    chance = min(max(outlook.chance_right, 0.01), 0.99)
    standing = (
        f"After {outlook.n_assessors:,} assessors, {choice} leads, and its chance of being truly the best "
        f"{'line' if is_line else 'product'} is about {chance:.0%}."
    )
    loss = f"Stopping now would lose {outlook.expected_loss:.2f} points of liking on average"
    if outlook.is_sure:
        return f"{standing} More people would be unlikely to change the decision, so you could stop here."
    if outlook.is_settled:
        return f"{standing} {loss}, so you could stop here: any rival is as good as makes no difference."
    return f"{standing} {loss}, and more people could still change the decision."


def sittings(lengths: list[int], warm_up: str | None, is_product: bool) -> list[str]:
    """How one assessor's scored servings are split."""
    said = []
    if len(lengths) > 1:
        each = (
            f"{lengths[0]} each"
            if len(set(lengths)) == 1
            else ", ".join(map(str, lengths[:-1])) + f" and {lengths[-1]}"
        )
        said.append(
            f"An assessor's {sum(lengths):,} servings are split over {len(lengths)} sittings of {each}."
        )
    if warm_up is not None:
        note = "" if is_product else ", which is not one of the products under test"
        said.append(f"Each sitting opens with an unscored warm-up, {warm_up}{note}.")
    return said


def _span(counts: tuple[int, int]) -> str:
    low, high = counts
    if low == high:
        return f"{low:,}"
    return f"{low:,} {'or' if high == low + 1 else 'to'} {high:,}"


def _times(counts: tuple[int, int]) -> str:
    return "once" if counts == (1, 1) else f"{_span(counts)} times"
