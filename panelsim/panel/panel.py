"""The Mesa model: a session scheduler that serves a panel of assessors, one serving a step."""

from collections.abc import Mapping
from typing import Any

import mesa
import numpy as np
from numpy.typing import NDArray

from panelsim.designs.counting import NOTHING
from panelsim.designs.design import Design
from panelsim.panel.assessor import Assessor
from panelsim.panel.cohorts import Cohorts
from panelsim.panel.people import People
from panelsim.panel.streams import Streams
from panelsim.panel.traits import draw_traits, servings_before_leaving
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.progress import progress
from panelsim.scenario.categories import borders
from panelsim.scenario.load import ScenarioSource, as_scenario
from panelsim.scenario.scenario import Scenario

LOGGED = ("rating", "liking", "fatigue", "mood", "sensitivity")
STAGES = tuple(
    f"after_{name}" for name in ("inconsistency", "scale_use", "sensitivity", "mood", "context", "clipping")
)


class Panel(mesa.Model):
    """`seed` draws the assessors and their noise; by default it is the scenario's.

    `assessors` is a subclass of Assessor for everyone, or subclasses with their shares of the panel.
    `stages` also logs the value after every distortion. `design` replaces the scenario's own.
    """

    scenario: Scenario = None  # type: ignore[assignment]  # hides a property that newer Mesa has

    def __init__(
        self,
        scenario: ScenarioSource,
        seed: int | None = None,
        *,
        assessors: type[Assessor] | Mapping[type[Assessor], float] = Assessor,
        stages: bool = False,
        design: Design | None = None,
    ) -> None:
        scenario = as_scenario(scenario)
        self.seed = scenario.seed if seed is None else check_count("seed", seed, 0)
        self._cohorts: Cohorts | None = None
        super().__init__(rng=self.seed)
        count = scenario.panel.assessors
        self.scenario, self.scale, self.behaviour = scenario, scenario.scale, scenario.panel.behaviour
        self.design = scenario.serving_plan(self.seed) if design is None else design
        if (len(self.design.order), self.design.products) != (count, scenario.products.names):
            raise InputError("The design must have the scenario's products, in order, and as many assessors.")
        self.product_names = np.array([*self.design.products, None], object)
        self.reach = (self.scale.high - self.scale.low) / 2
        self.cuts = borders(self.scale, self.behaviour.uneven)
        self.streams = Streams(self.seed, count)
        self.people = People(scenario, self.seed)
        self.traits = draw_traits(self.behaviour, self.streams, self.people.liking)
        self.present = np.ones(count, bool)
        self.servings_done, self.session, self.position = 0, 0, 0
        servings = self.design.order.shape[1]
        self._stays = servings_before_leaving(self.behaviour, self.streams, servings)

        self.stages = STAGES if stages else ()
        cohorts = Cohorts(assessors, self.streams, count)
        self.columns = {name: np.full(count, np.nan) for name in self.stages} | cohorts.new_columns()
        self.log = {name: np.empty((servings, count)) for name in (*LOGGED, *self.stages)}  # servings first
        cohorts.recruit(self)
        self._cohorts = cohorts

    @property
    def serving(self) -> tuple[int, int]:
        return self.session, self.position

    def step(self) -> None:
        """Serve everyone their next sample. A warm-up has position 0."""
        assert self._cohorts is not None
        if self.servings_done == len(self.design.session):
            return
        index, last_session = self.servings_done, self.session
        self.session, self.position = int(self.design.session[index]), int(self.design.position[index])
        self.streams.forget_servings()
        if self._stays is not None:
            self.present &= index < self._stays
        if self.session != last_session:
            self._cohorts.do("start_sitting", self, self.present.copy())
        product = self.design.order[:, index]
        served = self.present & (product != NOTHING)
        np.copyto(self.columns["product_index"], product, where=served)
        self.columns["rating"].fill(np.nan)
        self._cohorts.do("step", self, served)
        for name, log in self.log.items():
            log[index] = self.columns[name]
        self.servings_done += 1
        self.running = self.servings_done < len(self.design.session)

    def run_model(self) -> None:
        with progress("Serving", len(self.design.session) - self.servings_done) as advance:
            while self.running:
                self.step()
                advance()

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
        if self._cohorts is not None:
            self._cohorts.make_agents(self)

    def answered(self) -> NDArray[np.bool_]:
        """Assessors by the servings so far: whether there is a rating that counts."""
        done = self.servings_done
        return (~np.isnan(self.log["rating"][:done]) & self.design.scored[:done, None]).T
