"""Find the segments in a table of ratings."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings, code_ratings, require_connected
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.limits import MAX_RATINGS, MAX_SEGMENTS, check_limit
from panelsim.segmentation.result import Segmentation

# Loaded on demand: the default should not wait for scikit-learn.
METHODS = {
    "threshold": ("threshold.method", "ThresholdMethod"),
    "mixture": ("raw_mixture", "RawMixtureMethod"),
    "kmeans": ("classic", "KMeansMethod"),
    "ward": ("classic", "WardMethod"),
}
FEWEST_ASSESSORS = 10
FEWEST_IN_A_SEGMENT = 5
FEWEST_RESAMPLES = 20


def segment(
    ratings: pd.DataFrame,
    *,
    segments: int | None = None,
    method: str = "threshold",
    seed: int = 0,
    resamples: int = 60,
) -> Segmentation:
    """Find groups of assessors with different tastes, or find that there are none.

    `segments` fixes the count instead of choosing it. `method` is "threshold", "mixture", "kmeans"
    or "ward". The `resamples` behind intervals and stability are drawn only when those are read.
    """
    if method not in METHODS:
        raise InputError(f"There is no segmentation method {method!r}. Choose from {', '.join(METHODS)}.")
    check_count("resamples", resamples, FEWEST_RESAMPLES)
    check_count("seed", seed, 0)
    coded = code_ratings(ratings)
    _check_study(coded, segments)
    ordered, assessor_rank, product_rank = _in_standard_order(coded)
    module, name = METHODS[method]
    fitted = getattr(import_module(f"panelsim.segmentation.{module}"), name)(ordered, segments, seed)
    if not np.isfinite(fitted.membership).all():
        raise InputError(
            f"The {method} method could not fit these ratings. Try fewer segments or another method."
        )
    return Segmentation(method, fitted, ordered, assessor_rank, product_rank, seed, resamples)


def _check_study(ratings: CodedRatings, segments: int | None) -> None:
    n = ratings.n_assessors
    if n < FEWEST_ASSESSORS:
        raise InputError(
            f"Too few assessors to look for segments: there are {n}, and the least is {FEWEST_ASSESSORS}. "
            "Finding segments usually takes 100 or more."
        )
    if len(ratings.unrated_products):
        names = ", ".join(map(str, ratings.unrated_products[:6]))
        raise InputError(f"Nobody rated {names}. Fill in the ratings, or remove the product from the data.")
    if ratings.n_products < 2:
        raise InputError("Segments differ in which products they prefer, so at least 2 products are needed.")
    if np.ptp(ratings.rating) == 0:
        raise InputError(f"Every rating is {ratings.rating[0]:g}, so there are no tastes to tell apart.")
    check_limit(n * ratings.n_products, MAX_RATINGS, "assessor and product pairs")
    require_connected(ratings)
    if segments is not None:
        check_count("segments", segments)
        check_limit(segments, MAX_SEGMENTS, "segments")
        if segments > (most := n // FEWEST_IN_A_SEGMENT):
            raise InputError(f"{n} assessors are too few for {segments} segments. Ask for at most {most}.")


def _in_standard_order(ratings: CodedRatings) -> tuple[CodedRatings, NDArray[np.intp], NDArray[np.intp]]:
    """Recode products by name and assessors by their answers, so that a file's order changes nothing.

    Also gives the new code of each original assessor and product.
    """
    products = np.argsort(np.array(ratings.products.astype(str), dtype=str), kind="stable")
    answers = np.nan_to_num(ratings.matrix(), nan=np.inf)[:, products]
    servings = ratings.cell_totals(ratings.position + 1000.0 * ratings.session)[:, products]
    assessors = np.lexsort([*servings.T, *answers.T])
    assessor_rank, product_rank = np.argsort(assessors), np.argsort(products)
    ordered = replace(
        ratings,
        assessor=assessor_rank[ratings.assessor],
        product=product_rank[ratings.product],
        assessors=ratings.assessors[assessors],
        products=ratings.products[products],
    )
    return ordered, assessor_rank, product_rank
