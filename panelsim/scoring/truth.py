"""What the analyses found, beside the truth. Only this layer sees both."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from panelsim.comparison.compare import Comparison
from panelsim.modelling.result import Models
from panelsim.panel.study import Study
from panelsim.segmentation.result import Segmentation

Array = NDArray[np.float64]
Labels = NDArray[np.intp]

UNTESTED_RECIPES = 100
SCORED_ASSESSORS = 5000
TIED = 0.005  # points of the 9-point scale


def cross_table(true: Labels, assigned: Labels) -> Array:
    counts = np.zeros((true.max() + 1, assigned.max() + 1))
    np.add.at(counts, (true, assigned), 1)
    return counts


def crossed(study: Study, found: Segmentation) -> Array:
    return cross_table(true_segments(study, found), found.assignments["segment"].to_numpy())


def adjusted_rand(counts: Array) -> float:
    """scikit-learn has it too, but importing that takes longer than many a whole plan."""
    both, true, assigned, everyone = (
        np.sum(each * (each - 1)) for each in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    by_chance = true * assigned / everyone
    most = (true + assigned) / 2 - by_chance
    return float((both - by_chance) / most) if most else 1.0


def placed_rightly(counts: Array) -> float:
    """The share, when true and assigned segments are paired off at their best."""
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def true_segments(study: Study, found: Segmentation) -> Labels:
    """In the order of `found.assignments`, which lacks anyone who gave no rating."""
    rows = study.design.assessors.get_indexer(found.assignments["assessor"])
    return study.assessors["segment"].to_numpy()[rows]


def true_means(study: Study) -> pd.Series:
    return pd.Series(study.scenario.product_means, study.design.products)


def is_best(study: Study, product: Any) -> float:
    """NaN where all are liked alike."""
    means, tied = true_means(study), TIED * study.scenario.scale.unit
    return bool(means.max() - means[product] <= tied) if np.ptp(means) > tied else np.nan


def error_of_means(study: Study, found: Comparison) -> float:
    """In how products stand to each other, since who came moves all means alike."""
    return float(np.std(found.estimates - true_means(study)[found.ratings.products].to_numpy()))


class Predictions(NamedTuple):
    """Assessors by recipes: how far the formulas miss true liking, and how far each one's own mean does."""

    errors: Array
    own_mean_errors: Array


def predictions(study: Study, models: Models) -> Predictions:
    """Of untested recipes, or of the tested ones where only they have a truth."""
    recipes = study.products
    if study.scenario.population.has_maps:
        levels = models.region.scatter(UNTESTED_RECIPES, np.random.default_rng(0))
        recipes = pd.DataFrame(levels, columns=models.ingredients)
        recipes.insert(0, "product", [f"new {number}" for number in recipes.index])
    rows = study.design.assessors.get_indexer(models.assessors[:SCORED_ASSESSORS])
    truth = study.liking_of(recipes, rows.max() + 1)[1][rows]
    own = study.responses.groupby("assessor", observed=False)["rating"].mean().to_numpy()[rows, None]
    return Predictions(models.liking(recipes, SCORED_ASSESSORS) - truth, own - truth)


def rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(errors**2)))
