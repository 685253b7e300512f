"""Choosing the number of components, the covariance family and the number of factors."""

import warnings
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from panelsim.runtime.errors import InputError
from panelsim.runtime.progress import progress
from panelsim.segmentation.mixture.estimator import IncompleteMixture
from panelsim.segmentation.mixture.factor_families import FACTOR_FAMILIES

CRITERIA = ("bic", "icl")


def search_mixtures(
    matrix: ArrayLike,
    components: Iterable[int] = range(1, 7),
    covariances: Iterable[str] = ("CCU", "CUU"),
    factors: Iterable[int] = (1, 2),
    criterion: str = "bic",
    seed: int = 0,
    **settings: Any,
) -> tuple[IncompleteMixture, pd.DataFrame]:
    """Fit every combination that the table is large enough for. `settings` go to `IncompleteMixture`.

    Gives the model with the lowest criterion, and a table of all that were tried, the best first.
    """
    if criterion not in CRITERIA:
        raise InputError(f"criterion cannot be {criterion!r}. Choose from {', '.join(CRITERIA)}.")
    if np.ndim(matrix) != 2:
        raise InputError("The table must have two dimensions: one row an assessor and one column a product.")
    rows, columns = np.shape(matrix)
    sizes = [size for size in factors if size < columns]
    names = [covariances] if isinstance(covariances, str) else covariances
    models = [
        IncompleteMixture(count, covariance=name, n_factors=size, random_state=seed % 2**32, **settings)
        for count, name in product(components, names)
        for size in (sizes if name in FACTOR_FAMILIES else [1])
        if count <= rows
    ]
    if not models:
        raise InputError(f"A table of {rows} by {columns} is too small. Ask for fewer components or factors.")
    records = []
    with progress("Fitting mixtures", len(models)) as advance, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the table says which converged
        for model in models:
            records.append(_record(model.fit(matrix), matrix))
            advance()
    tried = pd.DataFrame(records).sort_values(criterion, kind="stable")
    return models[tried.index[0]], tried.reset_index(drop=True)


def _record(model: IncompleteMixture, matrix: ArrayLike) -> dict[str, object]:
    return {
        "components": model.n_components,
        "covariance": model.covariance,
        "factors": model.n_factors if model.covariance in FACTOR_FAMILIES else 0,
        "log_likelihood": model.log_likelihood_,
        "parameters": model.n_parameters_,
        "bic": model.bic(matrix),
        "icl": model.icl(matrix),
        "converged": model.converged_,
    }
