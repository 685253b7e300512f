"""Products whose ratings fall in two heaps on the ballot."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.taste.kernels import Array

MOST_BINS = 11
ALPHA = 0.05
TAIL_ALPHA = 0.15  # only for a product that has two heaps already


@dataclass(frozen=True)
class Split:
    product: int
    border: float  # the rating between the heaps
    low_share: float
    beyond_the_ends: bool  # more than a wide spread of liking, piled up by the ends of the scale, could make


def find_splits(ratings: CodedRatings) -> list[Split]:
    """A stretch of the ballot must be used less than one below it and one above it, by more than chance.
    Where the ends of the scale could have piled up the heaps, it must be used under half as much."""
    scale, matrix = ratings.scale, ratings.matrix()
    bins = int(min(scale.high - scale.low + 1, MOST_BINS)) if scale.has_categories else MOST_BINS
    edges = np.linspace(scale.low, scale.high, 2 * bins - 1)[1::2]
    # Two categories at a time, since single ones, such as the middle, are shunned whatever the product.
    width = 1 + (bins >= 7)
    places = [each for each in combinations(range(bins - width + 1), 3) if min(np.diff(each)) >= width]
    if not places or scale.high - scale.low < 4 * scale.has_categories:
        return []
    below, valley, above = np.array(places).T
    needed, found = -ndtri(ALPHA / ratings.n_products), []
    for product, marks in enumerate(matrix.T):
        counts = np.bincount(edges.searchsorted(marks[~np.isnan(marks)]), minlength=bins).astype(float)
        heaps = np.convolve(counts, np.ones(width), "valid")
        lesser = np.minimum(heaps[below], heaps[above])
        depth = (lesser - heaps[valley]) / np.sqrt(lesser + heaps[valley] + 1)
        if depth.max() > needed:
            start, end = valley[depth.argmax()], valley[depth.argmax()] + width
            border = float(edges[start - 1] + edges[end - 1]) / 2
            heavy = max(
                _tail_excess(counts, start, end), _tail_excess(counts[::-1], bins - end, bins - start)
            )
            beyond = heavy > 1 - TAIL_ALPHA
            if beyond or 2 * heaps[start] < lesser[depth.argmax()]:
                found.append(Split(product, border, float(np.mean(marks[~np.isnan(marks)] < border)), beyond))
    return found


def _tail_excess(counts: Array, start: int, end: int) -> float:
    """How sure it is that the lower tail is too heavy for a log-concave spread, such as a normal, flat or
    gamma one. In those, a category's share of the ratings at or below it only falls up the scale."""
    at_or_below, rising = counts.cumsum(), slice(end + 1, min(2 * end + 1 - start, len(counts) - 1))
    if not (above := at_or_below[rising].sum()):
        return 0.0
    inside, hits = at_or_below[start:end].sum(), (counts[start:end].sum(), counts[rising].sum())
    pooled = sum(hits) / (inside + above)
    error = np.sqrt(pooled * (1 - pooled) * (1 / inside + 1 / above)) + 1e-12
    return float(ndtr((hits[1] / above - hits[0] / inside) / error))
