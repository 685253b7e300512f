"""Genetic programming whose lineages visit each formula as often as the ratings make it probable."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from panelsim.modelling.engine import Array, Rows
from panelsim.modelling.pooled import smooth
from panelsim.modelling.pooled.lineage import live
from panelsim.modelling.pooled.observed import Observed
from panelsim.modelling.pooled.terms import ABSENT, GENES, MOST_FACTORS, SHAPE

LINEAGES = 4
FIRST_CARE = 0.3  # how much the evidence counts at first, so that early luck does not settle the search
FACTOR_COST = 3.0  # about the log evidence that a needless factor gains by chance
HOPELESS = 8.0  # a lineage this far behind the best is replaced by it
OFF = -6.0  # a gene that makes a size negligible


class Candidate(NamedTuple):
    genes: Array  # of the smooth surface
    terms: Array  # slots by factors by genes
    free: Rows  # the genes that may change, each as often as it is listed

    @property
    def present(self) -> Array:
        return self.terms[self.terms[:, 0, SHAPE] != ABSENT]


def founders(seen: Observed, slots: int, measured: bool) -> list[Candidate]:
    """One for each lineage. The last is a safety net: a plain Gaussian process, which no rival can oust.

    Among many correlated attributes and few products, some attribute fits any shape by chance. So a
    `measured` profile gets no terms or curves, and its attributes count alike.
    """
    genes = np.arange(smooth.RELEVANCE + len(seen.zero))

    def founder(slots: int, off: list[int], free: Rows) -> Candidate:
        sizes = [first + part for first in (smooth.MEAN, smooth.OWN) for part in off]
        start = np.where(np.isin(genes, sizes), OFF, 0.0)
        return Candidate(start, np.zeros((slots, MOST_FACTORS, GENES)), free[start[free] == 0])

    if measured:
        return [founder(0, [smooth.CURVES], genes[: smooth.UNEVENNESS])] * LINEAGES
    free = np.append(genes, np.tile(genes[: smooth.RELEVANCE], len(seen.zero) // smooth.RELEVANCE))
    if not seen.smoothed:
        return [founder(slots, [], np.append(free, np.full(len(free), smooth.NOISE)))] * LINEAGES
    net = [founder(0, [smooth.LINES, smooth.CURVES], free)] * (seen.people > 0)
    return [founder(slots, [], free)] * LINEAGES + net


def evolve(
    lineages: list[Candidate], seen: Observed, generations: int, changes: int, breeding: bool, rng: Generator
) -> Iterator[list[Candidate]]:
    """Each generation, in which every lineage tries so many `changes`.

    In the first half, lineages also take terms from each other and the hopeless die out. That finds good
    candidates sooner but upsets their proportions, so only the second half is a sample of the posterior.
    """
    for generation in range(generations):
        searching = generation < generations // 2
        donors = np.concatenate([each.present for each in lineages])[: None if searching and breeding else 0]
        care = min(1.0, FIRST_CARE + (1 - FIRST_CARE) * generation / (0.4 * generations))
        lineages = [Candidate(genes.copy(), terms.copy(), free) for genes, terms, free in lineages]
        evidence = [live(*each, donors, seen, changes, care, breeding, rng) for each in lineages]
        costs = [FACTOR_COST * np.count_nonzero(each.present[:, :, SHAPE]) for each in lineages]
        fitness = np.subtract(evidence, costs)[:LINEAGES]
        if searching and np.ptp(fitness) > HOPELESS:
            lineages[fitness.argmin()] = lineages[fitness.argmax()]
        yield lineages
