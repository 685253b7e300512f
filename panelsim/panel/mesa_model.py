"""Mesa's contracts, for a model whose agents act as cohorts: their ids, their sets and the seed."""

from numbers import Integral
from typing import Any

import mesa
import numpy as np

from panelsim.panel.assessor import Assessor
from panelsim.panel.cohorts import Cohorts
from panelsim.runtime.errors import InputError, check_count

NOT_GIVEN: Any = ...


class CohortModel(mesa.Model):
    cohorts: Cohorts

    def __init__(self, assessors: int, seed: int) -> None:
        self._recruited, self._last_id = False, assessors
        super().__init__(rng=seed)

    def _recruit(self, waves: list[slice]) -> None:
        self.cohorts.recruit(self, waves)
        self._recruited = True

    def register_agent(self, agent: Any) -> None:
        """Assessors are numbered from 1 in the design's order, and any other agents after them."""
        super().register_agent(agent)
        self._last_id += not isinstance(agent, Assessor)
        agent.unique_id = agent._row() + 1 if isinstance(agent, Assessor) else self._last_id

    # A million agent objects cost more than all their ratings, so they are made when first asked for.

    @property
    def agents(self) -> Any:
        self._make_agents()
        return super().agents

    @property
    def agents_by_type(self) -> Any:
        self._make_agents()
        return super().agents_by_type

    @property
    def agent_types(self) -> Any:
        self._make_agents()
        return super().agent_types

    def remove_all_agents(self) -> None:
        self._make_agents()
        super().remove_all_agents()

    def _make_agents(self) -> None:
        if self._recruited:
            self.cohorts.make_agents(self)


def chosen_seed(seed: Any, rng: Any, usual: int) -> int:
    """From `seed` or Mesa's `rng`. A text box of SolaraViz gives either as digits."""
    seed, rng = (int(each) if isinstance(each, str) and each.isdecimal() else each for each in (seed, rng))
    given = [each for each in (seed, rng) if each is not NOT_GIVEN]
    stated = [each for each in given if each is not None]
    if len(stated) > 1:
        raise InputError("`seed` and `rng` do the same. Give one of the two.")
    if not given:
        return usual
    if stated and (stated[0] is seed or isinstance(rng, Integral)):
        return check_count("seed", stated[0], 0)
    return int(np.random.default_rng(stated[0] if stated else None).integers(2**32))
