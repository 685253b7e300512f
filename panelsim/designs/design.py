"""A serving plan: who gets which product, in which sitting and in which order."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.designs.balance import Balance, measure_balance
from panelsim.designs.counting import NOTHING
from panelsim.designs.kinds.table import KINDS
from panelsim.designs.sentences import Verdict
from panelsim.designs.sheets.codes import blinding_codes
from panelsim.designs.sheets.trays import portions, serving_sheets
from panelsim.report.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Design(Result):
    products: tuple[str, ...]
    order: NDArray[np.int32]  # assessors × servings, as indices into `products`, or NOTHING
    session: NDArray[np.int64]  # one entry a serving, from 1
    position: NDArray[np.int64]  # one entry a serving, from 1; a warm-up has 0
    repeat: NDArray[np.int64]  # earlier servings of the same sample; broadcasts against `order`
    kind: str  # "file" for a user's own
    seed: int = 0
    reference: str | None = None
    distance: NDArray[np.float64] | None = None  # between products, if their profile is known
    labels: pd.Index | None = None  # a file's own assessors
    own_codes: pd.Categorical | None = None  # a file's own codes, one for each row of `table()`
    read_as: str = ""  # how a file was understood

    @property
    def scored(self) -> NDArray[np.bool_]:
        return self.position > 0

    @cached_property
    def assessors(self) -> pd.Index:
        """The assessors' labels: a file's own, or A1, A2 and so on."""
        if self.labels is not None:
            return self.labels
        return "A" + pd.Index(np.arange(1, len(self.order) + 1), dtype="int64[pyarrow]").astype("str")

    @cached_property
    def balance(self) -> Balance:
        return measure_balance(self.products, self.order, self.position, self.reference)

    def table(self) -> pd.DataFrame:
        """One row a serving, in serving order: assessor, session, position, product and code."""
        served = self.order != NOTHING

        def spread(values: NDArray[Any]) -> NDArray[Any]:
            return np.broadcast_to(values, served.shape)[served]

        product = self.order[served]
        # A replicate or a warm-up has a code of its own, so that nobody recognises a sample.
        sample = spread(2 * self.repeat + ~self.scored) * len(self.products) + product
        assessor = spread(np.arange(len(served), dtype=np.int32)[:, None])
        columns = {
            "assessor": pd.Categorical.from_codes(assessor, self.assessors),
            "session": spread(self.session),
            "position": spread(self.position),
            "product": pd.Categorical.from_codes(product, self.products),
            "code": self._codes(sample) if self.own_codes is None else self.own_codes.copy(),
        }
        return pd.DataFrame(columns, copy=False)

    def answer(self) -> list[str]:
        return self._verdict.sentences()

    def tables(self) -> dict[str, pd.DataFrame]:
        table = self.table()
        sheets = {"serving_sheets": serving_sheets(table), "portions": portions(table)}
        return {"design": table, **sheets, **self.balance.tables()}

    def summary(self) -> dict[str, Any]:
        sizes = {"kind": self.kind, "n_assessors": len(self.order), "sessions": int(self.session.max())}
        return sizes | self.balance.summary() | self._verdict.summary()

    def plot(self) -> "Figure":
        from panelsim.designs.plots import plot_balance

        balance = self.balance
        return plot_balance(balance.products, balance.met, balance.positions, balance.carry)

    @cached_property
    def _verdict(self) -> Verdict:
        spreads = {}
        if self.distance is not None:
            spreads = self.balance.sensory_spreads(self.order[:, self.scored], self.distance)
        aims_at_balance, nearest = not (self.kind in KINDS and KINDS[self.kind].needs_profile), []
        if aims_at_balance and self.balance.could_be_closer:
            from panelsim.designs.kinds.nearest import nearest_balanced_sizes  # loads numba

            nearest = nearest_balanced_sizes(self.balance)
        return Verdict(self.balance, aims_at_balance, spreads, nearest)

    def _codes(self, sample: NDArray[np.int64]) -> NDArray[np.int64]:
        used = np.bincount(sample) > 0
        return blinding_codes(int(used.sum()), self.products, self.seed)[used.cumsum() - 1][sample]
