"""The 8 families of pgmm: Σ = loadings x loadings' + diagonal noise.

The letters say whether three things are Constrained or Unconstrained: the loadings to be equal across
components, the noise to be equal across components, and the noise to be equal across columns.
"""

from dataclasses import dataclass

import numpy as np

from panelsim.segmentation.mixture.parameters import Array, Covariances, Moments, diagonal_matrices, diagonals

FACTOR_FAMILIES = ("CCC", "CCU", "CUC", "CUU", "UCC", "UCU", "UUC", "UUU")


@dataclass(frozen=True)
class FactorFamily:
    name: str
    floor: float
    factors: int

    def n_parameters(self, components: int, columns: int) -> int:
        loadings, noise, spread = (letter == "U" for letter in self.name)
        free_loadings = columns * self.factors - self.factors * (self.factors - 1) // 2
        return components**loadings * free_loadings + components**noise * columns**spread

    def update(self, moments: Moments, previous: Covariances | None) -> Covariances:
        shares = moments.counts / moments.counts.sum()
        if previous is None or previous.loadings is None or previous.noise is None:
            loadings, noise = self._begin(moments.scatter, shares)
        else:
            noise = np.maximum(previous.noise, self.floor)
            loadings, noise = self._improve(moments.scatter, shares, previous.loadings, noise)
        if self.name[1] == "C":
            noise = np.broadcast_to(shares @ noise, noise.shape)
        if self.name[2] == "C":
            noise = np.broadcast_to(noise.mean(axis=1, keepdims=True), noise.shape)
        noise = np.maximum(noise, self.floor)
        return Covariances(loadings @ loadings.mT + diagonal_matrices(noise), loadings=loadings, noise=noise)

    def _begin(self, scatter: Array, shares: Array) -> tuple[Array, Array]:
        if self.name[0] == "C":
            scatter = np.broadcast_to(np.tensordot(shares, scatter, 1), scatter.shape)
        loadings = 0.8 * principal_loadings(scatter, self.factors)  # leave some variance for the noise
        return loadings, diagonals(scatter) - (loadings**2).sum(axis=2)

    def _improve(self, scatter: Array, shares: Array, loadings: Array, noise: Array) -> tuple[Array, Array]:
        """One EM step of factor analysis on the expected covariances."""
        scaled = loadings.mT / noise[:, None]
        doubt = np.linalg.inv(np.eye(self.factors) + scaled @ loadings)
        slopes = doubt @ scaled
        cross = scatter @ slopes.mT
        second = doubt + slopes @ cross
        if self.name[0] == "U":
            loadings = cross @ np.linalg.inv(second)
        else:
            weights = shares[:, None] / noise
            left, right = np.einsum("gp,gab->pab", weights, second), np.einsum("gp,gpa->pa", weights, cross)
            loadings = np.broadcast_to(np.linalg.solve(left, right[..., None])[..., 0], loadings.shape)
        return loadings, diagonals(scatter) + ((loadings @ second - 2 * cross) * loadings).sum(axis=2)


def principal_loadings(matrices: Array, factors: int) -> Array:
    """The leading axes of each matrix, as long as their standard deviations, and with a positive sum."""
    variances, axes = np.linalg.eigh(matrices)
    loadings = (axes * np.sqrt(np.abs(variances))[:, None])[:, :, : -factors - 1 : -1]
    return loadings * np.where(loadings.sum(axis=1, keepdims=True) < 0, -1, 1)
