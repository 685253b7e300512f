"""How well a classifier that knows the segments' tastes can place assessors from their ratings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from panelsim.panel.study import Study
from panelsim.ratings.coded import code_ratings
from panelsim.ratings.effects import adjusted_matrix
from panelsim.scoring.truth import recovery

Array = NDArray[np.float64]

ASSESSORS = 12_000  # gives the ARI a Monte Carlo error near 0.007
MOST_STUDIES = 200
TAILS = 8  # degrees of freedom: people who use the scale widely or narrowly make tails heavy


def studies_needed(assessors: int) -> int:
    return min(-(-ASSESSORS // assessors), MOST_STUDIES)


def ceiling(studies: Sequence[Study], scored: int | None = None) -> dict[str, float]:
    """Learns from all `studies` of one scenario, and is tested on them all or on the first `scored`.

    Each segment's ratings are taken as multivariate t.
    """
    people = [_people(study) for study in studies]
    ratings, liking, segment = map(np.concatenate, zip(*people, strict=True))
    rated = ~np.isnan(ratings)
    # How strongly ratings follow liking, and the noise that is left.
    slope = np.polyfit(liking[rated], ratings[rated], 1)[0] if np.ptp(liking[rated]) else 0.0
    left = ratings - slope * liking
    segments = np.unique(segment)
    means, covariances = [], []
    for members in segment == segments[:, None]:
        offsets = np.nansum(left[members], axis=0) / np.maximum(rated[members].sum(axis=0), 1)
        noise = np.nanmean((left[members] - offsets) ** 2) + 1e-6
        means.append(slope * liking[members].mean(axis=0) + offsets)
        covariances.append(slope**2 * np.cov(liking[members].T, bias=True) + noise * np.eye(len(offsets)))
    tested = sum(len(each[0]) for each in people[:scored])
    density = _log_densities(ratings[:tested], np.array(means), np.array(covariances))
    likeliest = (density + np.log(np.bincount(segment)[segments])).argmax(axis=1)
    best = recovery(segment[:tested], segments[likeliest])
    return {"ari_ceiling": best.ari, "correct_ceiling": best.correct}


def _people(study: Study) -> tuple[Array, Array, NDArray[np.intp]]:
    coded = code_ratings(study.responses.head(ASSESSORS * study.design.order.shape[1]))
    rows, liking = study.design.assessors.get_indexer(coded.assessors), study.liking
    ratings = np.full((len(rows), liking.shape[1]), np.nan)
    ratings[:, liking.columns.get_indexer(coded.products)] = adjusted_matrix(coded)
    return ratings, liking.to_numpy()[rows], study.assessors["segment"].to_numpy()[rows]


def _log_densities(ratings: Array, means: Array, covariances: Array) -> Array:
    """Assessors by segments, up to a constant for each assessor."""
    patterns, pattern = np.unique(~np.isnan(ratings), axis=0, return_inverse=True)
    sharing = np.split(np.argsort(pattern.ravel()), np.bincount(pattern.ravel()).cumsum()[:-1])
    densities = np.empty((len(ratings), len(means)))
    for seen, rows in zip(patterns, sharing, strict=True):
        spread, gaps = covariances[:, seen][:, :, seen], ratings[rows][:, seen].T - means[:, seen, None]
        distance = (gaps * np.linalg.solve(spread, gaps)).sum(axis=1).T
        tail = (TAILS + seen.sum()) * np.log1p(distance / (TAILS - 2))
        densities[rows] = -(tail + np.linalg.slogdet(spread)[1]) / 2
    return densities
