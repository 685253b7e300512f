"""A sensory map: one person's true liking, from −4 to 4, of every recipe."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from panelsim.maps.combining import Combine, additive
from panelsim.maps.merging import Pairs, merge
from panelsim.maps.responses import Array, Response
from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import FrozenDict

EXTREME = 4.0
USUAL_MERGING = 0.5
SIGMOID_REACH = 0.95  # the part of −4 to 4 that a tuned sigmoid uses
GRID = np.linspace(0, 1, 41)
STARTS = 6  # for each of the lowest and the highest point


def sigmoid(x: ArrayLike, beta: float) -> Array:
    """Equation 1.2 between −4 and 4."""
    return EXTREME * np.tanh(np.multiply(beta, x))


def recipe_rows(levels: ArrayLike, ingredients: int) -> Array:
    table = np.atleast_2d(np.asarray(levels, float))
    if table.shape[1:] != (ingredients,):
        raise InputError(
            f"This map has {ingredients} ingredients, but the recipes have {table.shape[-1]}. "
            "Give one row a recipe and one column an ingredient."
        )
    return table


class Anchor(NamedTuple):
    """Holds a plain sum's mean `liking` over some recipes fixed, whatever its slopes."""

    basis: tuple[float, ...]  # the mean of each piece's over those recipes
    liking: float


@dataclass(frozen=True, eq=False)
class SensoryMap:
    """Responses are combined and scaled by `lambda_`, merged, then scaled by `gamma`.

    A sigmoid of steepness `beta`, or else clipping, keeps the result within −4 to 4. `merging` is the
    merging range, one for all ingredients or one each. Left as True it is 0.5, except for a plain
    sum, which needs none. `pairs` maps two ingredients' indices to a function of their levels.
    """

    responses: Sequence[Response]
    combine: Combine = additive
    _: KW_ONLY
    merging: bool | float | Sequence[float] = True
    pairs: Pairs = field(default_factory=dict)
    lambda_: float = 1.0
    gamma: float = 1.0
    beta: float | None = None
    anchor: Anchor | None = None  # without one, liking is 0 where every level is

    def __post_init__(self) -> None:
        vars(self).update(responses=tuple(self.responses), pairs=FrozenDict(self.pairs))

    def __call__(self, levels: ArrayLike) -> Array:
        """The liking of one recipe, or of a row each. Levels run from 0 (absent) to 1 (far too much)."""
        liking = self.unclipped(levels).clip(-EXTREME, EXTREME)
        return liking if np.ndim(levels) > 1 else liking[0]

    def merged(self, levels: ArrayLike) -> Array:
        """The map before gamma and the sigmoid, where both of the paper's invariants hold."""
        merged = self.at(levels).merged()[0]
        return merged if np.ndim(levels) > 1 else merged[0]

    def at(self, levels: ArrayLike) -> MapAtRecipes:
        return MapAtRecipes(self, recipe_rows(levels, len(self.responses)))

    def unclipped(self, levels: ArrayLike) -> Array:
        return self.at(levels).liking()[0]

    def tuned(self) -> SensoryMap:
        """This map with its whole range twice that of single ingredients, and just reaching −4 or 4."""
        return _tune(self)

    @property
    def reach(self) -> float | Sequence[float] | None:
        """The merging range, or None without merging."""
        if self.merging is True:
            plain_sum = self.combine is additive and self.lambda_ == 1 and not self.pairs
            return None if plain_sum else USUAL_MERGING
        return None if self.merging is False else self.merging

    @property
    def slopes(self) -> Array:
        """The slope of every piece of every response. People of one segment differ in these."""
        return np.concatenate([response.slopes for response in self.responses])

    @property
    def pieces(self) -> list[slice]:
        """Where each response lies in `slopes`."""
        ends = np.cumsum([len(response.slopes) for response in self.responses]).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def with_slopes(self, slopes: Array) -> Self:
        responses = [
            Response.from_slopes(response.edges, slopes[piece], response.smooth)
            for response, piece in zip(self.responses, self.pieces, strict=True)
        ]
        return replace(self, responses=responses)


