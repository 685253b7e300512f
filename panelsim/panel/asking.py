"""The truth of assessors who taste in their own way: each is asked about every product, when fresh."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from typing import Any

import numpy as np

from panelsim.maps.responses import Array
from panelsim.panel.assessor import Assessor, OneAtATime
from panelsim.panel.cohorts import attributes, overrides


def own_liking(panel: Any, names: Sequence[str] = (), levels: Array | None = None) -> Array:
    """Assessors by the products, or by other recipes.

    Other recipes are numbered on from the products, so a taste that looks products up in a table of its
    own raises a LookupError, and does not answer for the wrong one.
    """
    people, first = copy(panel.people), 0
    changes = {"people": people, "random": copy(panel.random), "rng": deepcopy(panel.rng)}
    if levels is not None:
        first, people.liking = len(panel.levels), np.hstack([people.liking, people.liking_at(levels)])
        changes["levels"] = np.vstack([panel.levels, levels])
        changes["product_names"] = np.array([*panel.product_names[:-1], *names, None], object)
    liking = people.liking[:, first:].copy()
    askers = []
    with _as_if(panel, vars(panel) | changes):
        for assessor, members in panel.cohorts.with_own_taste():
            if overrides(assessor, "taste"):
                askers.append((assessor, members))
            else:
                liking[assessor.rows] = people.liking_by(
                    assessor.sensory_map, assessor.rows, panel.levels[first:]
                )
        stuck = _ask(panel, askers, liking, first) if askers else None
    if stuck is None:
        return liking
    panel.cohorts.disband(stuck, panel)
    return own_liking(panel, names, levels)


def _ask(panel: Any, askers: list[tuple[Assessor, Any]], liking: Array, first: int) -> Assessor | None:
    """Fill in their rows of `liking`. A cohort that cannot answer as one is returned."""
    for index, column in enumerate(liking.T):
        panel.columns = {name: values.copy() for name, values in panel.fresh.items()}
        panel.columns["product_index"].fill(first + index)
        for assessor, members in askers:
            real = assessor.__dict__
            assessor.__dict__ = attributes(assessor)
            try:
                answer = assessor.taste()
            except OneAtATime:
                return assessor
            finally:
                assessor.__dict__ = real
            column[assessor.rows] = (
                answer if members is True else np.where(members, answer, column[assessor.rows])
            )
    return None


@contextmanager
def _as_if(panel: Any, values: dict[str, Any]) -> Iterator[None]:
    real, panel.__dict__ = vars(panel), values
    try:
        yield
    finally:
        panel.__dict__ = real
