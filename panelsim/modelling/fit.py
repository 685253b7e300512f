"""`fit_models`: from ratings and recipes, or a sensory profile, to a formula for each assessor."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from panelsim.files.words import listed, quoted
from panelsim.modelling.best import Brief
from panelsim.modelling.engine import Array, Engine, Tastings
from panelsim.modelling.groups import groups_of
from panelsim.modelling.limits import Amounts, Costs, limits_of
from panelsim.modelling.pooled.engine import PanelEngine
from panelsim.modelling.recipes import Recipes, levels_of, match_labels, recipe_table
from panelsim.modelling.region import Region
from panelsim.modelling.result import Models, check_constants
from panelsim.ratings.coded import code_ratings
from panelsim.ratings.effects import serving_effects
from panelsim.report.result import accounts_for_its_files
from panelsim.runtime.errors import InputError, check_count

FEWEST_RECIPES = 3


@accounts_for_its_files
def fit_models(
    ratings: pd.DataFrame,
    products: Recipes | None = None,
    *,
    profile: Recipes | None = None,
    engine: Any = "panel",
    segments: pd.DataFrame | Path | str | None = None,
    at_least: Amounts | None = None,
    at_most: Amounts | None = None,
    costs: Costs | None = None,
    max_cost: float | None = None,
    current: str | int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Models:
    """Fit each assessor's liking as a function of the recipe, or of the products' sensory `profile`.

    `products` has a `product` column and a column for each ingredient. `engine` is "panel", "gplearn" or a
    scikit-learn regressor. `segments`, a table of assessor and segment, adds each segment's curves, drivers
    and best recipe. `at_least` and `at_most`, such as {"salt": 1.3}, and `max_cost`, with the `costs` of a
    unit of each ingredient, limit the chosen recipe, which is compared with the `current` product.
    `seed` and `jobs` are for engines that fit each assessor alone.
    """
    source, kind = (products, "recipe") if profile is None else (profile, "profile")
    if source is None or (products is not None and profile is not None):
        raise InputError("Give either the products' recipes or their sensory profile, and not both.")
    chosen, coded, seed = choose_engine(engine, jobs), code_ratings(ratings), check_count("seed", seed, 0)
    table = recipe_table(source, measured=profile is not None, rated=coded.products)
    served = levels_of(coded.products, table, kind)
    levels, recipe = np.unique(served, axis=0, return_inverse=True)
    if len(levels) < FEWEST_RECIPES:
        raise InputError(
            f"A formula needs at least {FEWEST_RECIPES} different {kind}s, and the rated products have "
            f"{len(levels)}. Use panelsim compare for these ratings."
        )
    brief = None
    if any(each is not None for each in (at_least, at_most, costs, max_cost, current)):
        if profile is not None:
            raise InputError(
                "Limits, costs and a current product need recipes. A profile has no best recipe."
            )
        limits = limits_of(levels, table.columns, at_least, at_most, costs, max_cost)
        brief = Brief(limits, None if current is None else _recipe_of(current, table, levels))

    # Numbered by name, so that the order of a file's rows changes nothing.
    rank = np.argsort(coded.assessors.astype(str).argsort())
    serving, confounding = serving_effects(coded)
    assessor, recipe, rating = rank[coded.assessor], recipe.ravel()[coded.product], coded.rating - serving
    order = np.lexsort([rating, recipe, assessor])
    tastings = Tastings(
        assessor[order], recipe[order], rating[order], np.ones(len(order)), levels, tuple(table), coded.scale,
        measured=profile is not None,
    )  # fmt: skip
    tested = pd.DataFrame(served, pd.Index(coded.products, name="product"), table.columns)
    groups = groups_of(segments, coded.assessors, rank)
    return Models(
        chosen, tastings, pd.Series(rank, coded.assessors), tested, groups, brief, confounding, seed
    )


def _recipe_of(product: str | int, table: pd.DataFrame, levels: Array) -> pd.Series:
    """It need not have been rated, if it lies among those that were."""
    (place,), region = match_labels(pd.Index([product]), table.index), Region(levels)
    if place < 0:
        raise InputError(
            f"There is no recipe for {quoted(product)}. The recipes are for {listed(table.index)}."
        )
    check_constants(table.iloc[[place]], region)
    if region.outside(table.iloc[[place]].to_numpy())[0]:
        raise InputError(
            f"{quoted(product)} was not rated and lies outside the tested region, so its liking is unknown."
        )
    return table.iloc[place]


def choose_engine(engine: Any, jobs: int | None = None) -> Engine:
    if jobs is not None:
        check_count("jobs", jobs)
    if isinstance(engine, Engine):
        return engine
    if not isinstance(engine, type) and all(
        hasattr(engine, name) for name in ("fit", "predict", "get_params")
    ):
        from panelsim.modelling.independent import RegressorEngine

        return RegressorEngine(engine, jobs)
    if engine == "panel":
        return PanelEngine()
    if engine == "gplearn":
        from panelsim.modelling.gplearn_engine import GplearnEngine

        return GplearnEngine(jobs=jobs)
    raise InputError(
        f"There is no engine {engine!r}. Use panel or gplearn, or from Python a scikit-learn regressor "
        "such as Ridge()."
    )