class MapAtRecipes:
    """A map made ready for fixed recipes, so that many people's slopes can be tried on them at once."""

    def __init__(self, sensory_map: SensoryMap, levels: Array) -> None:
        self.map, self._slopes, self._pieces = sensory_map, sensory_map.slopes, sensory_map.pieces
        self.basis = np.vstack(
            [each.basis(k) for each, k in zip(sensory_map.responses, levels.T, strict=True)]
        )
        self._merge = merge(levels, sensory_map.reach, sensory_map.pairs)
        self._combined = sensory_map.lambda_ * self._merge.combined
        weights = self._merge.singles + (self._combined if sensory_map.combine is additive else 0)
        self._linear = self.basis * np.repeat(weights, [len(r.slopes) for r in sensory_map.responses], axis=0)
        self._constant = self._merge.known
        if sensory_map.anchor is not None:
            self._linear -= np.array(sensory_map.anchor.basis)[:, None]
            self._constant = self._constant + sensory_map.anchor.liking

    def merged(self, slopes: Array | None = None) -> Array:
        """People by recipes, from people by slopes. By default the one person is the map itself."""
        slopes = self._slopes[None] if slopes is None else slopes
        merged = slopes @ self._linear
        merged += self._constant
        if self.map.combine is not additive:
            singles = np.empty((len(self._pieces), *merged.shape))
            for single, piece in zip(singles, self._pieces, strict=True):
                np.matmul(slopes[:, piece], self.basis[piece], out=single)
            merged += self._combined * self.map.combine(singles)
            if not np.isfinite(merged).all():
                raise InputError(
                    "The map's combining function gave a value that is not a finite number. "
                    "Make it work for negative responses and for 0 too."
                )
        return merged

    def liking(self, slopes: Array | None = None) -> Array:
        """As `merged`, after gamma and any sigmoid but before clipping."""
        scaled = self.map.gamma * self.merged(slopes)
        return scaled if self.map.beta is None else sigmoid(scaled, self.map.beta)


def _tune(sensory_map: SensoryMap) -> SensoryMap:
    """Without merging lambda scales single ingredients too and cannot change the factor, so it stays."""
    reach = sensory_map.reach
    tuned = replace(sensory_map, merging=False if reach is None else reach)
    candidates = _candidates(tuned)
    for _ in range(1 if reach is None else 3):
        candidates = np.vstack([candidates, _extremes(tuned, candidates)])
        if reach is not None:
            tuned = replace(tuned, lambda_=_doubling_lambda(tuned, candidates))
    furthest = float(np.abs(tuned.merged(candidates)).max())
    if furthest == 0:
        raise InputError("A map that is 0 everywhere cannot be tuned. Give an ingredient a response.")
    top = EXTREME if tuned.beta is None else np.arctanh(SIGMOID_REACH) / tuned.beta
    return replace(tuned, gamma=float(top / furthest))


def _doubling_lambda(sensory_map: SensoryMap, candidates: Array) -> float:
    from scipy.optimize import brentq  # slow to import

    wanted = 2 * np.ptp([response(_steps(sensory_map)) for response in sensory_map.responses])
    fixed = replace(sensory_map, lambda_=0.0).merged(candidates)
    scaled = replace(sensory_map, lambda_=1.0).merged(candidates) - fixed
    if np.ptp(scaled) == 0 or np.ptp(fixed) >= wanted:
        raise InputError(
            "No lambda gives this map twice the range of its single ingredients. "
            "Leave tuning off, and set lambda and gamma yourself."
        )
    largest = 2 * wanted / np.ptp(scaled)
    return brentq(lambda scale: np.ptp(fixed + scale * scaled) - wanted, 0, largest, xtol=1e-9 * largest)


def _steps(sensory_map: SensoryMap) -> Array:
    """Levels worth trying: a grid, and the corners where piecewise curves have their extremes."""
    return np.unique(np.concatenate([GRID, *(response.edges for response in sensory_map.responses)]))


def _candidates(sensory_map: SensoryMap) -> Array:
    """Random recipes, some with ingredients left out and some made of corners."""
    rng, shape = np.random.default_rng(0), (500, len(sensory_map.responses))
    sparse = rng.random(shape) * (rng.random(shape) < rng.random((shape[0], 1)))
    corners = np.column_stack([rng.choice(response.edges, shape[0]) for response in sensory_map.responses])
    return np.vstack([rng.random(shape), sparse, corners])


def _extremes(sensory_map: SensoryMap, candidates: Array) -> Array:
    """From the lowest and highest candidates, move one ingredient at a time to its best level."""
    ranked, steps = np.argsort(sensory_map.merged(candidates)), _steps(sensory_map)
    points = candidates[np.concatenate([ranked[:STARTS], ranked[-STARTS:]])]
    direction = np.repeat([-1, 1], STARTS)[:, None]
    for ingredient in list(range(points.shape[1])) * 2:
        trials = np.repeat(points, len(steps), axis=0)
        trials[:, ingredient] = np.tile(steps, len(points))
        values = sensory_map.merged(trials).reshape(len(points), -1)
        points[:, ingredient] = steps[(direction * values).argmax(axis=1)]
    return points
