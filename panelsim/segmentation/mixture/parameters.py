"""What the steps of EM hand to one another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Covariances:
    """One matrix a component, with the parts that its family builds it from."""

    matrices: Array  # components x columns x columns
    axes: Array | None = None  # eigenvectors, where the components share them
    loadings: Array | None = None  # components x columns x factors
    noise: Array | None = None  # components x columns


@dataclass(frozen=True)
class Parameters:
    weights: Array
    means: Array
    covariances: Covariances


@dataclass(frozen=True)
class Moments:
    """Each component's expected size, mean, and covariance about that mean, were the table complete."""

    counts: Array
    means: Array
    scatter: Array


def moments_about(centres: Array, counts: Array, sums: Array, squares: Array) -> Moments:
    """From the weighted sums, and sums of products, of deviations from `centres`."""
    counts = np.maximum(counts, 1e-12)  # a component may lose every row
    shift = sums / counts[:, None]
    scatter = squares / counts[:, None, None] - shift[:, :, None] * shift[:, None, :]
    return Moments(counts, centres + shift, (scatter + scatter.mT) / 2)


def diagonals(matrices: Array) -> Array:
    return matrices.diagonal(axis1=-2, axis2=-1)


def diagonal_matrices(values: Array) -> Array:
    return values[..., None] * np.eye(values.shape[-1])
