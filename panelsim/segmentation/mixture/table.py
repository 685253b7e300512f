"""A table with gaps, its rows grouped by which columns they have."""

import numpy as np

from panelsim.segmentation.mixture.parameters import Array


class IncompleteTable:
    """Rows with the same pattern share one matrix inverse, and only the patterns that occur count."""

    def __init__(self, values: Array) -> None:
        self.values = np.array(values, dtype=float, order="C")
        self.observed = ~np.isnan(self.values)
        packed = np.packbits(self.observed, axis=1)
        _, first, self.pattern_of_row = np.unique(
            packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
        )
        self.patterns = self.observed[first]
        self.rows = np.argsort(self.pattern_of_row, kind="stable")
        self.row_bounds = np.r_[0, np.bincount(self.pattern_of_row).cumsum()]
        self.columns = np.ascontiguousarray(np.nonzero(self.patterns)[1])
        self.column_bounds = np.r_[0, self.patterns.sum(axis=1).cumsum()]

    def variance_floor(self) -> float:
        """The variance at which a Gaussian's peak gives one step of the scale a probability of 1.

        Any narrower, and a component would be rewarded for sitting on tied ratings.
        """
        levels = [np.unique(column[~np.isnan(column)]) for column in self.values.T]
        varied = [each for each in levels if len(each) > 1]
        step = min((np.median(np.diff(each)) for each in varied), default=1.0)
        spread = min((each.var() for each in varied), default=1.0)
        return float(max(step**2 / (2 * np.pi), 1e-6 * spread))
