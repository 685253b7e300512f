"""Starting points for EM, each grown from a model that is already fitted."""

from collections.abc import Iterator

import numpy as np

from panelsim.ratings.k_means import k_means
from panelsim.ratings.taste.fitting import Scores, posterior
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model

FEWEST_MISFITS = 3  # fewer cannot be seen to agree with each other


def plainest(scores: Scores) -> Model:
    """One class and no taste factors."""
    rated = ~np.isnan(scores.matrix)
    means = np.nansum(scores.matrix, axis=0) / np.maximum(rated.sum(axis=0), 1)
    none, noise = np.empty((0, scores.n_products)), np.full(scores.n_products, 0.6)
    return Model.build(0.4, none, means[None], noise, np.array([0.99, 0.01]), 0.06)


def _leftover_directions(scores: Scores, model: Model) -> Array:
    """For each class, the pattern that its members' residuals share most, sized as a weak factor.

    Those who seem careless count too, since they may only have a taste that the model lacks.
    """
    known = posterior(scores, model)
    rated, directions = ~np.isnan(scores.matrix), []
    membership = (known.membership + 1e-300) / (known.membership + 1e-300).sum(axis=0)
    for mean, member, u, factors in zip(model.means, membership, known.scale_use, known.factors, strict=True):
        residual = np.where(rated, u[:, None] * scores.matrix - mean - factors.T @ model.loadings, 0)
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
    return model.changed(
        np.vstack([model.loadings[1:], principal(directions)[:1]]), model.means, model.shares
    )


def with_factor_dropped(model: Model) -> Model:
    return model.changed(principal(model.loadings[1:])[:-1], model.means, model.shares)


def with_class_split(scores: Scores, model: Model) -> Iterator[Model]:
    """Each class in turn, cut in two along its own leftover pattern."""
    for g, direction in enumerate(_leftover_directions(scores, model)):
        means = np.vstack([model.means, model.means[g] - direction])
        means[g] += direction
        shares = np.append(model.shares, model.shares[g] / 2)
        shares[g] /= 2
        yield model.changed(model.loadings[1:], means, shares)


def with_class_dropped(model: Model) -> Iterator[Model]:
    """Without each class in turn."""
    for g in range(model.n_classes):
        shares = np.delete(model.shares, g)
        yield model.changed(model.loadings[1:], np.delete(model.means, g, axis=0), shares / shares.sum())


def with_misfits_gathered(scores: Scores, model: Model) -> Iterator[Model]:
    """Those who seem careless as a class of their own, in case they agree with each other."""
    misfit = (1 - posterior(scores, model).membership.sum(axis=0)) * scores.weights
    if (count := misfit.sum()) >= FEWEST_MISFITS:
        mean = misfit @ np.nan_to_num(scores.matrix) / (misfit @ ~np.isnan(scores.matrix) + 0.5)
        means = np.vstack([model.means, mean - mean.mean() + model.means.mean()])
        yield model.changed(model.loadings[1:], means, np.append(model.shares, count / scores.size))


def principal(loadings: Array) -> Array:
    """The same covariance from orthogonal loadings, the largest first."""
    _, sizes, axes = np.linalg.svd(loadings, full_matrices=False)
    return sizes[:, None] * axes


class TasteCloud:
    """Assessors placed in the taste space of a one-class model, to be cut into starting classes."""

    def __init__(self, scores: Scores, single: Model) -> None:
        self.single = single
        loadings = single.loadings[1:]
        turn, self.sizes, self.axes = np.linalg.svd(loadings - loadings.mean(axis=1, keepdims=True), False)
        self.points = posterior(scores, single).factors[0, 1:].T @ turn * self.sizes

    def cut(self, n_classes: int, n_factors: int, rng: np.random.Generator) -> Model:
        """A few rounds of k-means. What they leave unexplained becomes the factors."""
        nearest = k_means(self.points, np.ones_like(self.points), n_classes, 8, rng)
        members = nearest == np.arange(n_classes)[:, None]
        sizes = members.sum(axis=1) + 1
        centres, shares = members @ self.points / sizes[:, None], sizes / sizes.sum()
        values, vectors = np.linalg.eigh(np.diag(self.sizes**2) - (centres.T * shares) @ centres)
        loadings = (vectors * np.sqrt(np.maximum(values, 0.02))).T[::-1][:n_factors] @ self.axes
        return self.single.changed(loadings, self.single.means + centres @ self.axes, shares)
