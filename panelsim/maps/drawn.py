"""Drawing a population of maps at random, to a stated mean, spread, separation and personal taste."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from panelsim.errors import InputError
from panelsim.maps.combining import SecondOrder, additive, multiplicative
from panelsim.maps.population import Population, separation
from panelsim.maps.responses import Response
from panelsim.maps.sensory_map import SensoryMap
from panelsim.maps.tastes import MapTaste, personal_variation, scale_to_reach, slope_units, ways_to_differ

Array = NDArray[np.float64]

SHAPES = ("2-piece", "smoothed", "linear", "n-piece")
INTERACTION = 0.5  # SD of a drawn second-order weight


def draw_response(
    shape: str, tested: Array, pieces: int, smooth: float, rng: np.random.Generator
) -> Response:
    """A curve that bends downwards, with its corners among the levels `tested`."""
    count = {"linear": 1, "2-piece": 2}.get(shape, pieces)
    low, high = (tested.min(), tested.max()) if np.ptp(tested) > 0 else (0, 1)
    corners = (np.arange(1, count) + rng.uniform(-0.4, 0.4, count - 1)) / count
    slopes = rng.normal(0, 0.5) + np.linspace(1, -1, count) * rng.uniform(0.5, 1.5) * (count > 1)
    edges = np.array([0, *(low + corners * (high - low)), 1])
    return Response.from_slopes(edges, slopes / (high - low), smooth * (high - low) * (shape == "smoothed"))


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


def recombined(common: SensoryMap, combine: str, merging: float, rng: np.random.Generator) -> SensoryMap:
    """The same responses under another combining function, merged and tuned as in the paper."""
    count = len(common.responses)
    if combine == "additive" or count == 1:
        return replace(common, combine=additive)
    weights = np.triu(rng.normal(0, INTERACTION, (count + 1, count + 1)), 1)
    weights[0, 1:] = 1
    function = multiplicative if combine == "multiplicative" else SecondOrder(weights)
    return replace(common, combine=function, merging=merging).tuned()


def draw_population(
    common: SensoryMap, levels: Array, shares: Array, apart: float, personal: float, rng: np.random.Generator
) -> Population:
    """Segments around `common` with the separation `apart`, and people around each."""
    at, slopes = common.at(levels), common.slopes
    ways = ways_to_differ(at, levels)
    variation = personal_variation(at, ways, personal)
    departures = rng.standard_normal((len(shares), len(ways))) @ ways
    departures = _equally_apart(departures, at.liking(slopes + 1e-4 * departures))
    departures -= shares @ departures

    def population(scale: float) -> Population:
        return Population(shares, [MapTaste(at, slopes + scale * each, variation) for each in departures])

    scale = scale_to_reach(lambda scale: separation(population(scale).means), apart if len(shares) > 1 else 0)
    if scale is None:
        raise InputError(
            "panel.separation cannot be reached: these recipes and the ends of the scale do not let the "
            "segments differ that much. Lower it; half the scale's length is about the most."
        )
    return population(scale)


def _equally_apart(departures: Array, profiles: Array) -> Array:
    """Mixed so that all pairs of segments differ alike, and a separation means the same for any seed."""
    profiles = profiles - profiles.mean(axis=0)
    mixes, sizes, _ = np.linalg.svd(profiles - profiles.mean(axis=1, keepdims=True), full_matrices=False)
    real = sizes > max(1e-2 * sizes[0], 1e-12)
    return 1e-4 * (mixes[:, real] / sizes[real]) @ mixes[:, real].T @ departures
