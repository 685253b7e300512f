"""The same likelihoods as mclust, pgmm, the R package sensory and stepmix."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from panelsim.segmentation.mixture.estimator import IncompleteMixture

REFERENCE = Path(__file__).parents[2] / "reference"
IRIS, SPECIES = load_iris(return_X_y=True)


def rows(name):
    return json.loads((REFERENCE / f"{name}.json").read_text())["rows"]


def label(row):
    return f"{row['model']}-{row.get('components', 3)}"


def fit_iris(row, values, **settings):
    model = IncompleteMixture(row["components"], covariance=row["model"], **settings)
    return model.fit(values, start=np.minimum(SPECIES, row["components"] - 1))


@pytest.mark.parametrize("row", rows("mclust_iris"), ids=label)
def test_matches_mclust(row):
    model = fit_iris(row, IRIS)
    assert model.n_parameters_ == row["parameters"]
    assert model.log_likelihood_ > row["loglik"] - 1e-3
    if row["model"] != "VVE":  # the R packages disagree with each other on it
        assert model.log_likelihood_ < row["loglik"] + 1e-3


@pytest.mark.parametrize("row", rows("pgmm_iris"), ids=label)
def test_reaches_pgmm(row):
    standardised = (IRIS - IRIS.mean(axis=0)) / IRIS.std(axis=0, ddof=1)
    model = fit_iris(row, standardised, variance_floor=1e-9, tol=1e-8, max_iter=20_000)
    assert model.n_parameters_ == row["parameters"]
    assert row["loglik"] - 1e-3 < model.log_likelihood_ < row["loglik"] + 0.5


@pytest.mark.parametrize("row", rows("incomplete_420x12")[1:], ids=label)
def test_default_starts_reach_the_incomplete_table(row):
    table = pd.read_csv(REFERENCE / "incomplete_420x12.csv")
    model = IncompleteMixture(3, covariance=row["model"][:3], n_factors=2).fit(table)
    assert model.log_likelihood_ > row["loglik"] - 0.01
