"""The balance of any design. Warm-up samples are left out of every count."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.designs.counting import (
    NOTHING,
    Counts,
    Order,
    carry_counts,
    is_connected,
    linked_sets,
    off_diagonal,
    pair_counts,
    serving_counts,
)
from panelsim.designs.profile import nested_sizes
from panelsim.runtime.frozen import freeze


@dataclass(frozen=True, eq=False)
class Balance:
    products: tuple[str, ...]
    n_assessors: int
    block_sizes: tuple[int, int]  # the fewest and the most distinct products that one assessor gets
    met: Counts  # assessors who get both of two products; on the diagonal, who get each one
    positions: Counts  # positions in a sitting × products
    carry: Counts  # how often the column's product comes straight after the row's
    a_efficiency: float
    reference: str | None

    def __post_init__(self) -> None:
        freeze(self.met, self.positions, self.carry)

    @property
    def ranges(self) -> dict[str, tuple[int, int]]:
        """The least and the greatest count of each kind. A reference is meant to differ, and is left out."""
        kept = np.array([name != self.reference for name in self.products])
        met, carry, positions = self.met[kept][:, kept], self.carry[kept][:, kept], self.positions[:, kept]
        # Positions that only the longer sittings have cannot be compared with the rest: take the worst one.
        if np.ptp(self.positions.sum(axis=1)):
            positions = positions[np.ptp(positions, axis=1).argmax()]
        counts = {
            "replication": met.diagonal(),
            "pairs": off_diagonal(met),
            "positions": positions,
            "carry_over": off_diagonal(carry),
        }
        return {name: (int(each.min()), int(each.max())) for name, each in counts.items()}

    @property
    def order_spreads(self) -> tuple[int, int]:
        """For products served unequally: the widest range of one product's counts over the positions, and
        the largest gap between two products' counts of coming after each other."""
        whole = self.positions[self.positions.sum(axis=1) == self.positions[0].sum()]
        return int(np.ptp(whole, axis=0).max()), int(np.abs(self.carry - self.carry.T).max())

    def is_level(self, *measures: str) -> bool:
        return all(self.ranges[name][0] == self.ranges[name][1] for name in measures)

    @property
    def sets(self) -> list[list[str]]:
        """The products, split into the sets that shared assessors link."""
        label = linked_sets(self.met)
        return [[self.products[i] for i in np.flatnonzero(label == each)] for each in np.unique(label)]

    @property
    def is_connected(self) -> bool:
        return self.a_efficiency > 0

    @property
    def is_balanced_apart_from_reference(self) -> bool:
        same_size = self.block_sizes[0] == self.block_sizes[1]
        return self.is_connected and same_size and self.is_level("replication", "pairs")

    @property
    def is_balanced(self) -> bool:
        """Equal blocks, in which all products and all pairs occur equally often."""
        return self.is_balanced_apart_from_reference and self.reference is None

    @property
    def could_be_closer(self) -> bool:
        """Whether blocks are of one size and yet uneven, so that another panel size might balance."""
        return not self.is_balanced_apart_from_reference and self.block_sizes[0] == self.block_sizes[1] > 1

    @property
    def free_sizes(self) -> tuple[int, int]:
        """The products, and the places in a block, apart from the reference."""
        has_reference = self.reference is not None
        return len(self.products) - has_reference, self.block_sizes[1] - has_reference

    def sensory_spreads(self, scored: Order, distance: NDArray[np.float64]) -> dict[int, float]:
        """The mean distance inside the first 3, the first 4 and all servings, over that of all pairs."""
        size, count = self.block_sizes[1], len(distance)
        apart = ~np.eye(count, dtype=bool)
        counts = {first: pair_counts(scored[:, :first], count) for first in nested_sizes(size)[:-1]}
        return {
            first: float(np.average(distance[apart], weights=met[apart]) / distance[apart].mean())
            for first, met in (counts | {size: self.met}).items()
            if met[apart].any()
        }

    def summary(self) -> dict[str, Any]:
        return {
            "n_products": len(self.products),
            "per_assessor": self.block_sizes[1],
            "reference": self.reference,
            "balanced": self.is_balanced,
            "order_balanced": self.is_level("positions", "carry_over"),
            "connected": self.is_connected,
            "a_efficiency": self.a_efficiency,
        } | {name: {"min": low, "max": high} for name, (low, high) in self.ranges.items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        spans = [(name, low, high, high - low) for name, (low, high) in self.ranges.items()]
        first, second = np.nonzero(~np.eye(len(self.products), dtype=bool))
        product, position = np.indices(self.positions.T.shape).reshape(2, -1)
        names = pd.Categorical.from_codes(np.arange(len(self.products)), self.products)
        pairs = {"together": self.met[first, second], "other_next": self.carry[first, second]}
        return {
            "balance": pd.DataFrame(spans, columns=["measure", "min", "max", "range"]),
            "pair_counts": pd.DataFrame({"product": names[first], "other": names[second], **pairs}),
            "position_counts": pd.DataFrame(
                {"product": names[product], "position": position + 1, "servings": self.positions.T.ravel()}
            ),
        }


def a_efficiency(shares: NDArray[np.floating] | NDArray[np.integer]) -> float:
    """The mean variance of a difference if blocks of these sizes were balanced, over the actual one.

    `shares` holds pair counts, with each meeting divided by its block's size if sizes differ.
    The ratio is that of the harmonic to the plain mean of the information matrix's eigenvalues.
    """
    if not is_connected(shares > 0):
        return 0.0
    eigenvalues = np.linalg.eigvalsh(np.diag(shares.sum(axis=0)) - shares)[1:]
    return min(1.0, float(1 / (eigenvalues.mean() * np.mean(1 / eigenvalues))))


def measure_balance(
    products: tuple[str, ...], order: Order, position: Counts, reference: str | None, all_are_due: bool
) -> Balance:
    scored, count = order[:, position > 0], len(products)
    at = position[position > 0]
    follows = np.append(False, np.diff(at) == 1) & (np.diff(position, prepend=0)[position > 0] == 1)
    servings = serving_counts(scored, count)
    positions = np.array([servings[at == each].sum(axis=0) for each in range(1, at.max() + 1)])
    ranked = np.sort(scored, axis=1)
    sizes = (np.diff(ranked, axis=1, prepend=np.int32(NOTHING)) > 0).sum(axis=1)
    met, shares = np.zeros((count, count), np.int64), np.zeros((count, count))
    for size in np.unique(sizes).tolist():
        part = pair_counts(scored[sizes == size], count)
        met, shares = met + part, shares + part / max(size, 1)
    # A sample that is only ever a warm-up is not under test, nor is one that a later wave leaves out.
    tested = (met.diagonal() > 0) | (serving_counts(order, count).sum(axis=0) == 0) & all_are_due
    among = np.ix_(tested, tested)
    return Balance(
        products=tuple(name for name, kept in zip(products, tested, strict=True) if kept),
        n_assessors=len(order),
        block_sizes=(int(sizes.min()), int(sizes.max())),
        met=met[among],
        positions=positions[:, tested],
        carry=carry_counts(scored, follows, count)[among],
        a_efficiency=a_efficiency(shares[among]),
        reference=reference if sizes.min() < tested.sum() else None,
    )
