"""Cross-validation: the engine is fitted again without some ratings, then asked for them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.modelling.engine import Array, Engine, Rows, Tastings
from panelsim.runtime.progress import progress

RATINGS, RECIPES = "ratings", "recipes"
FORMULAS, OWN_MEAN, PRODUCT_MEANS, BOTH = (
    "formulas",
    "own mean",
    "product means",
    "product means and own level",
)
COLUMNS = ("left_out", "predictor", "rmse", "excess", "excess_error", "n_ratings")
CLEARLY = 1.645  # standard errors
RATING_FOLDS = 6
ENOUGH_RATINGS = 800
# Recipes are left out one at a time if there are no more than this, and so many ratings in all the refits.
MOST_SINGLY, MOST_REFITTED = 20, 28_000

Mask = NDArray[np.bool_]


class Verdict(NamedTuple):
    """The RMSE on untasted recipes, of the formulas and of the best guess that ignores the recipe."""

    formulas: float
    guess: float
    trusted: bool


def verdict_of(checks: pd.DataFrame) -> Verdict:
    kinds = {kind: rows.set_index("predictor") for kind, rows in checks.groupby("left_out")}
    if not kinds:
        return Verdict(np.nan, np.nan, False)
    new = kinds[RECIPES if RECIPES in kinds else RATINGS]
    rival = (
        new.loc[[OWN_MEAN, BOTH, PRODUCT_MEANS] if RECIPES in kinds else [OWN_MEAN]]
        .sort_values("rmse")
        .iloc[0]
    )
    return Verdict(
        new["rmse"][FORMULAS], rival["rmse"], bool(rival["excess"] > CLEARLY * rival["excess_error"])
    )


def cross_validate(engine: Engine, tastings: Tastings, seed: int) -> pd.DataFrame:
    """RMSE on ratings left out here and there, and on whole recipes left out.

    `excess` is a predictor's RMSE less that of the formulas, and `excess_error` its standard error.
    """
    rng = np.random.default_rng(0)  # a verdict must not turn on the seed
    checked = rng.permutation(tastings.n_assessors)[tastings.assessor] < engine.checked_assessors
    folds = {RATINGS: list(_rating_folds(tastings, checked, rng))[: engine.most_folds]}
    if engine.pools_assessors:
        # To other engines, every rating left out is already a new recipe.
        count = len(tastings.levels)
        small = count <= MOST_SINGLY and count * len(tastings.rating) <= MOST_REFITTED
        fold = (rng.permutation(count) % (count if small else engine.most_folds))[tastings.recipe]
        folds[RECIPES] = [fold == each for each in np.unique(fold)]
    rows = []
    with progress("Cross-validating", sum(map(len, folds.values()))) as advance:
        for left_out, hidden in folds.items():
            parts = []
            for mask in hidden:
                parts.append(_squared_errors(engine, tastings, checked, mask, seed))
                advance()
            if parts and len(errors := pd.concat(parts)):
                rows += _scores(left_out, errors)
    return pd.DataFrame(rows, columns=COLUMNS)


def _rating_folds(tastings: Tastings, checked: Mask, rng: np.random.Generator) -> Iterator[Mask]:
    """Each assessor's recipes are dealt round the folds. Replicates leave together."""
    cells, cell = np.unique(tastings.assessor * len(tastings.levels) + tastings.recipe, return_inverse=True)
    dealt = np.argsort(np.lexsort([rng.random(len(cells)), cells // len(tastings.levels)]))
    fold, count = (dealt % RATING_FOLDS)[cell], 0
    for each in range(RATING_FOLDS):
        if count < ENOUGH_RATINGS and (hidden := (fold == each) & checked).any():
            count += int(hidden.sum())
            yield hidden


def _squared_errors(
    engine: Engine, tastings: Tastings, checked: Mask, hidden: Mask, seed: int
) -> pd.DataFrame:
    shown = checked & ~hidden
    asked = hidden & np.isin(tastings.assessor, tastings.assessor[shown])
    assessor, recipe, rating = tastings.assessor[asked], tastings.recipe[asked], tastings.rating[asked]
    predicted: dict[str, Array] = {}
    training, known = tastings.subset(shown)
    if not asked.any() or len(training.levels) < 2:
        return pd.DataFrame()
    recipes, column = np.unique(recipe, return_inverse=True)
    liking = engine.for_checking().fit(training, seed).liking(tastings.levels[recipes], np.arange(len(known)))
    predicted[FORMULAS] = liking[np.searchsorted(known, assessor), column]

    # A pooling engine sees only the checked assessors, so its rivals must see no more.
    seen = shown if engine.pools_assessors else ~hidden
    grand, size = tastings.rating[seen].mean(), tastings.n_assessors
    left = tastings.rating - grand
    product = _means(tastings.recipe[seen], left[seen], len(tastings.levels))
    level = _means(tastings.assessor[seen], (left - product[tastings.recipe])[seen], size, pull=2)
    predicted[OWN_MEAN] = grand + _means(tastings.assessor[seen], left[seen], size)[assessor]
    predicted[PRODUCT_MEANS] = grand + product[recipe]
    predicted[BOTH] = grand + product[recipe] + level[assessor]
    index = pd.MultiIndex.from_arrays([assessor, recipe], names=[RATINGS, RECIPES])
    return pd.DataFrame({name: (values - rating) ** 2 for name, values in predicted.items()}, index)


def _means(group: Rows, values: Array, size: int, pull: float = 1e-12) -> Array:
    """Shrunk by `pull` ratings' worth towards 0, which is also the mean of an empty group."""
    return np.bincount(group, values, size) / (np.bincount(group, minlength=size) + pull)


def _scores(left_out: str, errors: pd.DataFrame) -> list[tuple[object, ...]]:
    """Errors of one assessor, or of one new recipe, go together, so the standard error counts those."""
    rmse, unit = errors.mean() ** 0.5, left_out
    if errors.index.get_level_values(unit).nunique() == 1:
        unit = RECIPES
    gaps = errors.sub(errors[FORMULAS], axis=0)
    totals = (gaps - gaps.mean()).groupby(level=unit).sum()
    error = totals.std() * np.sqrt(len(totals)) / len(errors) / (rmse + rmse[FORMULAS] + 1e-12)
    return [
        (left_out, name, rmse[name], rmse[name] - rmse[FORMULAS], error[name], len(errors)) for name in errors
    ]
