"""One segment's taste: a prototype, and how its members vary around it.

A person is a row of standard normal `traits`. Liking here is on the maps' scale, before clipping.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from scipy.special import ndtri

from panelsim.maps.combining import additive
from panelsim.maps.ideals import Peak
from panelsim.maps.responses import Array
from panelsim.maps.sensory_map import MapAtRecipes, SensoryMap
from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import freeze

CELLS_AT_ONCE = 2**16  # keeps the working arrays in cache
BEND = 0.5  # how far the pieces of one response vary apart, against 1 for varying together

_QUANTILES = ndtri((np.arange(256) + 0.5) / 256)[:, None]
_QUANTILES /= _QUANTILES.std()


@cache
def typical_people(n_traits: int) -> Array:
    """Fixed traits with exactly the right mean and covariance, for averaging over a segment."""
    half = np.random.default_rng(0).standard_normal((max(1024, n_traits), n_traits))
    half = np.linalg.qr(half)[0] * np.sqrt(len(half))
    freeze(people := np.vstack([half, -half]))
    return people


class Taste(ABC):
    n_traits: int

    @abstractmethod
    def liking(self, traits: Array) -> Array:
        """People by products."""

    @abstractmethod
    def sample(self, generosity: float) -> Array:
        """Values by products: each column is spread as the segment's liking of that product is."""


class TableTaste(Taste):
    """Mean liking of each product, plus independent personal taste, plus factors that link products."""

    def __init__(self, means: Array, personal: float, loadings: Array) -> None:
        self._means, self._personal, self._loadings = means, personal, loadings
        self.n_traits = len(means) + len(loadings)

    def liking(self, traits: Array) -> Array:
        own, factors = np.hsplit(traits, [len(self._means)])
        return self._means + self._personal * own + factors @ self._loadings

    def sample(self, generosity: float) -> Array:
        variance = generosity**2 + self._personal**2 + (self._loadings**2).sum(axis=0)
        return self._means + _QUANTILES * np.sqrt(variance)


class MapTaste(Taste):
    """Everyone has a map with the knots of `at`, and slopes of their own: `slopes + traits @ variation`."""

    def __init__(self, at: MapAtRecipes, slopes: Array, variation: Array) -> None:
        self._at, self._slopes, self._variation = at, slopes, variation
        self.n_traits = len(variation)

    def liking(self, traits: Array) -> Array:
        if self._linear is not None:
            return self._linear[0] + traits @ self._linear[1]
        slopes = self._slopes + traits @ self._variation
        step = max(1, CELLS_AT_ONCE // (len(self._at.map.responses) * self._at.basis.shape[1]))
        return np.vstack([self._at.liking(slopes[i : i + step]) for i in range(0, len(slopes), step)])

    def sample(self, generosity: float) -> Array:
        if self._linear is not None:
            return self._linear[0] + _QUANTILES * np.hypot(
                generosity, np.linalg.norm(self._linear[1], axis=0)
            )
        if not self._variation.any():
            return self._at.liking(self._slopes[None]) + _QUANTILES * generosity
        people = typical_people(self.n_traits + 1)
        return self.liking(people[:, 1:]) + generosity * people[:, :1]

    def personal(self) -> float:
        """The SD of a member's own departure from the segment, apart from their overall level."""
        if self._linear is not None:
            return float(np.sqrt(self._linear[1].var(axis=1, ddof=1).sum()))
        sample = self.sample(0)
        return float(np.sqrt((sample - sample.mean(axis=0)).var(axis=1, ddof=1).mean()))

    def own_map(self, traits: Array) -> SensoryMap:
        return self._at.map.with_slopes(self._slopes + traits @ self._variation)

    def at(self, levels: Array) -> MapTaste:
        """The same people's taste for other recipes."""
        return MapTaste(self._at.map.at(levels), self._slopes, self._variation)

    @cached_property
    def _linear(self) -> tuple[Array, Array] | None:
        """The prototype's liking and each trait's effect, for a map in which effects simply add."""
        if self._at.map.combine is not additive or self._at.map.beta is not None:
            return None
        liking = self._at.liking(np.vstack([self._slopes, self._slopes + self._variation]))
        return liking[0], liking[1:] - liking[0]


def slope_effects(at: MapAtRecipes) -> Array:
    """Slopes by products: how liking changes with each slope."""
    slopes, step = at.map.slopes, 1e-4
    return (at.liking(slopes + step * np.eye(len(slopes))) - at.liking()) / step


def slope_units(sensory_map: SensoryMap, levels: Array) -> Array:
    """For each slope, the value that changes liking by 1 over the levels tested."""
    spans = np.ptp(levels, axis=0)
    return np.repeat(1 / np.where(spans > 0, spans, 1), [len(r.slopes) for r in sensory_map.responses])


def ways_to_differ(at: MapAtRecipes, levels: Array) -> Array:
    """Traits by slopes: tilts and bends of the responses that leave the mean over the products alone.

    Liking everything more is generosity, which belongs to behaviour and not to taste.
    """
    units = slope_units(at.map, levels)
    ways = np.zeros((len(units), len(units)))
    for piece, response in zip(at.map.pieces, at.map.responses, strict=True):
        count = piece.stop - piece.start
        if isinstance(response, Peak):  # people differ in their ideal alone
            ways[piece.start, piece] = units[piece]
        else:
            tilt = (np.hypot(BEND, count**0.5) - BEND) / count
            ways[piece, piece] = (BEND * np.eye(count) + tilt) * units[piece]
    if at.map.anchor is not None:
        return ways[ways.any(axis=1)]
    effects = ways @ slope_effects(at)
    level = effects.mean(axis=1, keepdims=True)
    level_free = np.eye(len(units)) - level @ np.linalg.pinv(level)
    # With a single slope to vary, nothing would be left.
    return level_free @ ways if (level_free @ effects).std() > 1e-6 * effects.std() else ways


def personal_variation(at: MapAtRecipes, ways: Array, personal: float) -> Array:
    """`ways`, scaled so that personal taste has the SD `personal`. Stated spreads of ideals stay."""
    slopes, stated = at.map.slopes, np.zeros_like(ways)
    for piece, response in zip(at.map.pieces, at.map.responses, strict=True):
        if isinstance(response, Peak) and response.spread is not None:
            row = ways[:, piece.start].argmax()
            stated[row, piece] = 2 * response.curvature * response.spread
            ways = ways * (np.arange(len(ways)) != row)[:, None]
    if not ways.any():
        return stated
    if stated.any():
        personal = np.sqrt(max(personal**2 - MapTaste(at, slopes, stated).personal() ** 2, 0))
    scale = scale_to_reach(lambda scale: MapTaste(at, slopes, scale * ways).personal(), personal)
    if scale is None:
        raise InputError(
            "panel.personal cannot be reached: on these recipes the map leaves people too little room to "
            "differ. Lower it, or use recipes that differ more."
        )
    return stated + scale * ways


def scale_to_reach(measure: Callable[[float], float], target: float) -> float | None:
    """The scale at which `measure`, which grows from 0 and may level off, equals `target`; else None."""
    if target == 0:
        return 0.0
    measure = cache(measure)
    small = 1e-3
    if measure(small) < 1e-12:
        return None
    guess = small * target / measure(small)
    if abs(measure(guess) - target) < 1e-6:
        return guess
    from scipy.optimize import brentq

    for low, high in ((0, 1), (1, 1.5), (1.5, 3), (3, 6)):
        if measure(high * guess) >= target:
            return brentq(lambda scale: measure(scale) - target, low * guess, high * guess, rtol=1e-5)
    return None
