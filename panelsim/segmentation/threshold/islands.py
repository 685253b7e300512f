"""Segments so far apart that counting people shows them: few stand in the valley between two crowds.

The latent scale closes such valleys, since smooth taste explains any heap of marks as a wide category.
So this works on the marks themselves, and asks for a valley deeper than a bend or an end of the scale makes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtr

from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import EVEN_HALVES, Model
from panelsim.ratings.taste.tastes import Tastes
from panelsim.segmentation.threshold.groups import even_steps, plain_classes
from panelsim.segmentation.threshold.neighbours import neighbours, placed_between

DEEP = 1 / 2  # the people in a deep valley, over those at the lower peak beside it
VALLEY_ALPHA = 0.05
WINDOW = 1 / 3  # of the distance between two classes


@dataclass(frozen=True)
class Islands:
    model: Model
    island_of_class: NDArray[np.intp]
    p_value: float  # that the plainest valley is not deep


def find_islands(tastes: Tastes) -> Islands | None:
    """Neighbouring classes are one island unless there is a valley, however shallow, between them."""
    if not _leaves_room(tastes):
        return None
    marks = tastes.ballot.subset(tastes.sampled).spread_marks(np.random.default_rng([tastes.seed, 7]))
    model = plain_classes(tastes, marks, 2, tastes.most_classes)
    pairs, bridged, p_value = neighbours(model), np.zeros((model.n_classes,) * 2, bool), 1.0
    for pair, people in zip(pairs, placed_between(even_steps(marks), model, pairs), strict=True):
        p_value = min(p_value, chance_of_no_valley(people, DEEP))
        bridged[pair] = chance_of_no_valley(people, 1) > VALLEY_ALPHA
    return Islands(model, connected_components(bridged)[1], p_value)


def chance_of_no_valley(people: Array, depth: float) -> float:
    """Of so few people midway between two classes, were there `depth` times as many as at the smaller."""
    place, _, others, weight = people
    place = place[(others < 1) & (weight > 0)]
    start, middle, end = (int(np.sum(np.abs(place - each) < WINDOW / 2)) for each in (0, 0.5, 1))
    return float(bdtr(middle, middle + min(start, end), depth / (1 + depth)))


def _leaves_room(tastes: Tastes) -> bool:
    """Tastes vary in some direction as much as they would between two halves with a valley between them."""
    model = tastes.search.best()
    classes = np.sqrt(model.shares)[:, None] * (model.means - model.shares @ model.means)
    taste = np.vstack([classes, model.loadings[1:]])
    taste = (taste - taste.mean(axis=1, keepdims=True)) / np.sqrt(model.noise)
    tasted = np.mean(tastes.sample.replicates > 0)
    return bool(np.linalg.norm(taste, 2) * np.sqrt(tasted) > EVEN_HALVES / 2)
