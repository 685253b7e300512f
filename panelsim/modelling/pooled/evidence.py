"""How probable a candidate makes the ratings, with every coefficient integrated out.

The evidence has two parts: the recipes' means, and the covariance of people's departures from them.
"""

import math
from typing import NamedTuple

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled import smooth
from panelsim.modelling.pooled.matrices import back_substitute, copy_into, dot, factorise
from panelsim.modelling.pooled.observed import Observed
from panelsim.modelling.pooled.smooth import combined, setting
from panelsim.modelling.pooled.terms import ABSENT, BELL, COLUMNS, KINK, LINE, OWN_SIZE, SHAPE, SIZE, SQUARE
from panelsim.runtime.compiled import kernel

FLAT = 1e6  # the variance of a level about which nothing is assumed
LEAST_NOISE = 1e-7


class Workings(NamedTuple):
    """Rows run over the terms' slots, then the constant, then the observed means."""

    factor: Array  # Cholesky's, of the covariance of the means given the terms
    scales: Array  # and the reciprocals of its diagonal
    white: Array  # each row at the recipes, with that covariance divided out
    gram: Array  # the products of those rows
    own: Array  # the covariance of people's departures, without the terms
    evidence: float  # the part that no term changes


@kernel
def prior_of(term: Array) -> tuple[float, float]:
    """The mean and variance of its coefficient. Liking has peaks far more often than it has troughs."""
    size, shape = 0.8 * math.exp(0.6 * term[0, SIZE]), term[0, SHAPE]
    if shape == BELL and term[1, SHAPE] != LINE:
        return 1.2 * size, 0.6 * size**2
    if shape in (SQUARE, KINK) and term[1, SHAPE] == ABSENT:
        return -0.6 * size, 0.5 * size**2
    return 0.0, size**2


@kernel
def own_size_of(term: Array) -> float:
    """Half of all terms weigh the same for everyone."""
    return 0.0 if term[0, OWN_SIZE] < 0 else 0.08 * math.exp(1.2 * term[0, OWN_SIZE])


@kernel
def work_out(genes: Array, parts: Array, terms: Array, columns: Array, seen: Observed) -> Workings:
    """`columns` is slots by the rows of `fill_columns` by recipes, and ends with ones and the means."""
    recipes, compared = len(seen.mean), len(seen.scatter)
    noise = setting(genes, smooth.NOISE) ** 2 + LEAST_NOISE
    remainder = setting(genes, smooth.REMAINDER) ** 2 if seen.freedom else 0.0
    evidence = -seen.freedom * (math.log(noise) + seen.noise / noise) / 2
    factor, scales = combined(parts, genes, smooth.MEAN, seen.smoothed, seen.smoothed), np.empty(recipes)
    for j in range(seen.smoothed):
        factor[j, j] += noise / seen.weight[j] + remainder
    factorise(factor, seen.smoothed)
    for j in range(recipes):
        scales[j] = 1 / (factor[j, j] if seen.smoothed else math.sqrt(noise / seen.weight[j] + remainder))
        evidence += math.log(scales[j])

    own = combined(parts, genes, smooth.OWN, compared, compared)
    scale_use, own_noise = setting(genes, smooth.SCALE_USE) ** 2, setting(genes, smooth.OWN_NOISE) ** 2
    trust = setting(genes, smooth.TRUST)
    for i in range(compared):
        for j in range(i + 1):
            own[i, j] += FLAT + scale_use * seen.mean[i] * seen.mean[j]
        own[i, i] += own_noise * seen.variance[i]
        if i:
            half = (trust + i + 1) / 2
            evidence += math.lgamma(half + seen.people / 2) - math.lgamma(half)
            evidence -= seen.people * math.log(trust) / 2

    rows = len(columns)
    work = Workings(factor, scales, np.zeros((rows, recipes)), np.zeros((rows, rows)), own, evidence)
    for row in range(rows):
        if row >= len(terms) or terms[row, 0, SHAPE] != ABSENT:
            enter(work, terms, columns, row, row + 1)
    return work


@kernel
def enter(work: Workings, terms: Array, columns: Array, row: int, known: int) -> None:
    """Bring one row of the workings up to date, against the first `known` rows."""
    white, factor, scales, gram = work.white, work.factor, work.scales, work.gram
    if len(factor):
        for j in range(len(scales)):
            white[row, j] = (columns[row, 0, j] - dot(factor, j, white, row, j)) * scales[j]
    else:
        for j in range(len(scales)):
            white[row, j] = columns[row, 0, j] * scales[j]
    for other in range(known):
        if other >= len(terms) or terms[other, 0, SHAPE] != ABSENT:
            gram[row, other] = gram[other, row] = dot(white, row, white, other, len(scales))


@kernel
def of_means(gram: Array, terms: Array, coefficients: Array) -> float:
    """The log evidence. Also writes each slot's most probable coefficient."""
    rows, count, volume = np.empty(len(gram), np.intp), 0, 0.0
    for row in range(len(gram)):
        if row >= len(terms) or terms[row, 0, SHAPE] != ABSENT:
            rows[count], count = row, count + 1
    products, last = np.empty((count, count)), count - 1
    for i in range(count):
        for j in range(i + 1):
            products[i, j] = gram[rows[i], rows[j]]
    for i in range(last - 1):
        mean, variance = prior_of(terms[rows[i]])
        products[i, i] += 1 / variance
        products[last, i] += mean / variance
        products[last, last] += mean**2 / variance
        volume += math.log(variance)
    volume += factorise(products, count)
    fitted, misfit = np.empty(last), products[last, last] ** 2
    back_substitute(products, last, fitted)
    for i in range(last):
        coefficients[rows[i]] = fitted[i]
    return -(volume - math.log(misfit) + misfit) / 2


@kernel
def of_departures(
    own: Array, genes: Array, terms: Array, columns: Array, coefficients: Array, seen: Observed
) -> float:
    """The log evidence, if the true covariance is inverse Wishart about the candidate's.

    However many people share a pattern of taste, it is one surface seen at a few recipes. A plain normal
    likelihood would count each of them as proof of any term that happened to resemble it.
    """
    size, scatter = len(own), seen.scatter
    if not size:
        return 0.0
    expected, blended = np.empty((size, size)), np.empty((size, size))
    copy_into(expected, own)
    for slot in range(len(terms)):
        if terms[slot, 0, SHAPE] == ABSENT:
            continue
        weight = own_size_of(terms[slot]) ** 2
        for row in range(COLUMNS):
            variance = weight + coefficients[slot] ** 2 if row else weight
            if variance > 0 and (columns[slot, row, 0] != 0 or columns[slot, row, size - 1] != 0):
                for i in range(size):
                    scaled = variance * columns[slot, row, i]
                    for j in range(i + 1):
                        expected[i, j] += scaled * columns[slot, row, j]
    trust = setting(genes, smooth.TRUST)
    for i in range(size):
        for j in range(i + 1):
            blended[i, j] = expected[i, j] + scatter[i, j] / trust
    freedom = trust + size
    return (freedom * factorise(expected, size) - (freedom + seen.people) * factorise(blended, size)) / 2


@kernel
def tested_parts(genes: Array, seen: Observed) -> Array:
    return smooth.covariances(
        genes, seen.levels, seen.curves, seen.levels, seen.curves, seen.known, seen.known >= 0
    )
