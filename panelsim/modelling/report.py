"""The report on each assessor's formula."""

from dataclasses import replace

import pandas as pd

from panelsim.files.words import listed
from panelsim.modelling.plots import plot_drivers
from panelsim.modelling.recipes import Recipes
from panelsim.modelling.result import Models
from panelsim.report.findings import Findings, Section

SHOWN_FORMULAS = 3
LONGEST_SHOWN = 900  # characters

_CHECKS = (
    "The models were fitted again without some ratings, then asked for them. Leaving out whole recipes is "
    "the harder test, and the one that matters for a new product; product means then fall back on the "
    "overall mean. Excess is how much worse than the formulas a rival did, with its standard error. "
    "Every RMSE includes the noise in a single rating, which nothing can predict."
)
_NOTATION = (
    "In a formula, clip keeps the result on the scale, ** is a power, sqrt takes the absolute value first, "
    "and div(a, b) is a / b, or 1 where b is within 0.001 of 0. Ratings were adjusted for serving position "
    "where it is known, so predictions are for an average position."
)


def findings(models: Models, recipes: Recipes | None = None) -> Findings:
    """predictions.csv is for `recipes`, or else for the tested products."""
    moving = (
        "the others make room in proportion, so the recipe keeps its sum"
        if models.region.total is not None
        else "the others stay at their average"
    )
    sections = [
        Section(
            "How liking responds to each ingredient",
            f"One ingredient runs through its tested range while {moving}. Bands are 90% intervals.",
            models.plot(),
        ),
        Section(
            "Best recipes",
            "The best-liked blend of the tested recipes, with a 90% interval, beside the tested product that "
            "the formulas rate highest. Taste it before relying on it.",
            table=_best_recipes(models),
        ),
        Section("How far to trust the formulas", _CHECKS, table=_spaced(models.cross_validation)),
        Section(
            "What drives each assessor",
            "How far an assessor's predicted liking moves along each curve. drivers.csv has everyone.",
            plot_drivers(models.drivers),
        ),
    ]
    first = models.formulas.head(SHOWN_FORMULAS)
    if first["formula"].any():
        shortened = [
            text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}…" for text in first["formula"]
        ]
        text = "The first few. formulas.csv has them all."
        sections.append(Section("Formulas", text, table=first.assign(formula=shortened)))
    found = Findings.of(models, "Liking and the recipe", sections, [models.engine.description, _NOTATION])
    predictions = models.predict(recipes).round({"liking": 6, "low": 3, "high": 3})
    if len(outside := predictions.loc[predictions["extrapolated"], "product"].unique()):
        found = found.adding(
            f"Predictions for {listed(outside)} lie outside the tested region: guesses only."
        )
    return replace(found, tables={**found.tables, "predictions": predictions})


def _best_recipes(models: Models) -> pd.DataFrame:
    """Turned so that any number of ingredients fits the page."""
    columns = {"": ["assessors", *models.ingredients, "liking", "90% interval", "best tested product"]}
    for index, (_, best) in enumerate(models.best_recipes.iterrows()):
        columns[f"segment {best['segment']}" if index else "whole panel"] = [
            f"{best['assessors']:,}",
            *(f"{amount:g}" for amount in best.iloc[-len(models.ingredients) :]),
            f"{best['liking']:.2f}",
            "–" if pd.isna(best["low"]) else f"{best['low']:.2f} to {best['high']:.2f}",
            f"{best['best_tested']} ({best['best_tested_liking']:.2f})",
        ]
    return pd.DataFrame(columns)


def _spaced(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={"rmse": "RMSE", "n_ratings": "ratings"}).rename(
        columns=lambda name: name.replace("_", " ")
    )
