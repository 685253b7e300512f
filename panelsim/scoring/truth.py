"""What the analyses found, beside the truth. Only this layer sees both."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from panelsim.panel.assessor import Assessor
from panelsim.panel.panel import Panel
from panelsim.panel.study import Study
from panelsim.report.files_read import gathering_files_read

if TYPE_CHECKING:
    from panelsim.modelling.result import Models
    from panelsim.segmentation.result import Segmentation

Array = NDArray[np.float64]
Labels = NDArray[np.intp]

MARKET = 8000  # people
UNTESTED_RECIPES = 100
SCORED_ASSESSORS = 5000


class Recovery(NamedTuple):
    ari: float  # the adjusted Rand index
    correct: float  # the share placed rightly, when true and assigned segments are paired off at their best


def recovery(true: Labels, assigned: Labels) -> Recovery:
    """scikit-learn has the index too, but importing that takes longer than many a whole plan."""
    counts = np.zeros((true.max() + 1, assigned.max() + 1))
    np.add.at(counts, (true, assigned), 1)
    both, rows, columns, everyone = (
        np.sum(each * (each - 1)) for each in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    by_chance = rows * columns / everyone
    most = (rows + columns) / 2 - by_chance
    paired = counts[linear_sum_assignment(counts, maximize=True)]
    return Recovery(float((both - by_chance) / most) if most else 1.0, float(paired.sum() / len(true)))


def true_segments(study: Study, found: Segmentation) -> Labels:
    """In the order of `found.assignments`, which lacks anyone who gave no rating."""
    rows = study.design.assessors.get_indexer(found.assignments["assessor"])
    return study.assessors["segment"].to_numpy()[rows]


def true_means(study: Study) -> pd.Series:
    return pd.Series(study.product_means, study.design.products)


def market(study: Study, own: Mapping[str, Any]) -> pd.DataFrame:
    """People by products: the true liking of everyone who might buy, and not just of those who tasted."""
    scenario, design, people = study.scenario, study.design, MARKET // (4 if own else 1)
    larger = scenario.resolved(panel=scenario.panel.resolved(assessors=people))
    design = replace(design, order=np.resize(design.order, (people, len(design.session))), labels=None)
    try:
        panel = Panel(larger, design=design, assessors=own.get("assessors", Assessor))
        liking = scenario.as_marked(panel.true_liking())
    except LookupError:  # a class may hold a table of just this panel's people
        liking = study.liking.to_numpy()
    return pd.DataFrame(liking - liking.mean(axis=0) + study.product_means, columns=list(design.products))


def launch_loss(market: pd.DataFrame, line: Sequence[str]) -> float:
    """How much more people would like their favourite in the best line of that size."""
    from panelsim.lines.choosing import best_lines

    best = market.columns[list(best_lines(np.ascontiguousarray(market.T), len(line))[-1][0])]
    values = [market[list(each)].to_numpy().max(axis=1).mean() for each in (best, line)]
    return float(max(values[0] - values[1], 0))


class Predictions(NamedTuple):
    """Assessors by recipes: how far the formulas miss true liking, and how far each one's own mean does."""

    errors: Array
    own_mean_errors: Array


def predictions(study: Study, models: Models) -> Predictions:
    """Of untested recipes, or of the tested ones where only they have a truth."""
    recipes = study.products
    if study.has_maps:
        levels = models.region.scatter(UNTESTED_RECIPES, np.random.default_rng(0))
        recipes = pd.DataFrame(levels, columns=models.ingredients)
        recipes.insert(0, "product", [f"new {number}" for number in recipes.index])
    rows = study.design.assessors.get_indexer(models.assessors[:SCORED_ASSESSORS])
    with gathering_files_read():  # these recipes are no input of the user's, so their reading is not told
        truth = study.liking_of(recipes, rows.max() + 1)[1][rows]
        predicted = models.liking(recipes, SCORED_ASSESSORS)
    own = study.responses.groupby("assessor", observed=False)["rating"].mean().to_numpy()[rows, None]
    return Predictions(predicted - truth, own - truth)
