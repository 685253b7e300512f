"""The analysis of Browne et al.: Gaussian factor mixtures on the raw ratings, chosen by BIC."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from panelsim.segmentation.method import Method
from panelsim.segmentation.mixture.search import search_mixtures

COUNTS = range(1, 7)
SETTINGS: dict[str, Any] = {"n_init": 5, "tol": 1e-4}


class RawMixtureMethod(Method):
    description = (
        "Mixtures of factor analysers with common loadings (CCU and CUU, one or two factors) were fitted to "
        "the raw ratings by exact EM, with no imputation beforehand. BIC chooses from 1 to 6 segments."
    )
    criterion = "BIC, with its sign reversed"

    def fit(self) -> None:
        self._matrix, segments, seed = self.ratings.matrix(), self.asked, self.seed
        counts = sorted({*COUNTS, segments or 1})
        self.model, tried = search_mixtures(self._matrix, counts, seed=seed, **SETTINGS)
        self.preferred = self.model.n_components
        if segments not in (None, self.preferred):
            self.model = search_mixtures(self._matrix, [segments], seed=seed, **SETTINGS)[0]
        best = tried.drop_duplicates("components").sort_values("components", ignore_index=True)
        self.evidence = pd.DataFrame(
            {
                "segments": best["components"],
                "score": -best["bic"].round(3),
                "family": best["covariance"],
                "factors": best["factors"],
            }
        )
        self.membership = self.model.predict_proba(self._matrix)

    def refit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.float64]:
        # A product that the resample happens to miss cannot be fitted.
        matrix = self._matrix[rows][:, ~np.isnan(self._matrix[rows]).all(axis=0)]
        model = clone(self.model).set_params(n_init=2, random_state=int(rng.integers(2**31)))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return model.fit(matrix).predict_proba(matrix)

    def predict(self) -> NDArray[np.float64]:
        return np.asarray(self.model.impute(self._matrix))
