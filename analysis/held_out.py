"""Predicting one hidden rating of each assessor in the real studies."""

import numpy as np
import pandas as pd

import panelsim
from analysis.real_studies import real_studies

ROUNDS = 10


def shrunk_means(seen, hidden):
    """Product means plus the assessor's mean residual, shrunk by its estimated reliability."""
    means = seen.groupby("product", observed=True)["rating"].mean()
    residuals = (seen["rating"] - means[seen["product"]].to_numpy()).groupby(seen["assessor"], observed=True)
    noise = (residuals.var() / residuals.size()).mean()
    level = residuals.mean() * max(1 - noise / residuals.mean().var(), 0)
    return means[hidden["product"]].to_numpy() + level[hidden["assessor"]].to_numpy()


def imputed(found, hidden):
    cells = pd.MultiIndex.from_frame(hidden[["assessor", "product"]])
    return found.imputed.set_index(["assessor", "product"])["rating"][cells].to_numpy()


def squared_errors(ratings, seed):
    hidden = ratings.groupby("assessor", observed=True).sample(1, random_state=seed)
    seen = ratings.drop(hidden.index)
    guesses = [
        shrunk_means(seen, hidden),
        imputed(panelsim.segment(seen, segments=1), hidden),
        imputed(panelsim.segment(seen), hidden),
    ]
    return ((np.array(guesses) - hidden["rating"].to_numpy()) ** 2).mean(axis=1)


def main():
    print("| study | verdict | product means + shrunk assessor mean | one segment | default |")
    for name, ratings in real_studies().items():
        errors = np.mean([squared_errors(ratings, seed) for seed in range(ROUNDS)], axis=0) ** 0.5
        cells = [name, panelsim.segment(ratings).verdict, *(f"{error:.3f}" for error in errors)]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
