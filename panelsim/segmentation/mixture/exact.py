"""The exact E-step, and what it says about the values that are missing.

For a row with observed columns o, let P be the inverse of Σ[o, o] and a = P (x - μ)[o], both padded
with zeros. The completed row then has mean μ + Σa and covariance Σ - ΣPΣ. So the loop over rows needs
only sums of a and of aa' - P, and Σ is applied once at the end.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from panelsim.runtime.compiled import kernel
from panelsim.segmentation.mixture.parameters import Array, Moments, Parameters, diagonals, moments_about
from panelsim.segmentation.mixture.table import IncompleteTable

Indices = NDArray[np.intp]

LOG_2PI = math.log(2 * math.pi)
CELLS_AT_ONCE = 2_000_000


class ExactStep:
    """Call it with parameters for their log-likelihood and the expected moments."""

    can_jump = True

    def __init__(self, table: IncompleteTable) -> None:
        self.table = table

    def __call__(self, parameters: Parameters) -> tuple[float, Moments]:
        log_density, membership, sums, squares = _scan(self.table, parameters)
        counts, matrices = membership.sum(axis=0), parameters.covariances.matrices
        squares = matrices @ squares @ matrices + counts[:, None, None] * matrices
        sums = (matrices @ sums[:, :, None])[:, :, 0]
        return float(log_density.sum()), moments_about(parameters.means, counts, sums, squares)


def posterior(table: IncompleteTable, parameters: Parameters) -> tuple[Array, Array]:
    """Each row's log density, and its probability of each component."""
    return _scan(table, parameters)[:2]


def conditionals(table: IncompleteTable, parameters: Parameters) -> Iterator[tuple[Indices, Array, Array]]:
    """Yield some rows, their a, and their cells' variances; the last two are components x rows x columns."""
    matrices = parameters.covariances.matrices[:, None]
    identity = np.eye(table.values.shape[1])
    for rows in np.array_split(table.rows, len(table.rows) * matrices.size // CELLS_AT_ONCE + 1):
        used, pattern = np.unique(table.pattern_of_row[rows], return_inverse=True)
        both = table.patterns[used, :, None] & table.patterns[used, None, :]
        inverses = np.linalg.inv(np.where(both, matrices, identity)) * both
        residuals = np.nan_to_num(table.values[rows] - parameters.means[:, None])
        variances = diagonals(matrices) - ((matrices @ inverses) * matrices).sum(axis=-1)
        yield rows, (inverses[:, pattern] @ residuals[..., None])[..., 0], variances[:, pattern]


def _scan(table: IncompleteTable, parameters: Parameters) -> tuple[Array, Array, Array, Array]:
    (n, p), count = table.values.shape, len(parameters.weights)
    matrices = parameters.covariances.matrices
    distinct = np.array(matrices[:1] if (matrices == matrices[0]).all() else matrices, order="C")
    results = np.empty(n), np.empty((n, count)), np.zeros((count, p)), np.zeros((count, p, p))
    scratch = np.empty((len(distinct), p, p)), np.empty((count, p)), np.empty((3, max(count, p)))
    groups = table.rows, table.row_bounds, table.columns, table.column_bounds
    means = np.array(parameters.means, order="C")
    _scan_patterns(table.values, *groups, np.log(parameters.weights), means, distinct, *scratch, *results)
    return results


@kernel
def _invert(matrix: Array, columns: Indices, inverse: Array) -> float:
    """Invert the part of `matrix` in `columns` by Gauss-Jordan, and return its log-determinant."""
    k = len(columns)
    for i in range(k):
        for j in range(k):
            inverse[i, j] = matrix[columns[i], columns[j]]
    log_determinant = 0.0
    for c in range(k):
        log_determinant += math.log(inverse[c, c])
        scale = 1.0 / inverse[c, c]
        inverse[c, c] = 1.0
        for j in range(k):
            inverse[c, j] *= scale
        for i in range(k):
            if i != c:
                multiple = inverse[i, c]
                inverse[i, c] = 0.0
                for j in range(k):
                    inverse[i, j] -= multiple * inverse[c, j]
    return log_determinant


@kernel
def _scan_patterns(
    values: Array,
    rows: Indices,
    row_bounds: Indices,
    all_columns: Indices,
    column_bounds: Indices,
    log_weights: Array,
    means: Array,
    matrices: Array,
    inverses: Array,
    solved: Array,
    scratch: Array,
    log_density: Array,
    membership: Array,
    sums: Array,
    squares: Array,
) -> None:
    """`matrices` holds one covariance for each component, or one for all."""
    count, distinct = len(means), len(matrices)
    constants, residual, terms = scratch[0], scratch[1], scratch[2]
    for pattern in range(len(row_bounds) - 1):
        columns = all_columns[column_bounds[pattern] : column_bounds[pattern + 1]]
        k = len(columns)
        for g in range(distinct):
            constants[g] = _invert(matrices[g], columns, inverses[g]) + k * LOG_2PI
        for place in range(row_bounds[pattern], row_bounds[pattern + 1]):
            row, top = rows[place], -math.inf
            for g in range(count):
                own = g % distinct
                for i in range(k):
                    residual[i] = values[row, columns[i]] - means[g, columns[i]]
                distance = constants[own]
                for i in range(k):
                    total = 0.0
                    for j in range(k):
                        total += inverses[own, i, j] * residual[j]
                    solved[g, i] = total
                    distance += total * residual[i]
                terms[g] = log_weights[g] - 0.5 * distance
                if terms[g] > top:
                    top = terms[g]
            density = 0.0
            for g in range(count):
                terms[g] = math.exp(terms[g] - top)
                density += terms[g]
            log_density[row] = top + math.log(density)
            for g in range(count):
                own, share = g % distinct, terms[g] / density
                membership[row, g] = share
                for i in range(k):
                    sums[g, columns[i]] += share * solved[g, i]
                    for j in range(k):
                        excess = solved[g, i] * solved[g, j] - inverses[own, i, j]
                        squares[g, columns[i], columns[j]] += share * excess
