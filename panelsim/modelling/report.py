"""The report on each assessor's formula."""

from dataclasses import replace

import pandas as pd

from panelsim.files.words import listed
from panelsim.modelling.drivers import UNCLEAR
from panelsim.modelling.plots import plot_drivers
from panelsim.modelling.recipes import Recipes
from panelsim.modelling.result import Models
from panelsim.report.findings import Findings, Section

SHOWN_FORMULAS = 3
SHOWN_DRIVERS = 12
LONGEST_SHOWN = 900  # characters

_CHECKS = (
    "The models were fitted again without some ratings, then asked for them. Leaving out whole products "
    "is the harder test, and the one that matters for a new product; product means then fall back on the "
    "overall mean. Excess is how much worse than the formulas a rival did, with its standard error. Every "
    "RMSE includes the noise in a single rating, which nothing can predict."
)
_NOTATION = (
    "In a formula, peak(x, best, width) is a bell that reaches 1 where x is at its best. rise(x, "
    "threshold, width) climbs from 0 to 1 around the threshold, and fall does the opposite. clip keeps "
    "the result on the scale, ** is a power, log is the natural logarithm, sqrt takes the absolute value "
    "first, and div(a, b) is a / b, or 1 where b is within 0.001 of 0. Ratings were adjusted for serving "
    "position where it is known, so predictions are for an average position."
)
_DRIVERS = (
    "The effect is the gap in the panel's mean liking between the best and the worst level on each curve, "
    "with its 90% interval. The direction is unclear where that interval reaches 0. panel_drivers.csv "
    "also has any segments."
)
_DIVISIONS = (
    "Some assessors decidedly prefer the low level and others the high one, so the mean curve speaks for "
    "neither side. A share is the part of the panel on that side, and a gain is how many points more they "
    "like their level than the other. People whose ratings say little are on neither side."
)
_BEST = (
    "The best-liked blend of the tested recipes, with a 90% interval, beside the tested product that the "
    "formulas rate highest. Taste it before relying on it."
)
_CHOSEN = (
    "The best-liked blend that keeps to your limits. The loss is against the best recipe without them, "
    "and the gain is over the current product. Brackets hold 90% intervals."
)


def findings(models: Models, recipes: Recipes | None = None) -> Findings:
    """predictions.csv is for `recipes`, or else for the tested products."""
    checks = Section("How far to trust the formulas", _CHECKS, table=_spaced(models.cross_validation))
    sections = [*_what_moves_liking(models), checks, *_formulas(models)] if models.trusted else [checks]
    title = "Liking and the sensory profile" if models.from_profile else "Liking and the recipe"
    found = Findings.of(models, title, sections, [models.engine.description, _NOTATION])
    predictions = models.predict(recipes).round({"liking": 6, "low": 3, "high": 3})
    if len(outside := predictions.loc[predictions["extrapolated"], "product"].unique()):
        found = found.adding(
            f"Predictions for {listed(outside)} lie outside the tested region: guesses only."
        )
    return replace(found, tables={**found.tables, "predictions": predictions})


def _what_moves_liking(models: Models) -> list[Section]:
    part, others = "ingredient", "stay at their average"
    if models.from_profile:
        part, others = "attribute", "follow it as they do among the products"
    elif models.region.total is not None:
        others = "make room in proportion, so the recipe keeps its sum"
    drivers = models.panel_drivers.head(min(len(models.region.varied), SHOWN_DRIVERS))
    columns = ["ingredient", "direction", "effect", "low", "high", "best_level"]
    clear = drivers["direction"] != UNCLEAR
    shown = drivers[columns].assign(best_level=drivers["best_level"].map("{:.3g}".format).where(clear, ""))
    curves = f"One {part} runs through its tested range while the others {others}. Bands are 90% intervals."
    sections = [
        Section("What drives liking", _DRIVERS, table=_spaced(shown.rename(columns={"ingredient": part}))),
        Section(f"How liking responds to each {part}", curves, models.plot()),
    ]
    if len(models.divisions):
        sides = models.divisions.head(SHOWN_DRIVERS).rename(columns={"ingredient": part})
        for side in ("low", "high"):
            sides[f"{side}_level"] = sides[f"{side}_level"].map("{:.3g}".format)
            sides[f"{side}_share"] = sides[f"{side}_share"].map("{:.0%}".format)
        sections.insert(0, Section("Where the panel is divided", _DIVISIONS, table=_spaced(sides)))
    if not models.from_profile:
        sections.append(Section("Best recipes", _BEST, table=_turned(models.best_recipes, models)))
    if models.chosen_recipes is not None:
        sections.append(Section("Within your limits", _CHOSEN, table=_turned(models.chosen_recipes, models)))
    own = "How far an assessor's predicted liking moves along each curve. drivers.csv has everyone."
    return [*sections, Section("What drives each assessor", own, plot_drivers(models.drivers))]


def _formulas(models: Models) -> list[Section]:
    first = models.formulas.head(SHOWN_FORMULAS)
    shortened = [
        text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}…" for text in first["formula"]
    ]
    shown = Section(
        "Formulas", "The first few. formulas.csv has them all.", table=first.assign(formula=shortened)
    )
    return [shown] if first["formula"].any() else []


def _turned(recipes: pd.DataFrame, models: Models) -> pd.DataFrame:
    """A column a group, so that any number of ingredients fits the page."""
    columns, count = [], len(models.ingredients)
    for _, row in recipes.iterrows():
        figures = row.iloc[:-count]
        lines = [
            ("assessors", f"{row['assessors']:,}"),
            *zip(models.ingredients, map("{:g}".format, row.iloc[-count:]), strict=True),
        ]
        for name, ends in (("liking", ""), ("loss", "loss_"), ("gain", "gain_")):
            if name in figures:
                low, high = figures[f"{ends}low"], figures[f"{ends}high"]
                lines.append(
                    (name, f"{figures[name]:.2f}" + ("" if pd.isna(low) else f" ({low:.2f} to {high:.2f})"))
                )
        if "cost" in figures:
            lines.append(("cost", f"{figures['cost']:.4g}"))
        if "best_tested" in figures:
            lines += [
                ("best tested product", str(row["best_tested"])),
                ("its liking", f"{row['best_tested_liking']:.2f}"),
            ]
        columns.append([text for _, text in lines])
    titled = dict(zip([group.title for group in models.groups], columns, strict=True))
    return pd.DataFrame({"": [name for name, _ in lines], **titled})


def _spaced(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={"rmse": "RMSE", "n_ratings": "ratings"}).rename(
        columns=lambda name: name.replace("_", " ")
    )
