"""How well the default engine predicts each assessor's true liking of recipes that nobody tasted."""

import sys

import numpy as np
import pandas as pd

import panelsim
from analysis.model_studies import SHAPES, shaped_study
from analysis.shared import DATA, yardstick
from panelsim.modelling.pooled.engine import PanelEngine


def score(study, engine="panel"):
    """The RMSE, and the share of true values inside their 90% intervals."""
    predicted = panelsim.fit_models(study["ratings"], study["products"], engine=engine).predict(
        study["unseen"]
    )
    truth = study["truth"]["liking"].to_numpy()
    covered = (predicted["low"] <= truth) & (truth <= predicted["high"])
    return np.sqrt(np.mean((predicted["liking"] - truth) ** 2)), covered.mean()


def quadratic_rmse(study):
    """Lines and squares with coefficients shrunk towards the panel's, at the best of several strengths."""

    def terms(recipes):
        levels = 2 * recipes.drop(columns="product").to_numpy() - 1
        return np.column_stack([np.ones(len(levels)), levels, levels**2])

    people = study["ratings"]["assessor"].nunique()
    x = terms(study["products"])[study["ratings"]["product"].to_numpy().reshape(people, -1)]
    y = study["ratings"]["rating"].to_numpy().reshape(people, -1)
    shared = np.linalg.lstsq(np.vstack(x), y.ravel())[0]
    errors = []
    for strength in (1, 3, 10, 30, 100):
        gram = x.mT @ x + np.diag([2] + [strength] * (x.shape[2] - 1))
        own = np.linalg.solve(gram, x.mT @ (y - x @ shared)[..., None])[..., 0]
        predicted = ((shared + own) @ terms(study["unseen"]).T).clip(1, 9)
        errors.append(np.sqrt(np.mean((predicted.ravel() - study["truth"]["liking"]) ** 2)))
    return min(errors)


def main(seeds=20):
    for each in (12, 40):
        studies = (yardstick().surfaces_study(per_assessor=each, seed=100 + seed) for seed in range(seeds))
        rmse, coverage = np.transpose([score(study) for study in studies])
        print(
            f"yardstick, {each} samples: RMSE {rmse.mean():.3f} ({rmse.min():.2f} to {rmse.max():.2f}), "
            f"coverage {coverage.mean():.3f} ({coverage.min():.2f} to {coverage.max():.2f})"
        )
    for shape in SHAPES:
        studies = [shaped_study(shape, seed=100 + seed) for seed in range(seeds // 2)]
        rmse, coverage = np.mean([score(study) for study in studies], axis=0)
        fixed = np.mean([score(study, PanelEngine(breeding=False))[0] for study in studies])
        quadratic = np.mean([quadratic_rmse(study) for study in studies])
        print(f"{shape}: {rmse:.2f}, coverage {coverage:.2f}; unbred {fixed:.2f}; quadratic {quadratic:.2f}")
    for name, ratings, columns in real_studies():
        print(f"{name}, each product left out: {left_out_rmse(ratings, **columns):.3f}")


def real_studies():
    cocktails = panelsim.read_ratings(DATA / "cocktail/hedo.cocktail.csv", layout="products-in-rows")
    yield "cocktail recipes", cocktails, {"products": DATA / "cocktail/compo.cocktail.csv"}
    yield "cocktail profile", cocktails, {"profile": DATA / "cocktail/senso.cocktail.csv"}
    sheet = DATA / "perfume_ideal/perfume_ideal.csv"
    perfumes = pd.read_csv(sheet).rename(columns={"user": "assessor", "liking": "rating"})
    yield "perfumes", perfumes[["assessor", "product", "rating"]], {"profile": sheet}
    chocolates = panelsim.read_ratings(DATA / "chocolates/hedochoc.csv", layout="products-in-rows")
    yield "chocolates", chocolates, {"profile": DATA / "chocolates/sensochoc.csv"}


def left_out_rmse(ratings, **columns):
    tested, misses = panelsim.fit_models(ratings, **columns).tested, []
    for product in tested.index:
        hidden = ratings["product"] == product
        models = panelsim.fit_models(ratings[~hidden], **columns)
        liking = pd.Series(models.liking(tested.loc[[product]])[:, 0], models.assessors)
        misses.append(liking[ratings["assessor"][hidden]].to_numpy() - ratings["rating"][hidden].to_numpy())
    return np.sqrt(np.mean(np.concatenate(misses) ** 2))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
