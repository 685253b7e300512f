"""The iris experiment of Browne et al.: remove two of four measurements and compare the clusterings."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.datasets import load_iris
from sklearn.mixture import GaussianMixture

from panelsim import IncompleteMixture

TRIALS = 20
FAMILIES = {"CCU": "tied", "CUU": "full", "EEE": "tied"}  # and the nearest that scikit-learn has


def differing(first: np.ndarray, second: np.ndarray) -> int:
    table = pd.crosstab(first, second).to_numpy()
    return int(len(first) - table[linear_sum_assignment(table, maximize=True)].sum())


def main() -> None:
    flowers, species = load_iris(return_X_y=True)
    flowers = (flowers - flowers.mean(axis=0)) / flowers.std(axis=0, ddof=1)
    records = []
    for family, nearest in FAMILIES.items():
        settings = {"n_components": 3, "covariance": family, "n_factors": 2, "tol": 1e-5}
        complete = IncompleteMixture(**settings).fit(flowers, start=species)
        for seed in range(TRIALS):
            removed = np.random.default_rng(seed).permuted(np.tile([True, False], (150, 2)), axis=1)
            table = np.where(removed, np.nan, flowers)
            filled = np.where(removed, np.nanmean(table, axis=0), table)
            peer = GaussianMixture(3, covariance_type=nearest, n_init=10, random_state=seed)
            labels = {
                "complete-data parameters": complete.predict(table),
                "exact EM": IncompleteMixture(**settings).fit_predict(table),
                "column EM": IncompleteMixture(**settings, e_step="column").fit_predict(table),
                "mean imputation": peer.fit_predict(filled),
            }
            counts = {name: differing(complete.predict(flowers), each) for name, each in labels.items()}
            records.append({"family": family, **counts})
    print(f"Flowers, of 150, that differ from the complete-data clustering (median of {TRIALS} trials)")
    print(pd.DataFrame(records).groupby("family").median().to_string())


if __name__ == "__main__":
    main()
