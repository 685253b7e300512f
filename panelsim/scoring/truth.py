"""What the analyses found, beside the truth. Only this layer sees both."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, confusion_matrix

from panelsim.comparison.compare import Comparison
from panelsim.modelling.result import Models
from panelsim.panel.study import Study
from panelsim.segmentation.result import Segmentation

Array = NDArray[np.float64]
Labels = NDArray[np.intp]

UNTESTED_RECIPES = 100
SCORED_ASSESSORS = 5000
TIED = 0.005  # points of the 9-point scale


def agreement(true: Labels, assigned: Labels) -> dict[str, float]:
    """The adjusted Rand index, and the share placed rightly when segments are paired off at their best."""
    counts = confusion_matrix(true, assigned, labels=np.arange(max(true.max(), assigned.max()) + 2))
    paired = linear_sum_assignment(counts, maximize=True)
    return {"ari": adjusted_rand_score(true, assigned), "correct": counts[paired].sum() / len(true)}


def true_segments(study: Study, found: Segmentation) -> Labels:
    """In the order of `found.assignments`, which lacks anyone who gave no rating."""
    rows = study.design.assessors.get_indexer(found.assignments["assessor"])
    return study.assessors["segment"].to_numpy()[rows]


def score_segments(study: Study, found: Segmentation) -> dict[str, float]:
    return {
        "n_segments": found.n_segments,
        "right_count": found.n_segments == study.scenario.panel.n_segments,
        **agreement(true_segments(study, found), found.assignments["segment"].to_numpy()),
    }


def true_means(study: Study) -> pd.Series:
    return pd.Series(study.scenario.product_means, study.design.products)


def score_comparison(study: Study, found: Comparison) -> dict[str, float]:
    """Serving effects move all means alike, so the error is in how products stand to each other."""
    truth = true_means(study)
    tied = TIED * study.scenario.scale.unit
    errors = found.estimates - truth[found.ratings.products].to_numpy()
    return {
        "best_product": bool(truth.max() - truth[found.best] <= tied) if np.ptp(truth) > tied else np.nan,
        "means_rmse": float(errors.std()),
    }


def score_models(study: Study, models: Models) -> dict[str, float]:
    """Against true liking of untested recipes, or of the tested ones where only they have a truth."""
    recipes = study.products
    if study.scenario.population.has_maps:
        levels = models.region.scatter(UNTESTED_RECIPES, np.random.default_rng(0))
        recipes = pd.DataFrame(levels, columns=models.ingredients)
        recipes.insert(0, "product", [f"new {number}" for number in recipes.index])
    rows = study.design.assessors.get_indexer(models.assessors[:SCORED_ASSESSORS])
    truth = study.liking_of(recipes, rows.max() + 1)[1][rows]
    predicted = models.liking(recipes, SCORED_ASSESSORS)
    own = study.responses.groupby("assessor", observed=False)["rating"].mean().to_numpy()[rows, None]
    return {
        "model_rmse": _rmse(predicted - truth),
        "model_accuracy": float(np.mean(np.abs(predicted - truth) <= study.scenario.scale.unit)),
        "own_mean_rmse": _rmse(own - truth),
    }


def _rmse(errors: Array) -> float:
    return float(np.sqrt(np.mean(errors**2)))
