"""The Mesa model: a panel of assessors, served one sample a step and one wave after another."""

from itertools import accumulate, pairwise
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from panelsim.designs.counting import NOTHING
from panelsim.designs.design import Design
from panelsim.maps.responses import Array
from panelsim.panel.asking import own_liking
from panelsim.panel.assessor import Assessor
from panelsim.panel.cohorts import Classes, Cohorts
from panelsim.panel.log import LOGGED, STAGES, LongTable
from panelsim.panel.mesa_model import NOT_GIVEN, CohortModel, chosen_seed
from panelsim.panel.people import People
from panelsim.panel.scheduler import Scheduler, as_design, with_room_for, with_wave
from panelsim.panel.streams import Streams
from panelsim.panel.traits import draw_traits, servings_before_leaving
from panelsim.runtime.errors import InputError
from panelsim.runtime.progress import progress
from panelsim.scenario.categories import borders
from panelsim.scenario.load import ScenarioSource, as_scenario
from panelsim.scenario.scenario import Scenario


class Panel(CohortModel):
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
        self.seed = chosen_seed(seed, rng, settings.seed)
        count = settings.panel.assessors
        self.streams = Streams(self.seed, count)
        super().__init__(count, self.seed)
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
        first = design or self.scheduler.next_wave(settings, None, sizes[0], self.seed)
        self.design = with_room_for(as_design(first, settings, sizes[0]), count)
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
        self._recruit(self.waves)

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

    def _schedule(self, rows: slice) -> bool:
        """Ask the scheduler for this wave's servings, and say whether it goes on."""
        size = rows.stop - rows.start
        wave = self.scheduler.next_wave(self.settings, self.ratings(), size, self.seed)
        if wave is not None:
            self.design = with_wave(self.design, as_design(wave, self.settings, size), rows)
        return wave is not None
