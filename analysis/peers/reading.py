"""Reading five million ratings beside pandas.read_csv, and comparing products beside statsmodels."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.formula.api import ols

import panelsim
from analysis.compare_errors import Case, equal_products
from analysis.shared import Race, cpu_seconds

RATINGS = 5_000_000


def measure() -> list[Race]:
    return [*_reading(), _comparing()]


def _reading() -> list[Race]:
    rng = np.random.default_rng(0)
    long = equal_products(Case("", RATINGS // 10, 12, 10), rng).astype({"rating": int})
    long["assessor"] = "A" + (long["assessor"] + 1).astype(str)
    long["product"] = "P" + (long["product"] + 1).astype(str)
    wide = long.pivot(index="assessor", columns="product", values="rating").astype("Int64").reset_index()
    races = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ratings.csv")
        for layout, table in {"long": long, "assessors in rows": wide}.items():
            table.to_csv(path, index=False)
            ours, bare = (
                cpu_seconds(lambda: panelsim.read_ratings(path)),
                cpu_seconds(lambda: pd.read_csv(path)),
            )
            races.append(Race(f"read 5 million ratings, {layout}", ours, "bare pandas.read_csv", bare))
    return races


def _comparing() -> Race:
    ratings = equal_products(Case("", 420, 12, 6), np.random.default_rng(0))
    model = "rating ~ C(assessor) + C(product) + C(position)"
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": ratings["assessor"]}}
    return Race(
        "compare, 420 × 6 of 12",
        cpu_seconds(lambda: panelsim.compare(ratings).means, 10),
        "statsmodels OLS with clustered errors",
        cpu_seconds(lambda: ols(model, ratings).fit(**errors)),
    )
