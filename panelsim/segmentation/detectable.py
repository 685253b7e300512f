"""How far apart two equal segments must be for a study of this size to report them."""

import numpy as np
from numpy.typing import NDArray

from panelsim.segmentation.threshold.rule import LEAST_DISTANCE, hurdle

EFFICIENCY = 0.85  # the share of a distance that survives rounding and uneven scale use
SURE = 0.84  # the normal quantile for detection four times in five


def detectable_separation(matrix: NDArray[np.float64]) -> float:
    """In scale points, as the RMS difference between centred profiles. Infinite if none would do.

    The evidence that the rule weighs has a mean of about n times the Kullback-Leibler divergence
    between the mixture and the closest normal distribution, and twice that as its variance.
    """
    n, products = matrix.shape
    residual = matrix - np.nanmean(matrix, axis=0)
    residual -= np.nanmean(residual, axis=1, keepdims=True)
    contrasts = (~np.isnan(matrix)).sum(axis=1) - 1
    noise = np.sqrt(np.nansum(residual**2) / contrasts.sum())

    # The squared distance that one assessor sees depends on which products they get.
    rng, each = np.random.default_rng(0), round(contrasts.mean()) + 1
    difference = rng.standard_normal((100, products))
    difference = (difference - difference.mean(axis=1, keepdims=True)) / difference.std(axis=1, keepdims=True)
    seen = np.sqrt(each * difference[:, :each].var(axis=1))

    # Segments hide among smooth differences in taste, which widen the spread along their direction.
    linked = _mean_squared_correlation(residual / (noise or 1))
    seen /= np.sqrt(1 + (each - 1) * linked)
    whole = np.sqrt(products / (1 + (products - 1) * linked))

    gaps = np.geomspace(0.1, 10, 120)  # in SDs of noise
    evidence = n * _divergence(EFFICIENCY * gaps[:, None] * seen).mean(axis=1)
    enough = (evidence - SURE * np.sqrt(2 * evidence) > hurdle(n, 2, n_factors=1)) & (
        EFFICIENCY * gaps * whole > 1.1 * LEAST_DISTANCE
    )
    return float(noise * gaps[enough.argmax()]) if enough.any() else np.inf


def _mean_squared_correlation(residual: NDArray[np.float64]) -> float:
    """Between two products, beyond sampling noise and what centring each assessor brings about."""
    rated, filled = (~np.isnan(residual)).astype(float), np.nan_to_num(residual)
    pairs = np.triu_indices(residual.shape[1], 1)
    counts, sums, squares = ((each.T @ each)[pairs] for each in (rated, filled, filled**2))
    excess = (sums - counts * sums.sum() / counts.sum()) ** 2 - squares
    return max(float(excess.sum() / (counts**2).sum()), 0)


def _divergence(distance: NDArray[np.float64]) -> NDArray[np.float64]:
    """From an equal mixture of two unit normals, this far apart, to the normal with its variance."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(31)
    half = distance[..., None] / 2
    information = np.log(2) - np.logaddexp(0, -2 * half * (half + nodes)) @ weights / weights.sum()
    return np.maximum(np.log1p(distance**2 / 4) / 2 - information, 0)
