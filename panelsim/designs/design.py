"""A serving plan: who gets which product, in which sitting and in which order."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.designs.balance import Balance, measure_balance
from panelsim.designs.counting import NOTHING, members
from panelsim.designs.kinds.table import KINDS
from panelsim.designs.sentences import Verdict, sittings
from panelsim.designs.sheets.codes import blinding_codes
from panelsim.designs.sheets.trays import field_sheets
from panelsim.designs.waves.outlook import Outlook
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


WAVE, WAVES = "wave", "waves"  # a later wave, and all of a simulated study's together
SPARE = 10.0  # per cent
MOST_CODES_RESERVED = 800


@dataclass(frozen=True, eq=False, repr=False)
class Design(Result):
    products: tuple[str, ...]
    order: NDArray[np.int32]  # assessors × servings, as indices into `samples`, or NOTHING
    session: NDArray[np.int64]  # one entry a serving, from 1
    position: NDArray[np.int64]  # one entry a serving, from 1; a warm-up has 0
    repeat: NDArray[np.int64]  # earlier servings of the same sample; broadcasts against `order`
    kind: str  # one of KINDS, WAVE, WAVES, or "file" for a user's own
    seed: int = 0
    reference: str | None = None
    distance: NDArray[np.float64] | None = None  # between products, if their profile is known
    labels: pd.Index | None = None  # of the assessors, if not A1, A2 and so on
    own_codes: pd.Categorical | None = None  # a file's own codes, one for each row of `table()`
    read_as: str = ""  # how a file was understood
    extra_warm_up: str | None = None  # one that is not among the products
    spare: float = SPARE  # the percentage of portions to add
    outlook: Outlook | None = None  # that a later wave was made from

    def __post_init__(self) -> None:
        if not (isinstance(self.spare, Real) and 0 <= self.spare <= 100):
            raise InputError(f"spare is a percentage of the portions, from 0 to 100, not {self.spare}.")

    @property
    def samples(self) -> tuple[str, ...]:
        """All that is served: the products, then any warm-up that is not one of them."""
        return self.products if self.extra_warm_up is None else (*self.products, self.extra_warm_up)

    @property
    def scored(self) -> NDArray[np.bool_]:
        return self.position > 0

    @property
    def assessors(self) -> pd.Index:
        return self.assessor_type.categories.view()

    @cached_property
    def assessor_type(self) -> pd.CategoricalDtype:
        return _numbered(len(self.order)) if self.labels is None else pd.CategoricalDtype(self.labels)

    @cached_property
    def balance(self) -> Balance:
        return measure_balance(self.samples, self.order, self.position, self.reference, self.kind != WAVE)

    def table(self) -> pd.DataFrame:
        """One row a serving, in serving order: assessor, session, position, product and code."""
        served = self.order != NOTHING

        def spread(values: NDArray[Any]) -> NDArray[Any]:
            return np.broadcast_to(values, served.shape)[served]

        product = self.order[served]
        assessor = spread(np.arange(len(served), dtype=np.int32)[:, None])
        columns = {
            "assessor": pd.Categorical.from_codes(assessor, dtype=self.assessor_type),
            "session": spread(self.session),
            "position": spread(self.position),
            "product": pd.Categorical.from_codes(product, self.samples),
            "code": self._codes(served) if self.own_codes is None else self.own_codes.copy(),
        }
        return pd.DataFrame(columns, copy=False)

    def answer(self) -> list[str]:
        opener = set(self.order[:, ~self.scored].ravel().tolist()) - {NOTHING}
        lengths = np.bincount(self.session[self.scored])[1:].tolist()
        split = sittings(lengths, self.samples[opener.pop()] if opener else None, self.extra_warm_up is None)
        return [*self._verdict.sentences(), *split]

    def tables(self) -> dict[str, pd.DataFrame]:
        table = self.table()
        tables = {"design": table, **field_sheets(table, self.spare), **self.balance.tables()}
        if self.outlook is not None:
            served = members(self.order[:, self.scored], len(self.products)).sum(axis=0)
            chances = pd.DataFrame(
                {"product": self.products, "chance": self.outlook.chance, "assessors": served}
            )
            tables["chances"] = chances.sort_values(
                ["chance", "assessors"], ascending=False, ignore_index=True
            )
        return tables

    def summary(self) -> dict[str, Any]:
        sizes = {"kind": self.kind, "n_assessors": len(self.order), "sessions": int(self.session.max())}
        return sizes | self.balance.summary() | self._verdict.summary()

    def plot(self) -> Figure:
        from panelsim.designs.plots import plot_balance

        balance = self.balance
        return plot_balance(balance.products, balance.met, balance.positions, balance.carry)

    @cached_property
    def _verdict(self) -> Verdict:
        spreads = {}
        if self.distance is not None:
            spreads = self.balance.sensory_spreads(self.order[:, self.scored], self.distance)
        nearest = []
        aims_at_balance = self.kind == "file" or (self.kind in KINDS and not KINDS[self.kind].needs_profile)
        if aims_at_balance and self.balance.could_be_closer:
            from panelsim.designs.kinds.nearest import nearest_balanced_sizes  # loads numba

            nearest = nearest_balanced_sizes(self.balance)
        return Verdict(self.balance, aims_at_balance, spreads, nearest, self.outlook, len(self.products))

    def _codes(self, served: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Each sitting, replicate and warm-up has codes of its own, so that nobody recognises a sample."""
        occasion = (self.session * (self.repeat.max() + 1) + self.repeat) * 2 + ~self.scored
        occasion = np.unique(occasion, return_inverse=True)[1].reshape(occasion.shape)
        rank = np.argsort(np.argsort(np.array(self.samples, object)))
        sample = (occasion * len(rank) + rank[self.order])[served]
        # Codes are held for samples that are not served too, so that every wave gives a product the same one.
        if (count := int(occasion.max() + 1) * len(rank)) > MOST_CODES_RESERVED:
            used, sample = np.unique(sample, return_inverse=True)
            count = len(used)
        return blinding_codes(count, self.samples, self.seed)[sample]


@lru_cache(maxsize=8)
def _numbered(assessors: int) -> pd.CategoricalDtype:
    """A1, A2 and so on. Making and checking them takes as long as simulating a small study."""
    return pd.CategoricalDtype(
        "A" + pd.Index(np.arange(1, assessors + 1), dtype="int64[pyarrow]").astype("str")
    )
