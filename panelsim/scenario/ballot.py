"""From liking, as people feel it, to the marks that can be expected on the ballot.

Noise, fatigue and the ends of the scale draw marks together, by about a fifth in real consumers. This is
`Assessor.step` averaged over servings and people, and the tests hold the two together.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from panelsim.maps.population import Population
from panelsim.maps.responses import Array
from panelsim.maps.tastes import typical_people
from panelsim.scenario.behaviour import EVOLVING, PROPORTIONAL, Behaviour
from panelsim.scenario.categories import borders, category
from panelsim.scenario.design_table import DesignTable
from panelsim.scenario.scale import ResponseScale

LIKINGS, LEVELS = 25, 9  # points of the grid
SERVINGS = 1500
USUAL_SPREAD = 1.3  # of one person's likings, on the 9-point scale; it matters only to exaggeration


@dataclass(frozen=True)
class Protocol:
    """What the design does to a rating."""

    products: int
    sittings: tuple[int, ...]  # the samples that count in each
    warm_up: bool = False

    @classmethod
    def of(cls, design: DesignTable, products: int) -> Protocol:
        servings, sessions = design.per_assessor * design.replicates, design.sessions
        sittings = tuple(len(range(first, servings, sessions)) for first in range(sessions))
        return cls(products, sittings, design.warm_up is not None)

    def servings(self, recovery: float) -> Array:
        """For each rating that counts: the samples that weigh on the senses, and whether it comes first."""
        rows, tasted = [], 0.0
        for samples in self.sittings:
            tasted = tasted * (1 - recovery) + self.warm_up
            rows += [(tasted + index, index == 0 and not self.warm_up) for index in range(samples)]
            tasted += samples
        return np.array(rows)


@dataclass(frozen=True)
class Ballot:
    behaviour: Behaviour
    scale: ResponseScale
    protocol: Protocol

    @property
    def is_exact(self) -> bool:
        """Whether the expected mark is just the liking."""
        return bool(np.abs(_shifts(self)).max() < 1e-3 * self.scale.unit)

    def marks(self, liking: Array, level: Array | None = None) -> Array:
        """Expected marks, for people by products. Likings count from the scale's middle, and marks do not.

        `level` is each person's mean liking of the study's products, if `liking` is of others.
        """
        if self.is_exact:
            return liking + self.scale.middle
        grid, across, rise, twist = _surface(self)
        column, along = self._on_grid(liking.mean(axis=1) if level is None else level, LEVELS)
        marks, step = np.empty(liking.shape[::-1]), max(1, 2**14 // len(liking))  # which stays in cache
        for first in range(0, len(marks), step):
            cell, down = self._on_grid(np.ascontiguousarray(liking.T[first : first + step]), LIKINGS)
            cell += LIKINGS * column
            shift = along * (across.take(cell) + down * twist.take(cell))
            marks[first : first + step] = grid.take(cell) + down * rise.take(cell) + shift
        return marks.T

    def means(self, population: Population) -> Array:
        """Segments by products: the mean expected mark."""
        return _means(self, population).copy()

    def gain(self, population: Population) -> float:
        """The points on the ballot that one point of personal taste comes to."""
        traits, unit = typical_people(population.n_traits + 1), self.scale.unit
        felt = [_personal(unit * each.liking(traits[:, 1 : 1 + each.n_traits])) for each in population.tastes]
        if self.is_exact or max(felt) < 1e-12 * unit**2:
            return 1.0
        marked = [_personal(self.marks(each)) for each in self.typical(population)]
        return float(np.sqrt(population.shares @ marked / (population.shares @ felt)))

    def typical(self, population: Population) -> list[Array]:
        """For each segment, the liking of a fixed sample of its members."""
        traits = typical_people(population.n_traits + 1)
        generosity = population.generosity * traits[:, 0]
        return [
            self.scale.unit * population.liking(np.full(len(traits), index), traits[:, 1:], generosity)
            for index in range(len(population.shares))
        ]

    def _on_grid(self, values: Array, points: int) -> tuple[NDArray[np.intp], Array]:
        place = (values / (self.scale.high - self.scale.low) + 0.5) * (points - 1)
        below = place.clip(0, points - 2).astype(np.intp)
        return below, place - below


@lru_cache(maxsize=128)
def _means(ballot: Ballot, population: Population) -> Array:
    shifts = [(ballot.marks(each) - each).mean(axis=0) for each in ballot.typical(population)]
    return ballot.scale.unit * population.means + shifts


@lru_cache(maxsize=64)
def _surface(ballot: Ballot) -> tuple[Array, Array, Array, Array]:
    """The expected marks on the grid, and their steps to the next level, the next liking and both."""
    grid = (_shifts(ballot).T + np.linspace(ballot.scale.low, ballot.scale.high, LIKINGS)).ravel()
    across = grid[LIKINGS:] - grid[:-LIKINGS]
    return grid, across, np.diff(grid), np.diff(across)


def _personal(liking: Array) -> float:
    return float((liking - liking.mean(axis=0)).var(axis=1).mean())


@lru_cache(maxsize=64)
def _shifts(ballot: Ballot) -> Array:
    """Likings by levels: the expected mark less the liking."""
    behaviour, scale, others = ballot.behaviour, ballot.scale, max(ballot.protocol.products - 1, 1)
    servings, reach = ballot.protocol.servings(behaviour.recovery), (scale.high - scale.low) / 2
    tasted, first = np.tile(servings, (2 * -(-SERVINGS // len(servings) // 2), 1)).T
    rng, quantiles = np.random.default_rng(0), ndtri(0.5 + (np.arange(len(tasted) // 2) + 0.5) / len(tasted))

    def normal() -> Array:
        half = rng.permutation(quantiles) * rng.choice([-1, 1], len(quantiles))
        return np.append(half, -half)  # mirrored, so that whatever is linear comes out exactly

    def factor(sd: float) -> Array:
        drawn = np.exp(sd * normal())
        return drawn / drawn.mean()

    tau, scale_use, sitting_mood = (
        behaviour.tau * factor(behaviour.tau_between),
        factor(behaviour.scale_use),
        behaviour.sitting_mood * normal(),
    )
    traits = {
        name: factor(sd) if name in PROPORTIONAL else sd * normal()
        for name in EVOLVING
        for sd in [getattr(behaviour, name).between]
    }

    def now(name: str, back: int = 0) -> Array:
        setting, fatigue = (
            getattr(behaviour, name),
            behaviour.fatigue * -np.expm1(-(tasted - back).clip(0) / tau),
        )
        value = setting.initial + (setting.final - setting.initial) * fatigue
        return value * traits[name] if name in PROPORTIONAL else value + traits[name]

    def felt(liking: Array, back: int) -> Array:
        value = level + scale_use * (liking + now("inconsistency", back) * normal() - level)
        return value * np.minimum(now("sensitivity", back), 1) + now("mood", back) + sitting_mood

    liking, level = (
        np.linspace(-reach, reach, LIKINGS)[:, None, None],
        np.linspace(-reach, reach, LEVELS)[:, None],
    )
    before = level + (level - liking) / others + USUAL_SPREAD * scale.unit * normal()
    change = (value := felt(liking, 0)) - felt(before, 1)
    context = (now("contrast") + now("exaggeration") * np.abs(change)) * change
    value += np.where(first, now("first_bonus") + now("first_query") * normal(), context)
    marks = (value.clip(-reach, reach) if behaviour.clipping else value) + scale.middle
    if behaviour.rounding and not scale.line:
        marks = category(marks.ravel(), scale.low, borders(scale, behaviour.uneven)).reshape(marks.shape)
    return (marks.mean(axis=2) - scale.middle) * (1 - behaviour.careless) - liking[:, :, 0]
