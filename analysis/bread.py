"""The bread experiment of Browne et al.: what BIC chooses, and how well each choice predicts."""

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

from analysis.shared import DATA
from panelsim import IncompleteMixture
from panelsim.segmentation.mixture.search import search_mixtures

COLLAPSED = 0.01


def choices(ratings: np.ndarray) -> pd.DataFrame:
    records = []
    for family, floor in [("CCU", "auto"), ("CUU", "auto"), ("CUU", 1e-6)]:
        best, _ = search_mixtures(ratings, covariances=[family], factors=(1, 2, 3), variance_floor=floor)
        collapsed = (best.noise_variances_ < COLLAPSED).sum()
        records.append((f"{family}, floor {floor}", best.n_components, best.n_factors, collapsed))
    filled = np.where(np.isnan(ratings), np.nanmean(ratings, axis=0), ratings)
    peers = [
        GaussianMixture(count, covariance_type="diag", n_init=5, random_state=0) for count in range(1, 7)
    ]
    peer = min(peers, key=lambda each: each.fit(filled).bic(filled))
    records.append(("mean imputation", peer.n_components, 0, (peer.covariances_ < COLLAPSED).sum()))
    return pd.DataFrame(records, columns=["search", "segments", "factors", "collapsed variances"])


def held_out_errors(ratings: np.ndarray) -> pd.Series:
    """Each of an assessor's six ratings is held out in turn."""
    models = {
        "1 segment, 1 factor": IncompleteMixture(1),
        "3 segments, CCU, 2 factors": IncompleteMixture(3, n_factors=2),
        "6 segments, CUU, 2 factors": IncompleteMixture(6, covariance="CUU", n_factors=2),
    }
    rated = np.random.default_rng(0).permuted(np.nonzero(~np.isnan(ratings))[1].reshape(-1, 6), axis=1)
    rows, errors = np.arange(len(ratings)), []
    for columns in rated.T:
        rest = ratings.copy()
        rest[rows, columns] = np.nan
        guesses = {name: model.fit(rest).impute(rest)[rows, columns] for name, model in models.items()}
        guesses["product means"] = np.nanmean(rest, axis=0)[columns]
        errors.append(pd.DataFrame(guesses).sub(ratings[rows, columns], axis=0))
    return (pd.concat(errors) ** 2).mean() ** 0.5


def main() -> None:
    ratings = pd.read_csv(DATA / "bread_white" / "wbread.csv", index_col=0).to_numpy(float)
    print("Chosen by BIC from 1 to 6 segments")
    print(choices(ratings).to_string(index=False))
    print("\nRMSE of held-out ratings")
    print(held_out_errors(ratings).round(2).to_string())


if __name__ == "__main__":
    main()
