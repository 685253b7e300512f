"""`launch`, and its result."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from panelsim.comparison.compare import Comparison, compare
from panelsim.files.words import listed, quoted
from panelsim.lines import sentences
from panelsim.lines.choosing import best_lines
from panelsim.lines.markets import REFITS, Array, Line, Markets
from panelsim.ratings.coded import require_connected
from panelsim.ratings.ordering import in_standard_order
from panelsim.ratings.sentences import cautions
from panelsim.ratings.taste.tastes import Tastes
from panelsim.report.result import Result, accounts_for_its_files
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.limits import MAX_RATINGS, check_limit
from panelsim.segmentation.population import Population
from panelsim.segmentation.threshold.method import ThresholdMethod

if TYPE_CHECKING:
    from matplotlib.figure import Figure

USUAL_SIZE, LARGEST_SIZE = 3, 20
FEWEST_ASSESSORS = 20
RIVALS = 8  # lines of each size that are weighed against each other
WORTHWHILE = 0.1 / 8  # of the scale's length: a tenth of a point on nine
LIKED = 0.75  # of the way up the scale: 7 on nine points, or 4 on five


@accounts_for_its_files
def launch(ratings: pd.DataFrame, *, size: int | None = None, keep: Any = (), seed: int = 0) -> Launch:
    """The best line of each size up to `size`, by default 3, and what it gains over the best single product.

    `keep` names products that are already on sale, which every line holds. Gains are then over the best
    of those.
    """
    return launch_from(compare(ratings), None, size, keep, check_count("seed", seed, 0))


def launch_from(
    comparison: Comparison,
    population: Population | None,
    size: int | None,
    keep: Any = (),
    seed: int = 0,
    refits: int = REFITS,
) -> Launch:
    """For a caller who has compared the products, and perhaps segmented the panel, already."""
    coded = comparison.ratings
    if coded.n_assessors < FEWEST_ASSESSORS:
        raise InputError(
            f"A line needs at least {FEWEST_ASSESSORS} assessors, and there are {coded.n_assessors}. "
            "Use panelsim compare for these ratings."
        )
    check_limit(coded.n_assessors * coded.n_products, MAX_RATINGS, "assessor and product pairs")
    require_connected(coded)
    names = _names(keep, coded.products)
    size = (
        min(max(USUAL_SIZE, len(names) + 1), coded.n_products) if size is None else check_count("size", size)
    )
    check_limit(size, LARGEST_SIZE, "products in a line")
    if not len(names) <= size <= coded.n_products:
        reason = (
            f"{len(names)} are to be kept" if size < len(names) else f"only {coded.n_products} were rated"
        )
        raise InputError(f"The size is {size} products, but {reason}. Choose another size.")
    population = population or ThresholdMethod(in_standard_order(coded).ratings, None, seed).population
    tastes, markets = population.tastes, Markets.given(population, comparison, refits)
    kept = tuple(tastes.ratings.products.get_indexer(names).tolist())
    return Launch(
        tastes, markets, [lines[:RIVALS] for lines in best_lines(markets.blended(), size, kept)], kept
    )


def _names(keep: Any, products: pd.Index) -> list[Any]:
    by_text = {str(name).strip().casefold(): name for name in products} | {
        str(name): name for name in products
    }
    names = []
    for each in map(str, keep if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]):
        if (name := by_text.get(each, by_text.get(each.strip().casefold()))) is None:
            raise InputError(
                f"There is no product {quoted(each)} to keep. Choose from {listed(products, 20)}."
            )
        names.append(name)
    return list(dict.fromkeys(names))


@dataclass(frozen=True, repr=False, eq=False)
class Launch(Result):
    """Liking is true liking, in points on the ballot. Intervals are 95%."""

    tastes: Tastes
    markets: Markets
    leaders: list[list[Line]]  # for each size from 1, the best first
    kept: Line

    def line(self, size: int) -> list[Any]:
        """The products of the best line of that size."""
        return self.tastes.ratings.products[list(self.leaders[size - 1][0])].tolist()

    @cached_property
    def lines(self) -> pd.DataFrame:
        """For each size, the best line's products, and the share of people who would take each."""
        parts = []
        for size, (line, *_) in enumerate(self.leaders, 1):
            taken = self.markets.liking(line).argmax(axis=0)
            share = np.bincount(taken.ravel(), minlength=size) / taken.size
            part = pd.DataFrame({"size": size, "product": self.line(size), "share": share.round(4)})
            parts.append(part.assign(kept=np.isin(line, self.kept)).sort_values("share", ascending=False))
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def gains(self) -> pd.DataFrame:
        """For each size, the gain over the line of one, the step from the size before, liking and reach."""
        values = np.array([each[0] for each in self._values])
        reach = [np.mean(self.markets.liking(line).max(axis=0) >= self.liked) for line, *_ in self.leaders]
        steps = _intervals(np.diff(values, axis=0, prepend=values[:1]))
        return pd.DataFrame(
            {
                "size": np.arange(1, len(values) + 1),
                **dict(zip(["gain", "low", "high"], _intervals(values - values[0]), strict=True)),
                **dict(zip(["step", "step_low", "step_high"], steps, strict=True)),
                "liking": values.mean(axis=1).round(3),
                "reach": np.round(reach, 3),
            }
        )

    @cached_property
    def alternatives(self) -> pd.DataFrame:
        """The leading lines of each size, what each loses to the chosen one, and its chance of beating it."""
        rows = [
            (size, " + ".join(map(str, self.tastes.ratings.products[list(line)])), *figures)
            for size, (lines, values) in enumerate(zip(self.leaders, self._values, strict=True), 1)
            for line, *figures in zip(
                lines[1:],
                *_intervals(values[0] - values[1:]),
                (values[1:] > values[0]).mean(axis=1),
                strict=True,
            )
        ]
        table = pd.DataFrame(rows, columns=["size", "line", "loss", "low", "high", "chance_better"])
        return table.sort_values(["size", "loss"], kind="stable", ignore_index=True)

    @cached_property
    def advised_size(self) -> int:
        """Each product past the first, or past those kept, must surely add something worth having."""
        size = max(len(self.kept), 1)
        for row in self.gains[size:].itertuples():
            if row.step_low <= 0 or row.step < self.worthwhile:
                break
            size += 1
        return size

    @property
    def worthwhile(self) -> float:
        scale = self.tastes.ratings.scale
        return WORTHWHILE * (scale.high - scale.low)

    @property
    def liked(self) -> float:
        scale = self.tastes.ratings.scale
        return scale.low + LIKED * (scale.high - scale.low)

    @cached_property
    def _values(self) -> list[Array]:
        return [np.array([self.markets.values(line) for line in lines]) for lines in self.leaders]

    def answer(self) -> list[str]:
        size, tastes = self.advised_size, self.tastes
        products, replicated = tastes.ratings.n_products, bool(tastes.ballot.retest_df)
        return [
            *sentences.decision(self.lines, self.gains, size, self.worthwhile, products, replicated),
            *sentences.rivals(self.alternatives[self.alternatives["size"] == size]),
            *sentences.private_liking(replicated, len(self.leaders), products),
            *cautions(tastes.ballot.confounding, tastes.ratings.scale),
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"lines": self.lines, "gains": self.gains, "alternatives": self.alternatives}

    def summary(self) -> dict[str, Any]:
        advised = self.gains.iloc[self.advised_size - 1]
        return {
            "advised_size": self.advised_size,
            "advised_line": list(map(str, self.line(self.advised_size))),
            **{f"line_{name}": advised[name] for name in ("gain", "low", "high", "reach")},
        }

    def plot(self) -> Figure:
        """What each size of line gains."""
        from panelsim.lines.plots import plot_gains

        return plot_gains(self.gains, self.lines, self.advised_size)


def _intervals(draws: Array) -> tuple[Array, Array, Array]:
    """Of each row. The ends are rounded outwards, so that a mere trace of gain never looks certain."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=1).round(6)
    return draws.mean(axis=1).round(3), np.floor(100 * low) / 100 + 0.0, np.ceil(100 * high) / 100 + 0.0
