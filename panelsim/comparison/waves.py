"""Whether earlier ratings chose the later servings. Files need not say, so the counts have to."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.terms import Array

BY_CHANCE = 0.001
LEAST_RATIO = 1.25  # of the most served product to the least: scattered blanks leave less
STRAY = 0.1  # of the usual count. Every product has its share of a first wave, so one this rare had none
WHOLE = 0.1  # the share of people whose block is taken to have no blank
SMALLER, A_WAVE = 0.75, 0.2  # after a complete wave: the most of a whole block, and the least of the people
FAVOURS_LEADERS = 0.5  # the correlation of counts with means


def came_in_waves(ratings: CodedRatings, means: Array) -> bool:
    """A wave serves some products in place of others. Blanks only take away, and leave short blocks."""
    counts = np.bincount(ratings.product)
    if ratings.n_products < 3 or counts.max() < LEAST_RATIO * counts.min():
        return False
    cells = np.unique(ratings.assessor * ratings.n_products + ratings.product)
    assessor, product = np.divmod(cells, ratings.n_products)
    sizes, counts = np.bincount(assessor), np.bincount(product)
    whole = int(np.quantile(sizes, 1 - WHOLE, method="higher"))
    always = np.bincount(product, sizes[assessor] >= whole) == np.count_nonzero(sizes >= whole)
    free = ~always if always.sum() < whole else np.ones_like(always)  # of references
    free &= counts > STRAY * counts[free].mean()
    counts, short = counts[free], sizes[sizes < whole]
    if not _is_uneven(counts, len(sizes)):
        return False
    if _is_uneven(_filled(counts, int((whole - short).sum())), len(sizes)):
        return True
    # Blanks could explain it. So could waves, if enough people were served only some products, and the best.
    smaller = np.bincount(short[short <= SMALLER * whole], minlength=1).max() >= A_WAVE * len(sizes)
    if (whole == ratings.n_products and not smaller) or not np.ptp(means[free]):
        return False
    return bool(np.corrcoef(counts, means[free])[0, 1] > FAVOURS_LEADERS)


def _is_uneven(counts: NDArray[np.intp] | Array, assessors: int) -> bool:
    """Whether the counts differ by more than random blocks would make them."""
    share, others = counts.mean() / assessors, len(counts) - 1
    if counts.max() < LEAST_RATIO * counts.min() or share >= 1:
        return False
    return bool(chdtrc(others, counts.var() * others / (assessors * share * (1 - share))) < BY_CHANCE)


def _filled(counts: NDArray[np.intp], blanks: int) -> Array:
    """The counts, had every blank been a rating of whichever product had fewest."""
    level = ((np.sort(counts).cumsum() + blanks) / np.arange(1, len(counts) + 1)).min()
    return np.asarray(np.maximum(counts, level), float)
