"""The incremental E-step of Browne et al.: one sweep over the columns, with one inverse a component."""

import numpy as np

from panelsim.runtime.limits import MAX_RATINGS, check_limit
from panelsim.segmentation.mixture.exact import LOG_2PI
from panelsim.segmentation.mixture.parameters import (
    Array,
    Moments,
    Parameters,
    diagonal_matrices,
    diagonals,
    moments_about,
)
from panelsim.segmentation.mixture.table import IncompleteTable


class ColumnStep:
    """Keeps a mean and a covariance for the missing values, and moves both towards the exact ones.

    A call gives Neal and Hinton's bound on the log-likelihood, which is tight once the sweeps settle.
    """

    can_jump = False  # what it keeps belongs to the last parameters

    def __init__(self, table: IncompleteTable) -> None:
        self.table = table
        self.filled: Array = np.empty(0)  # components x rows x columns
        self.doubt: Array = np.empty(0)  # components x patterns x columns x columns; 0 where observed

    def __call__(self, parameters: Parameters) -> tuple[float, Moments]:
        if not self.filled.size:
            self._begin(parameters)
        precisions = np.asarray(np.linalg.inv(parameters.covariances.matrices), float)
        for column in range(self.table.values.shape[1]):
            self._update(column, parameters.means, precisions)
        residuals = self.filled - parameters.means[:, None]
        terms = np.log(parameters.weights)[:, None] + self._bounds(residuals, precisions)
        bound = np.logaddexp.reduce(terms, axis=0)
        membership = np.exp(terms - bound)
        by_pattern = np.add.reduceat(membership[:, self.table.rows], self.table.row_bounds[:-1], axis=1)
        weighted = membership[:, :, None] * residuals
        squares = weighted.mT @ residuals + np.einsum("gk,gkij->gij", by_pattern, self.doubt)
        moments = moments_about(parameters.means, membership.sum(axis=1), weighted.sum(axis=1), squares)
        return float(bound.sum()), moments

    def _begin(self, parameters: Parameters) -> None:
        table, matrices = self.table, parameters.covariances.matrices
        check_limit(len(table.patterns) * matrices.size, MAX_RATINGS, "covariances for the column E-step")
        self.filled = np.where(table.observed, table.values, parameters.means[:, None])
        self.doubt = diagonal_matrices(diagonals(matrices)[:, None] * ~table.patterns)

    def _update(self, column: int, means: Array, precisions: Array) -> None:
        """Regress one column on all the others, wherever it is missing."""
        variance = 1 / precisions[:, column, column, None]
        slopes = -precisions[:, column] * variance
        slopes[:, column] = 0
        rows, patterns = ~self.table.observed[:, column], ~self.table.patterns[:, column]
        explained = np.einsum("gni,gi->gn", self.filled[:, rows] - means[:, None], slopes)
        self.filled[:, rows, column] = means[:, column, None] + explained
        shared = np.einsum("gkij,gj->gki", self.doubt[:, patterns], slopes)
        shared[:, :, column] = variance + np.einsum("gki,gi->gk", shared, slopes)
        self.doubt[:, patterns, column] = shared
        self.doubt.mT[:, patterns, column] = shared

    def _bounds(self, residuals: Array, precisions: Array) -> Array:
        """Components by rows: the expected log density of the completed row, plus the gaps' entropy."""
        patterns = self.table.patterns
        by_pattern = (
            np.linalg.slogdet(precisions)[1][:, None]
            + np.linalg.slogdet(self.doubt + diagonal_matrices(patterns.astype(float)))[1]
            - np.einsum("gij,gkij->gk", precisions, self.doubt)
            + (~patterns).sum(axis=1)
            - patterns.sum(axis=1) * LOG_2PI
        )
        distances = ((residuals @ precisions) * residuals).sum(axis=2)
        return (by_pattern[:, self.table.pattern_of_row] - distances) / 2
