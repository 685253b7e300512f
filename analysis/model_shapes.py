"""The default engine beside a Gaussian process, and beside itself without breeding, on small studies.

python -m analysis.model_shapes [SEEDS [SHAPE...]]
"""

import sys

import numpy as np
import pandas as pd

import panelsim
from analysis.shared import _tool
from analysis.surface_shapes import FRESH, TRIED
from panelsim.modelling.pooled.engine import PanelEngine

ENGINES = {"panel": PanelEngine(), "no breeding": PanelEngine(breeding=False)}


def tables(served, unseen, ratings):
    """Arrays as the ratings, the recipes and the recipes to predict."""
    assessor, product = np.indices(ratings.shape).reshape(2, -1)
    recipes = (pd.DataFrame(each).add_prefix("k").reset_index(names="product") for each in (served, unseen))
    return pd.DataFrame({"assessor": assessor, "product": product, "rating": ratings.ravel()}), *recipes


def errors(surfaces, shape, products, seed):
    served, unseen, ratings, truth = surfaces.study(shape, products, seed)
    rated, recipes, new = tables(served, unseen, ratings)
    row = {"process": surfaces.rmse(surfaces.gaussian_process(served, ratings, unseen), truth)}
    for name, engine in ENGINES.items():
        models = panelsim.fit_models(rated, recipes, engine=engine)
        row[name] = surfaces.rmse(models.liking(new), truth)
        if name == "panel":
            predicted = models.predict(new)
            row["covered"] = np.mean(
                (predicted["low"] <= truth.ravel()) & (truth.ravel() <= predicted["high"])
            )
    return row


def main(seeds=12, *names):
    surfaces, rows = _tool("surfaces"), {}
    shapes = surfaces.SHAPES | TRIED | FRESH
    for name in names or shapes:
        for products in (12, 30):
            runs = [errors(surfaces, shapes[name], products, seed) for seed in range(int(seeds))]
            rows[name, products] = pd.DataFrame(runs).mean()
    table = pd.DataFrame(rows).T
    table = table.assign(ratio=table["panel"] / table["process"], bred=table["panel"] / table["no breeding"])
    print(table.round(3).to_string(), table.mean().round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
