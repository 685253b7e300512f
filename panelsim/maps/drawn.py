"""Drawing tastes at random, to a stated mean, spread, separation and personal taste."""

from collections.abc import Callable, Sequence

import numpy as np

from panelsim.maps.responses import Array, Response
from panelsim.maps.sensory_map import SensoryMap
from panelsim.maps.tastes import (
    MapTaste,
    TableTaste,
    Taste,
    personal_variation,
    slope_units,
    ways_to_differ,
)

Segments = Callable[[float], Sequence[Taste]]  # their tastes, for any size of their differences

INTERACTION = 0.5  # SD of a drawn second-order weight


def draw_response(pieces: int, tested: Array, smooth: float, rng: np.random.Generator) -> Response:
    """A curve that bends downwards, with its corners among the levels `tested`."""
    low, high = (tested.min(), tested.max()) if np.ptp(tested) > 0 else (0, 1)
    corners = (np.arange(1, pieces) + rng.uniform(-0.4, 0.4, pieces - 1)) / pieces
    slopes = rng.normal(0, 0.5) + np.linspace(1, -1, pieces) * rng.uniform(0.5, 1.5) * (pieces > 1)
    edges = np.array([0, *(low + corners * (high - low)), 1])
    return Response.from_slopes(edges, slopes / (high - low), smooth * (high - low))


def draw_weights(ingredients: int, rng: np.random.Generator) -> Array:
    """Second-order weights: 1 for each response alone, and a random weight for each pair."""
    weights = np.triu(rng.normal(0, INTERACTION, (ingredients + 1, ingredients + 1)), 1)
    weights[0, 1:] = 1
    return weights


def common_map(responses: Sequence[Response], levels: Array, mean: float, product_sd: float) -> SensoryMap:
    """An additive map close to `responses` whose products have this mean and SD, as nearly as can be."""
    start = SensoryMap(responses)
    units = slope_units(start, levels)
    effects = start.at(levels).basis * units[:, None]
    level = effects.mean(axis=1)
    # The slopes that raise the mean by 1 while setting the products least apart.
    lift = np.linalg.solve(np.atleast_2d(np.cov(effects)) + 0.01 * np.eye(len(level)), level)
    lift /= lift @ level or 1
    pattern = start.slopes / units
    pattern -= (pattern @ level) * lift
    (fixed, shared), (_, free) = np.cov([mean * lift @ effects, pattern @ effects])
    room = max(shared**2 + free * (product_sd**2 - fixed), 0)
    size = (np.sqrt(room) - shared) / free if free > 1e-12 else 0
    return start.with_slopes((mean * lift + size * pattern) * units)


def drawn_maps(
    common: SensoryMap, levels: Array, shares: Array, personal: float, rng: np.random.Generator
) -> Segments:
    """Segments whose slopes lie around those of `common`, and people around each."""
    at, slopes = common.at(levels), common.slopes
    ways = ways_to_differ(at, levels)
    variation = personal_variation(at, ways, personal)
    departures = rng.standard_normal((len(shares), len(ways))) @ ways
    departures = _equally_apart(departures, at.liking(slopes + 1e-4 * departures))
    departures -= shares @ departures
    return lambda size: [MapTaste(at, slopes + size * each, variation) for each in departures]


def drawn_tables(
    mean: float, product_sd: float, shares: Array, personal: float, loadings: Array, rng: np.random.Generator
) -> Segments:
    """The same for products without recipes."""
    draws = rng.standard_normal((1 + len(shares), loadings.shape[1]))
    draws -= draws.mean(axis=1, keepdims=True)
    common = mean + product_sd * draws[0] / draws[0].std(ddof=1)
    departures = _equally_apart(draws[1:], 1e-4 * draws[1:])
    departures -= shares @ departures
    return lambda size: [TableTaste(common + size * each, personal, loadings) for each in departures]


def _equally_apart(departures: Array, profiles: Array) -> Array:
    """Mixed so that all pairs of segments differ alike, and a separation means the same for any seed."""
    profiles = profiles - profiles.mean(axis=0)
    mixes, sizes, _ = np.linalg.svd(profiles - profiles.mean(axis=1, keepdims=True), full_matrices=False)
    real = sizes > max(1e-2 * sizes[0], 1e-12)
    return 1e-4 * (mixes[:, real] / sizes[real]) @ mixes[:, real].T @ departures
