"""The models' answer in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from panelsim.files.words import listed
from panelsim.modelling.checking import BOTH, FORMULAS, OWN_MEAN, PRODUCT_MEANS, RATINGS, RECIPES
from panelsim.modelling.region import Region

CLEARLY = 1.645  # standard errors
MOST_NAMED = 8


def finding(curves: pd.DataFrame, best_recipes: pd.DataFrame, ingredients: Sequence[str]) -> str:
    best = best_recipes.iloc[0]
    panel = curves[curves["segment"] == best["segment"]].groupby("ingredient")["liking"]
    effects = panel.max() - panel.min()
    if effects.max() < 0.05:
        return "No ingredient moves the panel's mean liking, so no recipe stands out as the best."
    amounts = zip(ingredients, best.iloc[-len(ingredients) :], strict=True)
    recipe = ", ".join(f"{name} {amount:g}" for name, amount in amounts)
    interval = "" if np.isnan(best["low"]) else f" (90% interval {best['low']:.1f} to {best['high']:.1f})"
    return (
        f"The panel's liking depends most on {effects.idxmax()}, by {effects.max():.1f} points over the "
        "tested range. The best recipe within the tested region is "
        f"{recipe if len(ingredients) <= MOST_NAMED else 'in best_recipes.csv'}: predicted liking "
        f"{best['liking']:.1f}{interval}, against {best['best_tested_liking']:.1f} for {best['best_tested']}."
    )


def trust(checks: pd.DataFrame) -> str:
    if checks.empty:
        return "There are too few ratings to check the formulas, so do not rely on them."
    kinds = {kind: rows.set_index("predictor") for kind, rows in checks.groupby("left_out")}
    rmse = kinds.get(RATINGS, kinds[checks["left_out"].iloc[0]])["rmse"]
    errors = (
        f"The formulas miss ratings that were left out by {rmse[FORMULAS]:.2f} points (RMSE), product "
        f"means by {rmse[PRODUCT_MEANS]:.2f} and assessors' own means by {rmse[OWN_MEAN]:.2f}."
    )
    new = kinds.get(RECIPES, kinds.get(RATINGS))
    assert new is not None
    rival = new.loc[[OWN_MEAN, BOTH] if RECIPES in kinds else [OWN_MEAN]].sort_values("rmse").iloc[0]
    figures = f"{new['rmse'][FORMULAS]:.2f} against {rival['rmse']:.2f}"
    if rival["excess"] > CLEARLY * rival["excess_error"]:
        return f"{errors} For untasted recipes they clearly beat a guess that ignores the recipe ({figures})."
    doubt = "not clearly better" if rival["excess"] > 0 else "no better"
    return (
        f"{errors} For untasted recipes they are {doubt} than a guess that ignores the recipe ({figures}), "
        "so do not rely on their curves or best recipes without tasting."
    )


def cautions(region: Region, ingredients: Sequence[str]) -> list[str]:
    if not len(region.entangled):
        return []
    return [
        f"The tested recipes never varied {listed([ingredients[i] for i in region.entangled])} "
        "independently, so an effect credited to one of these may belong to another."
    ]
