"""`analyse`: every analysis that a study can support, each fitted once."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from panelsim.comparison.compare import Comparison, compare
from panelsim.decision import sentences
from panelsim.decision.result import Analysis
from panelsim.lines.launch import FEWEST_ASSESSORS, launch_from
from panelsim.report.result import accounts_for_its_files
from panelsim.runtime.errors import InputError
from panelsim.segmentation.catalogue import DEFAULT_METHOD
from panelsim.segmentation.result import Segmentation
from panelsim.segmentation.segment import Request

if TYPE_CHECKING:
    from panelsim.modelling.result import Models


@accounts_for_its_files
def analyse(
    ratings: pd.DataFrame,
    *,
    size: int | None = None,
    keep: Any = (),
    control: Any = None,
    margin: float | None = None,
    alpha: float = 0.05,
    waves: bool | None = None,
    people: Any = None,
    profile: Any = None,
    products: Any = None,
    segments: int | None = None,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
) -> Analysis:
    """What to launch, for whom, and why. The options are those of `launch`, `compare` and `segment`.

    `products` holds the recipes, for `fit_models`. A mistake in an option or a file is an error, but a part
    that the study cannot support is None, with the reason in `left_out`.
    """
    comparison = compare(ratings, alpha=alpha, control=control, margin=margin, waves=waves)
    request = Request.checked(ratings, segments, method, people, profile, seed)
    recipes = None if products is None else _recipes(products, comparison)
    left_out, segmentation, launch, models = dict[str, str](), None, None, None
    try:
        segmentation = request.fit()
    except InputError as reason:
        left_out["segment"] = str(reason) if comparison.adjusted_for else sentences.ONE_EACH
    if segmentation is None:
        left_out["launch"] = left_out["segment"]
    elif (count := comparison.ratings.n_assessors) < FEWEST_ASSESSORS:
        left_out["launch"] = sentences.too_few_for_a_line(count, FEWEST_ASSESSORS)
    else:
        launch = launch_from(comparison, segmentation.fitted.population, size, keep, seed)
    if recipes is not None:
        try:
            models = _models(ratings, recipes, segmentation, seed)
        except InputError as reason:
            left_out["model"] = str(reason)
    return Analysis(comparison, segmentation, launch, models, left_out)


# Modelling is imported only for a study that has recipes.


def _recipes(products: Any, comparison: Comparison) -> pd.DataFrame:
    from panelsim.modelling.recipes import levels_of, recipe_table

    table = recipe_table(products, rated=comparison.ratings.products)
    levels_of(comparison.ratings.products, table)  # refuses a rated product that has no recipe
    return table.rename_axis("product").reset_index()


def _models(ratings: pd.DataFrame, recipes: pd.DataFrame, found: Segmentation | None, seed: int) -> Models:
    from panelsim.modelling.fit import fit_models

    return fit_models(ratings, recipes, segments=found.assignments if found else None, seed=seed)
