"""Which class each assessor is, and running each class in the quickest way that it allows."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import mesa
import numpy as np
from numpy.typing import NDArray

from panelsim.panel.assessor import Assessor, Column, OneAtATime
from panelsim.panel.streams import Streams
from panelsim.runtime.errors import InputError

Classes = type[Assessor] | Mapping[type[Assessor], float]
Mask = NDArray[np.bool_]

COHORT = 8192  # assessors whose working arrays stay in cache together


class Cohorts:
    def __init__(self, given: Classes, streams: Streams, count: int) -> None:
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
        self._cohorts: dict[Assessor, Mask] = {}  # each with its members among its rows
        self._alone: list[Assessor] = []
        self._agents: list[Assessor] = []

    def new_columns(self) -> dict[str, NDArray[Any]]:
        bases = dict.fromkeys(base for kind in self._classes for base in kind.__mro__[::-1])
        columns = {
            name: each for base in bases for name, each in vars(base).items() if isinstance(each, Column)
        }
        return {
            name: np.full(len(self._class_of), each.initial, each.dtype) for name, each in columns.items()
        }

    def recruit(self, panel: mesa.Model, waves: Sequence[slice]) -> None:
        parts = [
            slice(at, min(at + COHORT, wave.stop))
            for wave in waves
            for at in range(wave.start, wave.stop, COHORT)
        ]
        for index, kind in enumerate(self._classes):
            for rows in parts if _on_arrays(kind) else ():
                if (members := self._class_of[rows] == index).any():
                    cohort: Assessor = object.__new__(kind)
                    cohort.model, cohort.rows = panel, rows
                    if _run(cohort, members, "__init__", panel, rows):
                        self._cohorts[cohort] = members
        if sum(members.sum() for members in self._cohorts.values()) < len(self._class_of):
            self.make_agents(panel)

    def make_agents(self, panel: mesa.Model) -> None:
        if self._agents:
            return
        cohort_of = {row: each for each, members in self._cohorts.items() for row in _rows(each, members)}
        self._agents = [object.__new__(self._classes[index]) for index in self._class_of.tolist()]
        for row, agent in enumerate(self._agents):
            if row in cohort_of:  # which has run the class's own __init__ already
                Assessor.__init__(agent, panel, row)
                agent._cohort = cohort_of[row]
            else:
                type(agent).__init__(agent, panel, row)
                self._alone.append(agent)

    def do(self, method: str, panel: mesa.Model, who: Mask) -> None:
        for cohort, members in list(self._cohorts.items()):
            due = members & who[cohort.rows]
            if due.any() and not _run(cohort, due, method):
                self.disband(cohort, panel)
        for agent in self._alone:
            if who[agent.rows]:
                getattr(agent, method)()

    def disband_edited(self, panel: mesa.Model) -> bool:
        """A cohort cannot act for an agent who has been given an attribute or a method of their own."""
        edited, in_any_agent = set(), {"model", "rows", "unique_id", "pos", "_cohort"}
        for agent in self._agents:
            cohort = vars(agent).get("_cohort")
            if cohort in self._cohorts and any(
                hasattr(cohort, name) for name in vars(agent).keys() - in_any_agent
            ):
                edited.add(cohort)
        for cohort in edited:
            self.disband(cohort, panel)
        return bool(edited)

    def disband(self, cohort: Assessor, panel: mesa.Model) -> None:
        self.make_agents(panel)
        self._alone += [self._agents[row] for row in _rows(cohort, self._cohorts.pop(cohort))]
        self._alone.sort(key=lambda agent: agent.rows)

    def with_own_taste(self) -> Iterator[tuple[Assessor, Any]]:
        """The cohorts and agents that override `taste` or their map, each with which of its rows it is."""
        for each, members in (*self._cohorts.items(), *((agent, True) for agent in self._alone)):
            if overrides(each, "taste") or overrides(each, "sensory_map"):
                yield each, members


def overrides(assessor: Assessor, name: str) -> bool:
    return name in vars(assessor) or getattr(type(assessor), name) is not getattr(Assessor, name)


def attributes(assessor: Assessor) -> dict[str, Any]:
    """A copy that a method of the assessor's cannot change."""
    changeable = (list, dict, set, np.ndarray)
    return {
        name: copy(each) if isinstance(each, changeable) else each for name, each in vars(assessor).items()
    }


def _on_arrays(kind: type[Assessor]) -> bool:
    """Not inherited, since a subclass's `if` would fail on arrays. Maps are one a person."""
    return bool(vars(kind).get("on_arrays")) and kind.sensory_map is Assessor.sensory_map


def _rows(cohort: Any, members: Mask) -> list[int]:
    return (cohort.rows.start + np.flatnonzero(members)).tolist()


def _run(cohort: Assessor, due: Mask, method: str, *arguments: Any) -> bool:
    """A cohort works on all its rows, so those that are not `due` are put back. If it cannot, all are."""
    if type(cohort) is Assessor and due.all():
        getattr(cohort, method)(*arguments)
        return True
    columns = [column[cohort.rows] for column in cohort.model.columns.values()]
    before, own, worked = [column.copy() for column in columns], attributes(cohort), True
    try:
        getattr(cohort, method)(*arguments)
    except OneAtATime:
        cohort.__dict__, worked = own, False
    for column, values in zip(columns, before, strict=True):
        np.copyto(column, values, where=~(due & worked))
    return worked
