"""The whole search for segments, beside stepmix's search over 1 to 6."""

import warnings

import numpy as np
from stepmix import StepMix

import panelsim
from analysis.shared import Race, cpu_seconds, yardstick


def stepmix_search(ratings):
    """Row-centred, spherical, 5 starts; the count with the best BIC."""
    matrix = ratings.pivot_table("rating", "assessor", "product", observed=True).to_numpy(float)
    matrix = matrix - np.nanmean(matrix, axis=1, keepdims=True)
    settings = {"measurement": "gaussian_spherical_nan", "n_init": 5, "progress_bar": 0, "random_state": 0}
    with warnings.catch_warnings(action="ignore"):
        return 1 + np.argmin([StepMix(count, **settings).fit(matrix).bic(matrix) for count in range(1, 7)])


def measure() -> list[Race]:
    studies = [yardstick().segments_study(count, seed=count)["ratings"] for count in (1, 3, 6)]
    ours = cpu_seconds(lambda: [panelsim.segment(ratings).assignments for ratings in studies])
    peer = cpu_seconds(lambda: [stepmix_search(ratings) for ratings in studies], repeats=1)
    return [Race("segment, 420 × 6 of 12", ours / len(studies), "stepmix", peer / len(studies))]
