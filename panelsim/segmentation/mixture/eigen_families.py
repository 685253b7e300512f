"""The 14 families of mclust: Σ = volume x axes x shape x axes'.

The letters say whether volume, shape and axes are Equal across components, Variable, or the Identity.
"""

from dataclasses import dataclass

import numpy as np

from panelsim.segmentation.mixture.parameters import Array, Covariances, Moments, diagonal_matrices, diagonals

EIGEN_FAMILIES = (
    *("EII", "VII", "EEI", "VEI", "EVI", "VVI"),
    *("EEE", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV", "VVV"),
)
SHAPE_ROUNDS = 50
FIRST_AXES_ROUNDS = 20


@dataclass(frozen=True)
class EigenFamily:
    name: str
    floor: float

    def n_parameters(self, components: int, columns: int) -> int:
        copies = {"I": 0, "E": 1, "V": components}
        sizes = (1, columns - 1, columns * (columns - 1) // 2)
        return sum(copies[letter] * size for letter, size in zip(self.name, sizes, strict=True))

    def update(self, moments: Moments, previous: Covariances | None) -> Covariances:
        scatter, shares = moments.scatter, moments.counts / moments.counts.sum()
        if self.name[2] == "I":
            return Covariances(diagonal_matrices(self._spectra(diagonals(scatter), shares)))
        if self.name[2] == "V":
            variances, axes = np.linalg.eigh(scatter)
        else:
            axes = self._shared_axes(scatter, shares, previous.axes if previous else None)
            variances = diagonals(axes.T @ scatter @ axes)
        return Covariances((axes * self._spectra(variances, shares)[:, None]) @ axes.mT, axes)

    def _spectra(self, variances: Array, shares: Array) -> Array:
        """The best eigenvalues that the family allows, given each component's variances along its axes."""
        volume, shape = self.name[0], self.name[1]
        if shape == "I":
            variances = np.broadcast_to(variances.mean(axis=1, keepdims=True), variances.shape)
        if shape in {"I", volume}:
            spectra = np.broadcast_to(shares @ variances, variances.shape) if volume == "E" else variances
        else:
            fit = _equal_volumes if volume == "E" else _equal_shapes
            spectra = fit(np.maximum(variances, self.floor), shares)
        return np.maximum(spectra, self.floor)

    def _shared_axes(self, scatter: Array, shares: Array, known: Array | None) -> Array:
        """These have no closed form unless all is equal, so each M-step improves on the last."""
        if known is None or self.name == "EEE":
            axes = np.linalg.eigh(np.tensordot(shares, scatter, 1))[1]
            rounds = 0 if self.name == "EEE" else FIRST_AXES_ROUNDS
        else:
            axes, rounds = known, 1
        for _ in range(rounds):
            weights = shares[:, None] / self._spectra(diagonals(axes.T @ scatter @ axes), shares)
            if self.name[1] == "E":
                axes = np.linalg.eigh(np.tensordot(_volumes(weights)[:, 0], scatter, 1))[1]
            else:
                axes = _rotate_pairs(axes, scatter, weights)
        return axes


def _volumes(spectra: Array) -> Array:
    return np.exp(np.log(spectra).mean(axis=-1, keepdims=True))


def _equal_volumes(variances: Array, shares: Array) -> Array:
    volumes = _volumes(variances)
    return variances / volumes * (shares @ volumes)


def _equal_shapes(variances: Array, shares: Array) -> Array:
    volumes = _volumes(variances)
    for _ in range(SHAPE_ROUNDS):
        shape = shares @ (variances / volumes)
        before, volumes = volumes, (variances / shape).mean(axis=1, keepdims=True)
        if np.abs(volumes / before - 1).max() < 1e-7:
            break
    return volumes * shape


def _rotate_pairs(axes: Array, scatter: Array, weights: Array) -> Array:
    """Turn each pair of axes to the angle that minimises the weighted sum of variances along them."""
    p = len(axes)
    first, second = np.triu_indices(p, 1)
    for total in range(p):
        disjoint = (first + second) % p == total
        i, j = first[disjoint], second[disjoint]
        turned, gap = axes.T @ scatter @ axes, weights[:, j] - weights[:, i]
        across, along = 2 * turned[:, i, j], turned[:, i, i] - turned[:, j, j]
        angle = np.arctan2((gap * across).sum(axis=0), (gap * along).sum(axis=0)) / 2
        rotation = np.eye(p)
        rotation[i, i] = rotation[j, j] = np.cos(angle)
        rotation[j, i], rotation[i, j] = np.sin(angle), -np.sin(angle)
        axes = axes @ rotation
    return axes
