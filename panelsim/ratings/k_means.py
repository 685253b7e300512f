"""k-means on a table with gaps, from which mixtures start."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def k_means(
    points: Array, seen: Array, count: int, rounds: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Each row's cluster, none of them empty. `seen` is 0 at a gap, where `points` must be 0 too."""
    squares = (points**2).sum(axis=1, keepdims=True)

    def distances(centres: Array) -> Array:
        return squares - 2 * points @ centres.T + seen @ (centres**2).T

    seeds = [int(rng.integers(len(points)))]
    for _ in range(count - 1):
        chances = distances(points[seeds]).min(axis=1).clip(1e-12)
        chances[seeds] = 0
        seeds.append(int(chances.cumsum().searchsorted(rng.random() * chances.sum())))
    labels = distances(points[seeds]).argmin(axis=1)
    labels[seeds] = np.arange(count)
    for _ in range(rounds):
        members = np.eye(count)[labels].T
        nearest = distances(members @ points / np.maximum(members @ seen, 1)).argmin(axis=1)
        if (nearest == labels).all() or not np.bincount(nearest, minlength=count).all():
            break
        labels = nearest
    return labels
