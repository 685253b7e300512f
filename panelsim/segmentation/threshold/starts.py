"""Starting points for EM, each grown from a model that is already fitted."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.k_means import k_means
from panelsim.segmentation.threshold.model import Model, Scores, posterior

Array = NDArray[np.float64]


def plainest(scores: Scores) -> Model:
    """One segment and no taste factors."""
    rated = ~np.isnan(scores.matrix)
    means = np.nansum(scores.matrix, axis=0) / np.maximum(rated.sum(axis=0), 1)
    noise = np.full(scores.n_products, 0.6)
    return Model.build(
        0.4, np.empty((0, scores.n_products)), means[None], noise, np.array([0.99, 0.01]), 0.06
    )


def _changed(model: Model, loadings: Array, means: Array, shares: Array) -> Model:
    effects, noise, old_shares, tail = model.unpack()
    careless = max(old_shares[-1], 0.005)
    return Model.build(effects[0, 0], loadings, means, noise, np.append(shares, careless), tail)


def _leftover_directions(scores: Scores, model: Model) -> Array:
    """For each segment, the pattern that its members' residuals share most, sized as a weak factor."""
    known = posterior(scores, model)
    rated, directions = ~np.isnan(scores.matrix), []
    for mean, member, u, factors in zip(
        model.means, known.membership, known.scale_use, known.factors, strict=True
    ):
        residual = np.nan_to_num(u[:, None] * scores.matrix - mean - factors.T @ model.loadings)
        weighted = member * scores.weights
        covariance = (residual.T * weighted) @ residual / ((rated.T * weighted) @ rated + 10)
        np.fill_diagonal(covariance, 0)
        # Fitting a level leaves negative covariances everywhere, which is no pattern.
        covariance -= covariance.mean(axis=0)
        covariance -= covariance.mean(axis=1, keepdims=True)
        values, vectors = np.linalg.eigh(covariance)
        direction = vectors[:, -1] * np.sign(vectors[0, -1] or 1)
        directions.append(direction * np.sqrt(max(values[-1], 0.1)))
    return np.array(directions)


def with_factor_added(scores: Scores, model: Model) -> Model:
    directions = _leftover_directions(scores, model) * np.sqrt(model.shares)[:, None]
    loadings = np.vstack([model.loadings[1:], _principal(directions)[:1]])
    return _changed(model, loadings, model.means, model.shares)


def with_factor_dropped(model: Model) -> Model:
    return _changed(model, _principal(model.loadings[1:])[:-1], model.means, model.shares)


def with_segment_split(scores: Scores, model: Model) -> Iterator[Model]:
    """Each segment in turn, cut in two along its own leftover pattern."""
    for g, direction in enumerate(_leftover_directions(scores, model)):
        means = np.vstack([model.means, model.means[g] - direction])
        means[g] += direction
        shares = np.append(model.shares, model.shares[g] / 2)
        shares[g] /= 2
        yield _changed(model, model.loadings[1:], means, shares)


def _principal(loadings: Array) -> Array:
    """The same covariance from orthogonal loadings, the largest first."""
    _, sizes, axes = np.linalg.svd(loadings, full_matrices=False)
    return sizes[:, None] * axes


class TasteCloud:
    """Assessors placed in the taste space of a one-segment model, to be cut into starting segments."""

    def __init__(self, scores: Scores, single: Model) -> None:
        self.single = single
        loadings = single.loadings[1:]
        turn, self.sizes, self.axes = np.linalg.svd(loadings - loadings.mean(axis=1, keepdims=True), False)
        self.points = posterior(scores, single).factors[0, 1:].T @ turn * self.sizes

    def cut(self, n_segments: int, n_factors: int, rng: np.random.Generator) -> Model:
        """A few rounds of k-means from random centres. What they leave unexplained becomes the factors."""
        nearest = k_means(self.points, np.ones_like(self.points), n_segments, 8, rng)
        members = nearest == np.arange(n_segments)[:, None]
        sizes = members.sum(axis=1) + 1
        centres = members @ self.points / sizes[:, None]
        shares = sizes / sizes.sum()
        values, vectors = np.linalg.eigh(np.diag(self.sizes**2) - (centres.T * shares) @ centres)
        loadings = (vectors * np.sqrt(np.maximum(values, 0.02))).T[::-1][:n_factors] @ self.axes
        return _changed(self.single, loadings, self.single.means + centres @ self.axes, shares)
