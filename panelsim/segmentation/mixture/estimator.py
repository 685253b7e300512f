"""`IncompleteMixture`, the scikit-learn face of the EM loop."""

import warnings
from collections.abc import Iterator
from itertools import islice
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from panelsim.ratings.em import Climb, best_climb
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_PRODUCTS, check_limit
from panelsim.runtime.progress import progress
from panelsim.segmentation.mixture.by_column import ColumnStep
from panelsim.segmentation.mixture.eigen_families import EIGEN_FAMILIES, EigenFamily
from panelsim.segmentation.mixture.exact import ExactStep, conditionals, posterior
from panelsim.segmentation.mixture.factor_families import FACTOR_FAMILIES, FactorFamily, principal_loadings
from panelsim.segmentation.mixture.parameters import Array, Parameters
from panelsim.segmentation.mixture.starts import Labels, partition_moments, partitions
from panelsim.segmentation.mixture.steps import Family, MixtureSteps
from panelsim.segmentation.mixture.table import IncompleteTable

TRIAL_ITERATIONS, FINALISTS = 14, 3
FAMILIES = EIGEN_FAMILIES + FACTOR_FAMILIES
E_STEPS: dict[str, type[ExactStep | ColumnStep]] = {"exact": ExactStep, "column": ColumnStep}


