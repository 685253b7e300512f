"""How one term becomes another. Each change is as likely as its reverse, or says by how much it is not."""

import math

import numpy as np
from numpy.random import Generator

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled.terms import (
    ABSENT,
    BELL,
    CENTRE,
    FIRST,
    GENES,
    INPUT,
    LEVEL,
    LINE,
    MIX,
    MOST_FACTORS,
    SECOND,
    SHAPE,
    SUM,
    WAVE,
    WIDTH,
    count_factors,
)  # fmt: skip
from panelsim.runtime.compiled import kernel

# Before the ratings are seen: line, square, bell, rise, fall, kink, above, below, wave.
SHAPE_SHARES = np.cumsum([0.2, 0.11, 0.22, 0.08, 0.08, 0.09, 0.06, 0.06, 0.1])
INPUT_SHARES = np.cumsum([0.6, 0.12, 0.18, 0.1])  # level, logarithm, sum, ratio
ANOTHER_FACTOR = 0.3
LIKE_FACTORS = 1.4  # the log odds in favour of one shape throughout a product, as in a peak on a map


@kernel
def pick(count: int, rng: Generator) -> int:
    return int(rng.random() * count)


@kernel
def nudged(gene: float, rng: Generator) -> float:
    """A step, of any size from tiny to a fresh draw, that keeps a standard normal gene standard normal."""
    step = math.exp(-4.5 * rng.random() ** 2)
    return math.sqrt(1 - step**2) * gene + step * rng.standard_normal()


@kernel
def _redraw(factor: Array, gene: int, ingredients: int, breeding: bool, rng: Generator) -> None:
    if gene == SHAPE:
        draw, factor[SHAPE] = rng.random(), 1
        for share in SHAPE_SHARES[:-1]:
            factor[SHAPE] += draw > share
    elif gene == INPUT:
        draw, factor[INPUT] = rng.random(), LEVEL
        for share in INPUT_SHARES[: 3 if breeding and ingredients > 1 else 1]:
            factor[INPUT] += draw > share
        factor[INPUT] *= breeding or draw < INPUT_SHARES[1]
    elif gene <= SECOND:
        factor[gene] = pick(ingredients, rng)
    else:
        factor[gene] = rng.standard_normal()


@kernel
def found(term: Array, ingredients: int, breeding: bool, rng: Generator) -> None:
    """Fill `term` with a new one. Without `breeding` it is a founder: one shape of one ingredient."""
    count = 1
    while breeding and count < MOST_FACTORS and rng.random() < ANOTHER_FACTOR:
        count += 1
    for index in range(MOST_FACTORS):
        for gene in range(GENES if index < count else 0):
            _redraw(term[index], gene, ingredients, breeding, rng)
        if index >= count:
            term[index, SHAPE] = ABSENT


@kernel
def make_plain(term: Array) -> None:
    """No part of a balance or a synergy hints at the whole, so such a term has to be hit at once."""
    for index in range(count_factors(term)):
        if term[0, SHAPE] != WAVE:
            term[index, CENTRE] *= 0.3
            term[index, MIX] = math.copysign(1.0, term[index, MIX])
        if term[0, SHAPE] <= BELL and term[1, SHAPE] != ABSENT:
            term[index, SHAPE], term[index, INPUT] = BELL if term[0, SHAPE] == BELL else LINE, LEVEL


@kernel
def mutate(term: Array, ingredients: int, breeding: bool, genes: int, rng: Generator) -> float:
    """Change `term`, in its first `genes` genes. Returns the log odds that the prior gives the change."""
    count, draw = count_factors(term), rng.random()
    index = pick(count, rng)
    if draw < 0.55:
        gene = CENTRE + pick(genes - CENTRE, rng) if draw < 0.35 else CENTRE
        gene = MIX if draw < 0.15 and term[index, INPUT] != LEVEL else gene
        term[index, gene] = nudged(term[index, gene], rng)
        if gene == CENTRE and rng.random() < 0.5:
            term[index, WIDTH] = nudged(term[index, WIDTH], rng)
    elif draw < 0.82 or not breeding:
        gene = SHAPE if draw < 0.65 else pick(SECOND + 1, rng)
        _redraw(term[index], gene, ingredients, breeding, rng)
        if gene == INPUT:
            _redraw(term[index], SECOND, ingredients, breeding, rng)
            _redraw(term[index], MIX, ingredients, breeding, rng)
    elif draw < 0.91 and count < MOST_FACTORS:
        for gene in range(GENES):
            _redraw(term[count], gene, ingredients, breeding, rng)
        return math.log(ANOTHER_FACTOR)
    elif draw >= 0.91 and count > 1:
        for gene in range(GENES):
            term[index, gene] = term[count - 1, gene]
        term[count - 1, SHAPE] = ABSENT
        return -math.log(ANOTHER_FACTOR)
    return 0.0


@kernel
def plausibility(term: Array, shares: Array) -> float:
    """Log odds: for ingredients with a large share in the smooth surface, and against using one twice."""
    odds = 0.0
    for index in range(count_factors(term)):
        first, second = int(term[index, FIRST]), int(term[index, SECOND])
        odds += math.log(0.2 + 0.8 * len(shares) * shares[first])
        if term[index, INPUT] >= SUM:
            odds += math.log(0.2 + 0.8 * len(shares) * shares[second]) - 50 * (first == second)
        for other in range(index):
            odds -= 50 * (term[other, FIRST] == first)
        if index:
            odds += LIKE_FACTORS * (term[index, SHAPE] == term[0, SHAPE]) - 0.3
    return odds
