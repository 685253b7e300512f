"""The life of one lineage: changes to a candidate, each of which survives by Metropolis's rule."""

import math

import numpy as np
from numpy.random import Generator

from panelsim.modelling.engine import Array, Rows
from panelsim.modelling.pooled import smooth
from panelsim.modelling.pooled.evidence import (
    Workings,
    enter,
    of_departures,
    of_means,
    tested_parts,
    work_out,
)
from panelsim.modelling.pooled.matrices import copy_into
from panelsim.modelling.pooled.mutation import found, make_plain, mutate, nudged, pick, plausibility
from panelsim.modelling.pooled.observed import Observed
from panelsim.modelling.pooled.terms import ABSENT, GENES, SHAPE, SPREAD, columns_of, fill_columns
from panelsim.runtime.compiled import kernel

ANOTHER_TERM = 0.6  # the prior odds of one term more
SURFACE_CHANGES = 0.3  # the share of all changes that are to the smooth surface
SCREENED, LITTER = 0.4, 16  # early on, this share of new terms are the best of so many
LIKELY_GAIN = 5.0  # a change that loses more than this on the means is not tried on the departures


@kernel
def _propose(
    terms: Array, term: Array, donors: Array, seen: Observed, breeding: bool, rng: Generator
) -> tuple[int, float]:
    """Write a new, changed or absent term to `term`. Returns its slot, or -1, and the log prior odds."""
    count, free, slot, draw = 0, -1, -1, rng.random()
    for each in range(len(terms)):
        if terms[each, 0, SHAPE] == ABSENT:
            free = each
        else:
            count += 1
            slot = each if pick(count, rng) == 0 else slot
    if draw < 0.3:  # three births are tried for each death
        if len(donors) and draw < 0.05:
            copy_into(term, donors[pick(len(donors), rng)])
        else:
            found(term, len(seen.zero), breeding, rng)
        return free, math.log(ANOTHER_TERM / 3)
    if slot < 0:
        return slot, 0.0
    copy_into(term, terms[slot])
    if draw < 0.4:
        term[0, SHAPE] = ABSENT
        return slot, -math.log(ANOTHER_TERM / 3)
    return slot, mutate(term, len(seen.zero), breeding, GENES if seen.people else SPREAD, rng)


@kernel
def _screen(
    work: Workings,
    terms: Array,
    columns: Array,
    slot: int,
    best: Array,
    seen: Observed,
    breeding: bool,
    rng: Generator,
) -> None:
    """Write to `best` the plain new term, of a litter, that does most for the means. `slot` is free."""
    most, coefficients = -np.inf, np.empty(len(columns))
    for _ in range(min(len(seen.mean) // 3, LITTER)):
        found(terms[slot], len(seen.zero), breeding, rng)
        make_plain(terms[slot])
        fill_columns(terms[slot], seen.levels, seen.zero, False, columns[slot])
        enter(work, terms, columns, slot, len(columns))
        evidence = of_means(work.gram, terms, coefficients)
        if evidence > most:
            most = evidence
            copy_into(best, terms[slot])
    terms[slot, 0, SHAPE] = ABSENT


@kernel
def live(
    genes: Array, terms: Array, free: Rows, donors: Array, seen: Observed, changes: int, care: float,
    breeding: bool, rng: Generator,
) -> float:  # fmt: skip
    """Change the `free` genes and the terms in place, and return the log evidence, which counts by `care`."""
    columns = columns_of(terms, seen.levels, seen.zero, seen.people > 0)
    copy_into(columns[-1, 0], seen.mean)
    parts, shares = tested_parts(genes, seen), smooth.relevance(genes)
    work, slopes = work_out(genes, parts, terms, columns, seen), np.zeros(len(columns))
    means = work.evidence + of_means(work.gram, terms, slopes)
    departures = of_departures(work.own, genes, terms, columns, slopes, seen)
    term, former = np.zeros(terms.shape[1:]), np.zeros(terms.shape[1:])
    former_columns = np.zeros(columns.shape[1:])
    for _ in range(changes):
        needed = math.log(rng.random() + 1e-300)
        if rng.random() < SURFACE_CHANGES * min(1.0, 40 / len(seen.mean)) * (1 if len(terms) else 2):
            gene = free[pick(len(free), rng)]
            before, genes[gene] = genes[gene], nudged(genes[gene], rng)
            new_parts, new_shares = parts, shares
            if gene >= smooth.LENGTH:
                new_parts, new_shares = tested_parts(genes, seen), smooth.relevance(genes)
                for slot in range(len(terms)):
                    needed += plausibility(terms[slot], shares) - plausibility(terms[slot], new_shares)
            new_work = work_out(genes, new_parts, terms, columns, seen)
            new_means = new_work.evidence + of_means(new_work.gram, terms, slopes)
            new_departures = of_departures(new_work.own, genes, terms, columns, slopes, seen)
            if care * (new_means + new_departures - means - departures) > needed:
                means, departures, work, parts, shares = (
                    new_means,
                    new_departures,
                    new_work,
                    new_parts,
                    new_shares,
                )
            else:
                genes[gene] = before
            continue

        slot, odds = _propose(terms, term, donors, seen, breeding, rng)
        if slot < 0:
            continue
        if care < 1 and terms[slot, 0, SHAPE] == ABSENT and rng.random() < SCREENED:
            _screen(work, terms, columns, slot, term, seen, breeding, rng)
        needed -= odds + plausibility(term, shares) - plausibility(terms[slot], shares)
        if needed > 30:
            continue
        copy_into(former, terms[slot])
        copy_into(former_columns, columns[slot])
        copy_into(terms[slot], term)
        fill_columns(term, seen.levels, seen.zero, seen.people > 0, columns[slot])
        enter(work, terms, columns, slot, len(columns))
        new_means, new_departures = work.evidence + of_means(work.gram, terms, slopes), departures
        if care * (new_means - means + LIKELY_GAIN) > needed:
            new_departures = of_departures(work.own, genes, terms, columns, slopes, seen)
        if care * (new_means + new_departures - means - departures) > needed:
            means, departures = new_means, new_departures
        else:
            copy_into(terms[slot], former)
            copy_into(columns[slot], former_columns)
            if former[0, SHAPE] != ABSENT:
                enter(work, terms, columns, slot, len(columns))
    return means + departures
