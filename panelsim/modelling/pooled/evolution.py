"""Genetic programming whose lineages visit each formula as often as the ratings make it probable."""

from collections.abc import Iterator, Sequence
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
OFF = -6.0  # a gene that makes a size negligible
# The net looks for what simple formulas miss: any smooth shape in a few ingredients, with nothing left over.
NET_GENES = {smooth.UNEVENNESS: 1.2, smooth.REMAINDER: -2.0}
MOST_NET = 0.65  # of the average
CHANCE_LEAD = 14.0  # in log evidence. It halves the net's share, and a lineage further behind is replaced
LEAD_DOUBT = 6.0
FAINT_NET = 0.01  # a net with a smaller share is not worth its time


class Candidate(NamedTuple):
    genes: Array  # of the smooth surface
    terms: Array  # slots by factors by genes
    free: Rows  # the genes that may change, each as often as it is listed
    is_net: bool = False
    evidence: float = 0.0  # its logarithm

    @property
    def present(self) -> Array:
        return self.terms[self.terms[:, 0, SHAPE] != ABSENT]


def founders(seen: Observed, slots: int, measured: bool) -> list[Candidate]:
    """One for each lineage. The last is a safety net: a plain Gaussian process.

    Among many correlated attributes and few products, some attribute fits any shape by chance. So a
    `measured` profile gets no terms or curves, and its attributes count alike.
    """
    genes = np.arange(smooth.RELEVANCE + len(seen.zero))

    def founder(slots: int, off: list[int], free: Rows, is_net: bool = False) -> Candidate:
        sizes = [first + part for first in (smooth.MEAN, smooth.OWN) for part in off]
        start = np.where(np.isin(genes, sizes), OFF, 0.0)
        if is_net:
            start[list(NET_GENES)] = list(NET_GENES.values())
        return Candidate(start, np.zeros((slots, MOST_FACTORS, GENES)), free[start[free] == 0], is_net)

    if measured:
        return [founder(0, [smooth.CURVES], genes[: smooth.UNEVENNESS])] * LINEAGES
    free = np.append(genes, np.tile(genes[: smooth.RELEVANCE], len(seen.zero) // smooth.RELEVANCE))
    if not seen.smoothed:
        return [founder(slots, [], np.append(free, np.full(len(free), smooth.NOISE)))] * LINEAGES
    net = [founder(0, [smooth.LINES, smooth.CURVES], free, is_net=True)] * (seen.people > 0)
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
        lineages = [_aged(each, donors, seen, changes, care, breeding, rng) for each in lineages]
        costs = [FACTOR_COST * np.count_nonzero(each.present[:, :, SHAPE]) for each in lineages]
        fitness = np.subtract([each.evidence for each in lineages], costs)[:LINEAGES]
        if searching and np.ptp(fitness) > CHANCE_LEAD:
            lineages[fitness.argmin()] = lineages[fitness.argmax()]
        if care == 1 and generation <= generations // 2 and weights_of(lineages)[-1] < FAINT_NET:
            lineages = lineages[:LINEAGES]
        yield lineages


def _aged(
    parent: Candidate,
    donors: Array,
    seen: Observed,
    changes: int,
    care: float,
    breeding: bool,
    rng: Generator,
) -> Candidate:
    genes, terms = parent.genes.copy(), parent.terms.copy()
    evidence = live(genes, terms, parent.free, donors, seen, changes, care, breeding, rng)
    return parent._replace(genes=genes, terms=terms, evidence=evidence)


def weights_of(candidates: Sequence[Candidate]) -> Array:
    """Each one's share in the average.

    Among so many formulas some fit a dozen recipes by chance, so the net gives way only to a long lead.
    """
    net, evidence = np.array([c.is_net for c in candidates]), np.array([c.evidence for c in candidates])
    if not net.any():
        return np.full(len(net), 1 / len(net))
    lead = evidence[~net].mean() - evidence[net].mean()
    share = MOST_NET * (1 - np.tanh((lead - CHANCE_LEAD) / (2 * LEAD_DOUBT))) / 2
    return np.where(net, share / net.sum(), (1 - share) / (~net).sum())
