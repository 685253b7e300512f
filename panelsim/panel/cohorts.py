"""Which class each assessor is, and running each class in the quickest way that it allows."""

from collections.abc import Mapping
from typing import Any

import mesa
import numpy as np
from numpy.typing import NDArray

from panelsim.panel.assessor import Assessor, Column
from panelsim.panel.streams import Streams
from panelsim.runtime.errors import InputError

COHORT = 8192  # assessors whose working arrays stay in cache together


class Cohorts:
    def __init__(
        self, given: type[Assessor] | Mapping[type[Assessor], float], streams: Streams, count: int
    ) -> None:
        shares = dict(given) if isinstance(given, Mapping) else {given: 1.0}
        if not all(isinstance(kind, type) and issubclass(kind, Assessor) for kind in shares):
            raise InputError(
                "`assessors` must be a subclass of Assessor, or a dict of subclasses and shares."
            )
        if not all(share >= 0 for share in shares.values()) or sum(shares.values()) > 1 + 1e-9:
            raise InputError("The shares in `assessors` must be 0 or more, and add up to at most 1.")
        self._classes = [*shares, Assessor]
        self._class_of = np.zeros(count, np.intp)
        if list(shares.values()) != [1]:
            self._class_of = np.cumsum(list(shares.values())).searchsorted(
                streams.draw("random", "class"), "right"
            )
        self._cohorts: list[tuple[Assessor, NDArray[np.bool_]]] = []
        self._one_by_one: list[Assessor] = []
        self._have_agents = False

    def new_columns(self) -> dict[str, NDArray[Any]]:
        members = {
            name: each
            for kind in self._classes
            for base in kind.__mro__[::-1]
            for name, each in vars(base).items()
        }
        columns = {name: each for name, each in members.items() if isinstance(each, Column)}
        return {name: np.full(len(self._class_of), column.initial) for name, column in columns.items()}

    def recruit(self, panel: mesa.Model) -> None:
        for index in np.flatnonzero(np.bincount(self._class_of)):
            if not _on_arrays(self._classes[index]):
                continue
            for start in range(0, len(self._class_of), COHORT):
                rows = slice(start, start + COHORT)
                members = self._class_of[rows] == index
                kept = _state(panel, rows, ~members)
                self._cohorts.append((self._classes[index](panel, rows), members))
                _restore(panel, rows, ~members, kept)
        if sum(members.sum() for _, members in self._cohorts) < len(self._class_of):
            self.make_agents(panel)

    def make_agents(self, panel: mesa.Model) -> None:
        if self._have_agents:
            return
        self._have_agents = True
        for row, index in enumerate(self._class_of.tolist()):
            kind = self._classes[index]
            if _on_arrays(kind):
                # Its cohort has run the class's own __init__, which would now reset the state.
                Assessor.__init__(object.__new__(kind), panel, row)
            else:
                self._one_by_one.append(kind(panel, row))
        # Mesa 3.3 counts ids in a table that would keep every panel in memory for ever.
        getattr(mesa.Agent, "_ids", {}).pop(panel, None)

    def do(self, method: str, panel: mesa.Model, who: NDArray[np.bool_]) -> None:
        """A cohort works on all its rows, so those of other classes and of absentees are put back."""
        for cohort, members in self._cohorts:
            others = ~(members & who[cohort.rows])
            kept = _state(panel, cohort.rows, others)
            getattr(cohort, method)()
            _restore(panel, cohort.rows, others, kept)
        for agent in self._one_by_one:
            if who[agent.rows]:
                getattr(agent, method)()


def _on_arrays(kind: type[Assessor]) -> bool:
    """Not inherited, since a subclass's `if` would fail on arrays."""
    return bool(vars(kind).get("on_arrays"))


def _state(panel: mesa.Model, rows: Any, chosen: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
    index = np.flatnonzero(chosen)
    return {name: column[rows][index] for name, column in panel.columns.items()} if len(index) else {}


def _restore(panel: mesa.Model, rows: Any, chosen: NDArray[np.bool_], state: dict[str, NDArray[Any]]) -> None:
    for name, values in state.items():
        panel.columns[name][rows][chosen] = values
