"""The Mesa model: a panel of assessors, served one sample a step and one wave after another."""

from dataclasses import replace
from itertools import accumulate, pairwise
from numbers import Integral
from os import PathLike
from typing import Any

import mesa
import numpy as np
import pandas as pd

from panelsim.designs.counting import NOTHING
from panelsim.designs.design import WAVES, Design
from panelsim.maps.responses import Array
from panelsim.panel.asking import own_liking
from panelsim.panel.assessor import Assessor
from panelsim.panel.cohorts import Classes, Cohorts
from panelsim.panel.log import LOGGED, STAGES, LongTable
from panelsim.panel.people import People
from panelsim.panel.scheduler import Scheduler, as_design
from panelsim.panel.streams import Streams
from panelsim.panel.traits import draw_traits, servings_before_leaving
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.progress import progress
from panelsim.scenario.categories import borders
from panelsim.scenario.load import ScenarioSource, as_scenario
from panelsim.scenario.scenario import Scenario

NOT_GIVEN: Any = ...


class Panel(mesa.Model):
    """`settings` is a scenario, and stays under that name: Mesa has a `scenario` of its own.

    `seed`, or Mesa's `rng`, draws the assessors and their noise. Left out it is the scenario's, and None
    draws a new one. `assessors` is a subclass of Assessor for everyone, or subclasses with their shares of
    the panel. `stages` also logs the value after every distortion. `design` replaces the scenario's own and
    its waves, and `scheduler` the rule that chooses each wave's servings.
    """

    running: bool

    def __init__(
        self,
        settings: ScenarioSource = NOT_GIVEN,
        seed: int | None = NOT_GIVEN,
        *,
        assessors: Classes = Assessor,
        stages: bool = False,
        design: Design | None = None,
        scheduler: Scheduler | None = None,
        rng: Any = NOT_GIVEN,
        scenario: Any = None,
    ) -> None:
        if settings is NOT_GIVEN:
            if not isinstance(scenario, Scenario | str | PathLike):
                raise InputError('A panel needs a scenario of panelsim\'s, as in Panel(settings="bread").')
            settings, scenario = scenario, None
        self.settings = settings = as_scenario(settings)
        self.seed = _chosen_seed(seed, rng, settings.seed)
        count = settings.panel.assessors
        self.streams = Streams(self.seed, count)
        self._recruited, self._last_id = False, count
        super().__init__(rng=self.seed)
        if scenario is not None:
            self.scenario = scenario
        self.scale, self.behaviour, self.levels = (
            settings.scale,
            settings.panel.behaviour,
            settings.recipes.levels,
        )
        self.product_names = np.array([*settings.products.names, None], object)
        self.reach = (self.scale.high - self.scale.low) / 2
        self.cuts = borders(self.scale, self.behaviour.uneven)
        self.people = People(settings, self.seed)
        self.traits = draw_traits(self.behaviour, self.streams)
        self.present = np.ones(count, bool)

        if design is not None and scheduler is not None:
            raise InputError("A design leaves a scheduler nothing to choose. Give one of the two.")
        self.scheduler = scheduler or Scheduler()
        sizes = settings.design.wave_sizes(count) if design is None else [count]
        self.waves = [slice(*ends) for ends in pairwise([0, *accumulate(sizes)])]
        self.design = self._first_design(design)
        self.servings_done, self.wave, self.session, self.position = 0, 0, 0, 0
        servings = len(self.design.session)
        self._stays = servings_before_leaving(self.behaviour, self.streams, servings)

        self.stages = STAGES if stages else ()
        self.cohorts = Cohorts(assessors, self.streams, count)
        self.columns = {name: np.full(count, np.nan) for name in self.stages} | self.cohorts.new_columns()
        self.fresh = self.columns  # as they were before the first serving
        self._truth: Array | None = None
        self.log = {name: np.zeros((servings, count)) for name in (*LOGGED, *self.stages)}  # servings first
        self.log["rating"].fill(np.nan)
        self.cohorts.recruit(self, self.waves)
        self._recruited = True

    @property
    def serving(self) -> tuple[int, int]:
        return self.session, self.position

    def step(self) -> None:
        """Serve everyone in this wave their next sample. A warm-up has position 0."""
        wave, index = divmod(self.servings_done, len(self.design.session))
        if not self.running or wave == len(self.waves):
            return
        rows, self.wave = self.waves[wave], wave + 1
        if wave and not index and not self._schedule(rows):
            self.running = False
            return
        self._settle_tastes()
        last_session = self.session if index else 0
        self.session, self.position = int(self.design.session[index]), int(self.design.position[index])
        self.streams.forget_servings()
        if self._stays is not None:
            self.present[rows] &= index < self._stays[rows]
        here = np.zeros(len(self.present), bool)
        here[rows] = self.present[rows]
        if self.session != last_session:
            self.cohorts.do("start_sitting", self, here)
        product = self._products(index)
        served = here & self.present & (product != NOTHING)
        np.copyto(self.columns["product_index"], product, where=served)
        self.columns["rating"].fill(np.nan)
        self.cohorts.do("step", self, served)
        for name, log in self.log.items():
            log[index, rows] = self.columns[name][rows]
        self.servings_done += 1
        self.running = self.servings_done < len(self.design.session) * len(self.waves)

    def run_model(self) -> None:
        with progress("Serving", len(self.design.session) * len(self.waves) - self.servings_done) as advance:
            while self.running:
                self.step()
                advance()

    def ratings(self) -> pd.DataFrame:
        """Those given so far."""
        return LongTable(self.design, dict(self.log), self.scale).responses()

    @property
    def has_own_tastes(self) -> bool:
        return bool(self.people.assigned) or any(self.cohorts.with_own_taste())

    def true_liking(self) -> Array:
        """Assessors by products: what each would taste when fresh, from the middle of the scale."""
        self._settle_tastes()
        assert self._truth is not None
        return self._truth

    def tastes_changed(self) -> None:
        self._truth = None

    def _settle_tastes(self) -> None:
        edited = self.cohorts.disband_edited(self)
        if self.servings_done and self._truth is not None and not edited:
            return
        must_ask = any(self.cohorts.with_own_taste())
        if must_ask and not self.servings_done:
            self.fresh = {name: values.copy() for name, values in self.columns.items()}
        self._truth = truth = own_liking(self) if must_ask else self.people.liking
        self.traits["level"] = np.einsum("ap->a", truth) / truth.shape[1]

    def _products(self, index: int) -> Any:
        """A warm-up that is no product tastes like the product whose mean liking is the median."""
        product = self.design.order[:, index]
        if self.design.extra_warm_up is None or self.position:
            return product
        means = self.settings.product_means
        return np.where(product == NOTHING, NOTHING, np.argsort(means)[len(means) // 2])

    def _first_design(self, given: Design | None) -> Design:
        size, count = self.waves[0].stop, len(self.present)
        first = as_design(
            given or self.scheduler.next_wave(self.settings, None, size, self.seed), self.settings, size
        )
        if size == count:
            return first
        order = np.pad(first.order, [(0, count - size), (0, 0)], constant_values=NOTHING)
        repeat = np.resize(np.broadcast_to(first.repeat, first.order.shape), order.shape)
        return replace(first, order=order, repeat=repeat, kind=WAVES, labels=None)

    def _schedule(self, rows: slice) -> bool:
        """Ask the scheduler for this wave's servings, and say whether it goes on."""
        size, design = rows.stop - rows.start, self.design
        answer = self.scheduler.next_wave(self.settings, self.ratings(), size, self.seed)
        if answer is None:
            return False
        wave, order, repeat = (
            as_design(answer, self.settings, size),
            design.order.copy(),
            design.repeat.copy(),
        )
        if not np.array_equal(wave.position, design.position):
            raise InputError("Every wave's design must have the same sittings, of the same lengths.")
        order[rows], repeat[rows] = wave.order, wave.repeat
        self.design = replace(design, order=order, repeat=repeat)
        return True

    def register_agent(self, agent: Any) -> None:
        """Assessors are numbered from 1 in the design's order, and any other agents after them."""
        super().register_agent(agent)
        self._last_id += not isinstance(agent, Assessor)
        agent.unique_id = agent._row() + 1 if isinstance(agent, Assessor) else self._last_id
        # Mesa 3.3 counts ids in a table that would keep every panel in memory for ever.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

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


def _chosen_seed(seed: Any, rng: Any, usual: int) -> int:
    given = [each for each in (seed, rng) if each is not NOT_GIVEN]
    stated = [each for each in given if each is not None]
    if len(stated) > 1:
        raise InputError("`seed` and `rng` do the same. Give one of the two.")
    if not given:
        return usual
    if stated and (stated[0] is seed or isinstance(rng, Integral)):
        return check_count("seed", stated[0], 0)
    return int(np.random.default_rng(stated[0] if stated else None).integers(2**32))