class IncompleteMixture(DensityMixin, BaseEstimator):
    """A Gaussian mixture fitted by maximum likelihood to a table in which NaN marks the gaps.

    `covariance` is one of mclust's 14 families (such as "EEE") or pgmm's 8 (such as "CCU", with
    `n_factors` factors). `e_step` is "exact" or "column". No variance falls below `variance_floor`,
    which by default suits the step between the table's values. EM stops when a round of steps gains
    less than `tol` a row.

    Fitting sets `weights_`, `means_`, `covariances_`, `loadings_`, `noise_variances_` (None unless the
    family has factors), `log_likelihood_`, `n_parameters_`, `variance_floor_`, `converged_` and `n_iter_`.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance: str = "CCU",
        n_factors: int = 1,
        e_step: str = "exact",
        n_init: int = 10,
        variance_floor: float | str = "auto",
        tol: float = 1e-6,
        max_iter: int = 2000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_components = n_components
        self.covariance = covariance
        self.n_factors = n_factors
        self.e_step = e_step
        self.n_init = n_init
        self.variance_floor = variance_floor
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: object = None, *, start: ArrayLike | None = None) -> Self:
        """`start`, a group label for each row, replaces the random starts. `y` is ignored."""
        self._check_settings()
        table = self._table(X, fitting=True)
        self._check_table(table)
        count, columns = self.n_components, table.values.shape[1]
        floor = table.variance_floor() if self.variance_floor == "auto" else float(self.variance_floor)
        family: Family = (
            FactorFamily(self.covariance, floor, self.n_factors)
            if self.covariance in FACTOR_FAMILIES
            else EigenFamily(self.covariance, floor)
        )
        best = best_climb(self._climbs(table, family, start), TRIAL_ITERATIONS, self.max_iter, FINALISTS)
        self._parameters, parts = best.point, best.point.covariances
        self.log_likelihood_ = float(posterior(table, best.point)[0].sum())
        if not np.isfinite(self.log_likelihood_):
            raise InputError(
                "The mixture's variances collapsed. Raise variance_floor or use fewer components."
            )
        self.weights_, self.means_ = best.point.weights, best.point.means
        self.covariances_, self.noise_variances_ = parts.matrices, parts.noise
        self.loadings_ = (
            principal_loadings(parts.matrices, self.n_factors) if parts.loadings is None else parts.loadings
        )
        self.n_parameters_ = count - 1 + count * columns + family.n_parameters(count, columns)
        self.variance_floor_, self.converged_, self.n_iter_ = floor, best.converged, best.iterations
        if not best.converged:
            warnings.warn("EM stopped before converging. Raise max_iter.", ConvergenceWarning, stacklevel=2)
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> NDArray[np.intp]:
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        """Each row's likeliest component, from 0."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: ArrayLike) -> Array:
        return posterior(self._table(X), self._parameters)[1]

    def score_samples(self, X: ArrayLike) -> Array:
        """The log density of each row's observed values."""
        return posterior(self._table(X), self._parameters)[0]

    def score(self, X: ArrayLike, y: object = None) -> float:
        return float(self.score_samples(X).mean())

    def bic(self, X: ArrayLike) -> float:
        """Lower is better, as in scikit-learn; mclust and pgmm use the opposite sign."""
        densities = self.score_samples(X)
        return float(self.n_parameters_ * np.log(len(densities)) - 2 * densities.sum())

    def icl(self, X: ArrayLike) -> float:
        """BIC plus a penalty for uncertain assignments. Lower is better."""
        return self.bic(X) - 2 * float(np.log(self.predict_proba(X).max(axis=1)).sum())

    def impute(self, X: ArrayLike, *, return_std: bool = False) -> Array | tuple[Array, Array]:
        """`X` with each gap's expected value; with `return_std`, also its SD (0 where observed)."""
        table = self._table(X)
        membership = posterior(table, self._parameters)[1].T[:, :, None]
        filled, variance = np.empty_like(table.values), np.empty_like(table.values)
        for rows, solved, within in conditionals(table, self._parameters):
            expected = self.means_[:, None] + solved @ self.covariances_
            filled[rows] = (membership[:, rows] * expected).sum(axis=0)
            variance[rows] = (membership[:, rows] * (within + (expected - filled[rows]) ** 2)).sum(axis=0)
        filled = np.where(table.observed, table.values, filled)
        return (filled, np.sqrt(np.where(table.observed, 0, variance))) if return_std else filled

    def latent_scores(self, X: ArrayLike) -> Array:
        """Rows by factors: the expected factor scores, averaged over the components."""
        table = self._table(X)
        membership = posterior(table, self._parameters)[1].T[:, :, None]
        scores = np.empty((len(table.values), self.loadings_.shape[2]))
        for rows, solved, _ in conditionals(table, self._parameters):
            scores[rows] = (membership[:, rows] * (solved @ self.loadings_)).sum(axis=0)
        return scores

    def _climbs(
        self, table: IncompleteTable, family: Family, start: ArrayLike | None
    ) -> Iterator[Climb[Parameters]]:
        count, tolerance = self.n_components, self.tol * len(table.values)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        total = self.n_init if count > 1 and start is None else 1
        starts = partitions(table, count, rng) if start is None else [self._given_labels(start, table)]
        with progress("Fitting the mixture", total) as advance:
            for labels in islice(starts, total):
                steps = MixtureSteps(E_STEPS[self.e_step](table), family)
                yield Climb(steps, steps.maximise(partition_moments(table, labels, count)), tolerance)
                advance()

    def _given_labels(self, start: ArrayLike, table: IncompleteTable) -> Labels:
        groups, labels = np.unique(start, return_inverse=True)
        if labels.shape != (len(table.values),) or len(groups) != self.n_components:
            raise InputError(f"start must put each row in one of exactly {self.n_components} groups.")
        return labels

    def _table(self, X: ArrayLike, fitting: bool = False) -> IncompleteTable:
        if not fitting:
            check_is_fitted(self)
        return IncompleteTable(
            validate_data(self, X, reset=fitting, dtype=float, ensure_all_finite="allow-nan")
        )

    def _check_settings(self) -> None:
        for name in ("n_components", "n_factors", "n_init", "max_iter"):
            if not isinstance(value := getattr(self, name), Integral) or value < 1:
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")
        for name, choices in (("covariance", FAMILIES), ("e_step", tuple(E_STEPS))):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} cannot be {value!r}. Choose from {', '.join(choices)}.")
        for name in ("tol",) if self.variance_floor == "auto" else ("tol", "variance_floor"):
            if not isinstance(value := getattr(self, name), Real) or not 0 < float(value) < np.inf:
                raise InputError(f"{name} must be a number above 0, not {value!r}.")

    def _check_table(self, table: IncompleteTable) -> None:
        rows, columns = table.values.shape
        check_limit(columns, MAX_PRODUCTS, "columns")
        if rows < max(2, self.n_components):
            raise InputError(f"n_samples={rows} is too few rows for n_components={self.n_components}.")
        if self.covariance in FACTOR_FAMILIES and self.n_factors >= columns:
            raise InputError(
                f"n_factors={self.n_factors} must be fewer than the columns (n_features={columns})."
            )
        if len(empty := np.flatnonzero(~table.observed.any(axis=0))):
            name = getattr(self, "feature_names_in_", range(columns))[empty[0]]
            raise InputError(f"Column {name} has no values, so nothing can be learned about it. Remove it.")
