"""The scheduler: who gets what in each wave, given the ratings so far."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from panelsim.designs.counting import NOTHING, Order
from panelsim.designs.design import WAVES, Design
from panelsim.designs.make import make_design
from panelsim.designs.waves.outlook import TooFewRatings
from panelsim.files.words import listed, quoted
from panelsim.runtime.errors import InputError
from panelsim.scenario.scenario import Scenario

Wave = Design | Sequence[Sequence[str]] | None

OWN_RULE = "The servings were chosen by a scheduler of your own."


class Scheduler:
    """Override `next_wave` to serve by a rule of your own. It sees ratings, and never the truth."""

    def next_wave(self, scenario: Scenario, ratings: pd.DataFrame | None, assessors: int, seed: int) -> Wave:
        """What the next `assessors` people get. `ratings` is None for the first wave.

        Return a design, or a list of product names in serving order for each of them, or None to stop.
        """
        if ratings is not None and len(ratings):
            table = scenario.design
            settings = table.model_dump(include={"sessions", "replicates", "warm_up", "reference"})
            try:
                return make_design(
                    scenario.products.names, table.per_assessor, assessors,
                    after=ratings, line_size=scenario.plan.line_size or 1, seed=seed, **settings,
                )  # fmt: skip
            except TooFewRatings:
                pass  # and so there is no reason to favour any product
        return scenario.serving_plan(seed, assessors)


def as_design(wave: Wave, scenario: Scenario, assessors: int) -> Design:
    """A scheduler's answer, checked. Lists of names take the scenario's sittings and warm-up."""
    names = scenario.products.names
    if isinstance(wave, Design):
        if (len(wave.order), wave.products) != (assessors, names):
            raise InputError(
                f"The design must have the scenario's products, in order, and {assessors:,} assessors."
            )
        return wave
    usual = scenario.serving_plan(assessors=scenario.design.wave_sizes(scenario.panel.assessors)[0])
    order = np.resize(usual.order, (assessors, len(usual.session)))
    if wave is None:
        order.fill(NOTHING)
    else:
        order[:, usual.scored] = _indices(wave, names, (assessors, int(usual.scored.sum())))
    cups = pd.DataFrame(order).stack()
    repeat = cups.groupby([cups.index.get_level_values(0), cups.to_numpy()]).cumcount().to_numpy()
    return replace(
        usual,
        order=order,
        repeat=repeat.reshape(order.shape),
        kind="file",
        own_codes=None,
        reference=None,
        read_as=OWN_RULE,
    )


def with_room_for(first: Design, assessors: int) -> Design:
    """The whole study's design, in which those who come after the first wave have nothing yet."""
    if len(first.order) == assessors:
        return first
    order = np.pad(first.order, [(0, assessors - len(first.order)), (0, 0)], constant_values=NOTHING)
    repeat = np.resize(np.broadcast_to(first.repeat, first.order.shape), order.shape)
    return replace(first, order=order, repeat=repeat, kind=WAVES, labels=None)


def with_wave(design: Design, wave: Design, rows: slice) -> Design:
    if not np.array_equal(wave.position, design.position):
        raise InputError("Every wave's design must have the same sittings, of the same lengths.")
    order, repeat = design.order.copy(), design.repeat.copy()
    order[rows], repeat[rows] = wave.order, wave.repeat
    return replace(design, order=order, repeat=repeat)


def _indices(rows: Sequence[Sequence[str]], names: tuple[str, ...], shape: tuple[int, int]) -> Order:
    table = np.array(rows, object)
    if table.shape != shape:
        raise InputError(
            f"The scheduler must give {shape[0]:,} lists, one an assessor, of {shape[1]} products each."
        )
    indices = pd.Index(names).get_indexer(table.ravel())
    if indices.min() < 0:
        raise InputError(
            f"The scheduler served {quoted(table.flat[indices.argmin()])}. Choose from {listed(names)}."
        )
    return indices.reshape(shape)
