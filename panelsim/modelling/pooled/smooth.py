"""The smooth surface beneath the terms: a Gaussian process, which takes whatever shape they miss.

It is a sum of lines, of curves in one ingredient, and of a surface in all of them. Its settings are genes,
standard normal before the ratings are seen, which evolve with the terms.
"""

import math

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.runtime.compiled import kernel

LINES, CURVES, PARTS = 0, 1, 3
# MEAN and OWN each begin a run of one gene a part, and RELEVANCE a run of one an ingredient.
MEAN, REMAINDER, NOISE, OWN, OWN_NOISE, SCALE_USE, TRUST, LENGTH, UNEVENNESS, RELEVANCE = (
    0, 3, 4, 5, 8, 9, 10, 11, 12, 13,
)  # fmt: skip
# The median of each setting, and the SD of its logarithm. Sizes are SDs, as shares of the ratings' own.
MEDIANS = np.array([0.15, 0.1, 0.18, 0.04, 0.5, 0.08, 0.05, 0.09, 0.85, 0.1, 300.0, 0.7, 1.2])
LOG_SDS = np.array([1.3, 1.3, 1.4, 1.3, 1.5, 1.4, 1.4, 1.4, 0.4, 1.2, 1.5, 0.5, 0.6])
KNOTS = np.array([-0.5, 0.0, 0.5])


def curves_of(levels: Array) -> Array:
    """Ingredients by curves by recipes: a square and three bends, less their lines, of variance about 1."""
    x, knot = levels[:, None], KNOTS[:, None]
    bends = np.abs(x - knot) - (1 + knot**2) / 2 - x * (knot**3 - 3 * knot) / 2
    return np.ascontiguousarray(np.concatenate([2.2 * (x**2 - 1 / 3), 1.9 * bends], axis=1))


@kernel
def setting(genes: Array, which: int) -> float:
    gene = genes[which]
    if which < PARTS and gene > -5:  # people tend to differ in the ways in which the mean bends
        gene = 0.85 * gene + 0.5 * genes[OWN + which]
    return MEDIANS[which] * math.exp(LOG_SDS[which] * gene)


@kernel
def relevance(genes: Array) -> Array:
    """Each ingredient's share in the surface."""
    shares, total = np.empty(len(genes) - RELEVANCE), 0.0
    for k in range(len(shares)):
        shares[k] = math.exp(setting(genes, UNEVENNESS) * genes[RELEVANCE + k])
        total += shares[k]
    for k in range(len(shares)):
        shares[k] /= total
    return shares


@kernel
def covariances(
    genes: Array, a: Array, a_curves: Array, b: Array, b_curves: Array, rows: int, lower: bool
) -> Array:
    """Parts by the first `rows` recipes of `a` by the recipes of `b`, or their `lower` triangles."""
    shares, rate = relevance(genes), -0.5 / setting(genes, LENGTH) ** 2
    parts = np.zeros((PARTS, rows, rows if lower else b.shape[1]))
    for i in range(rows):
        size = i + 1 if lower else b.shape[1]
        for k in range(len(shares)):
            share, x = shares[k], a[k, i]
            c0, c1, c2, c3 = a_curves[k, 0, i], a_curves[k, 1, i], a_curves[k, 2, i], a_curves[k, 3, i]
            for j in range(size):
                parts[0, i, j] += 3 * share * x * b[k, j]
                parts[2, i, j] += share * (x - b[k, j]) ** 2
            for j in range(size):
                bends = c1 * b_curves[k, 1, j] + c2 * b_curves[k, 2, j] + c3 * b_curves[k, 3, j]
                parts[1, i, j] += share * (c0 * b_curves[k, 0, j] + bends)
        for j in range(size):
            parts[2, i, j] = math.exp(rate * parts[2, i, j])
    return parts


@kernel
def combined(parts: Array, genes: Array, first: int, rows: int, columns: int) -> Array:
    """The covariance of the panel's mean, if `first` is MEAN, or of people's departures, if it is OWN."""
    total = np.zeros((rows, columns))
    for part in range(PARTS):
        variance = setting(genes, first + part) ** 2
        for i in range(rows):
            for j in range(columns):
                total[i, j] += variance * parts[part, i, j]
    return total
