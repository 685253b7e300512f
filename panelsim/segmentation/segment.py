"""Find the segments in a table of ratings."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self

import numpy as np
import pandas as pd

from panelsim.ratings.coded import CodedRatings, code_ratings, require_connected
from panelsim.ratings.ordering import Ordered, in_standard_order
from panelsim.report.result import accounts_for_its_files
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.limits import MAX_RATINGS, MAX_SEGMENTS, check_limit
from panelsim.segmentation.catalogue import DEFAULT_METHOD, METHODS
from panelsim.segmentation.result import Segmentation
from panelsim.segmentation.who.traits import gather_traits
from panelsim.segmentation.why.attributes import profile_of

FEWEST_ASSESSORS = 10
FEWEST_IN_A_SEGMENT = 5
RESAMPLES, FEWEST_RESAMPLES = 60, 20


@accounts_for_its_files
def segment(
    ratings: pd.DataFrame,
    *,
    segments: int | None = None,
    method: str = DEFAULT_METHOD,
    people: Any = None,
    profile: Any = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Segmentation:
    """Say whether tastes fall into separate segments, vary smoothly or seem alike, and group the assessors.

    `segments` fixes the count instead of choosing it. `method` is "threshold", "mixture", "kmeans"
    or "ward". The `resamples` behind intervals and stability are drawn only when those are read.
    `people` is a table or file of the assessors' traits, beside any that `read_ratings(trait=)` kept, and
    `profile` is one of the products' sensory attributes.
    """
    check_count("resamples", resamples, FEWEST_RESAMPLES)
    return Request.checked(ratings, segments, method, people, profile, seed).fit(resamples)


@dataclass(frozen=True, eq=False)
class Request:
    """`checked` refuses a mistake in an option or a file, and `fit` a study that is too small or thin."""

    ordered: Ordered
    segments: int | None
    method: str
    people: pd.DataFrame | None
    profile: pd.DataFrame | None
    seed: int

    @classmethod
    def checked(
        cls, ratings: pd.DataFrame, segments: int | None, method: str, people: Any, profile: Any, seed: int
    ) -> Self:
        if method not in METHODS:
            raise InputError(f"There is no segmentation method {method!r}. Choose from {', '.join(METHODS)}.")
        check_count("seed", seed, 0)
        if segments is not None:
            check_limit(check_count("segments", segments), MAX_SEGMENTS, "segments")
        coded = code_ratings(ratings)
        check_limit(coded.n_assessors * coded.n_products, MAX_RATINGS, "assessor and product pairs")
        ordered = in_standard_order(coded)
        traits = gather_traits(ratings, people, ordered.ratings.assessors)
        attributes = None if profile is None else profile_of(profile, ordered.ratings.products)
        return cls(ordered, segments, method, traits, attributes, seed)

    def fit(self, resamples: int = RESAMPLES) -> Segmentation:
        _check_study(self.ordered.ratings, self.segments)
        module, name = METHODS[self.method]
        method = getattr(import_module(f"panelsim.segmentation.{module}"), name)
        fitted = method(self.ordered.ratings, self.segments, self.seed)
        if not np.isfinite(fitted.membership).all():
            raise InputError(
                f"The {self.method} method could not fit these ratings. Try fewer segments or another method."
            )
        return Segmentation(self.method, fitted, self.ordered, resamples, self.people, self.profile)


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
    require_connected(ratings)
    if (segments or 1) > (most := n // FEWEST_IN_A_SEGMENT):
        raise InputError(f"{n} assessors are too few for {segments} segments. Ask for at most {most}.")
