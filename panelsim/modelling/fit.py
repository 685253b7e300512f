"""`fit_models`: from ratings and recipes to a formula for each assessor."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from panelsim.files.words import listed
from panelsim.modelling.engine import Engine, Rows, Tastings
from panelsim.modelling.pooled.engine import PanelEngine
from panelsim.modelling.recipes import Recipes, levels_of, recipe_table
from panelsim.modelling.result import PANEL, Models
from panelsim.ratings.coded import code_ratings
from panelsim.ratings.effects import serving_effects
from panelsim.reading.tables import read_table
from panelsim.runtime.errors import InputError, check_count

FEWEST_RECIPES = 3


def fit_models(
    ratings: pd.DataFrame,
    products: Recipes,
    *,
    engine: Any = "panel",
    segments: pd.DataFrame | Path | str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Models:
    """Fit each assessor's liking as a function of the recipe.

    `products` has a `product` column and a column for each ingredient. `engine` is "panel", "gplearn" or a
    scikit-learn regressor. `segments`, a table of assessor and segment, adds each segment's response curves
    and best recipe. `jobs` is the number of processes for engines that fit each assessor alone.
    """
    chosen, coded, table = choose_engine(engine, jobs), code_ratings(ratings), recipe_table(products)
    seed = check_count("seed", seed, 0)
    served = levels_of(coded.products, table)
    levels, recipe = np.unique(served, axis=0, return_inverse=True)
    if len(levels) < FEWEST_RECIPES:
        raise InputError(
            f"A formula needs at least {FEWEST_RECIPES} different recipes, and the rated products have "
            f"{len(levels)}. Use panelsim compare for these ratings."
        )
    # Numbered by name, so that the order of a file's rows changes nothing.
    rank = np.argsort(coded.assessors.astype(str).argsort())
    rating = coded.rating - serving_effects(coded)[0]
    assessor, recipe = rank[coded.assessor], recipe.ravel()[coded.product]
    order = np.lexsort([rating, recipe, assessor])
    tastings = Tastings(
        assessor[order], recipe[order], rating[order], np.ones(len(order)), levels, tuple(table), coded.scale
    )
    groups = {PANEL: np.arange(len(rank))} | _members(segments, coded.assessors, rank)
    tested = pd.DataFrame(served, pd.Index(coded.products, name="product"), table.columns)
    return Models(chosen, tastings, pd.Series(rank, coded.assessors), tested, groups, seed)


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


def _members(segments: pd.DataFrame | Path | str | None, assessors: pd.Index, rank: Rows) -> dict[str, Rows]:
    """Each segment's assessors. Anyone without a segment counts for the whole panel only."""
    if segments is None:
        return {}
    if isinstance(segments, Path | str):
        cells = read_table(segments).rename(columns=str.casefold)
        segments = cells.loc[:, ~cells.columns.duplicated()].replace("", None)
    if not isinstance(segments, pd.DataFrame) or not {"assessor", "segment"} <= set(segments.columns):
        raise InputError(
            "The segments must be a table with the columns assessor and segment, as segments.csv."
        )
    named = segments.dropna(subset="segment").drop_duplicates(["assessor", "segment"])
    labels = pd.Index(named["assessor"]).astype(str)
    if not labels.is_unique:
        raise InputError(
            f"The segments list {listed(labels[labels.duplicated()])} twice. Give each one segment."
        )
    place = assessors.astype(str).get_indexer(labels)
    if (place < 0).all():
        raise InputError("No assessor in the segments is in the ratings. Use the same names in both.")
    members = pd.Series(rank[place[place >= 0]]).groupby(named["segment"].to_numpy()[place >= 0])
    groups = {str(segment): np.sort(rows) for segment, rows in members}
    return groups if len(groups) > 1 else {}
