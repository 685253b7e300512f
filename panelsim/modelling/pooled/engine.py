"""The `panel` engine: evolve formulas, average over them, and print the average as a short one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelsim.modelling.engine import GENERATIONS, Engine, Tastings, Watcher
from panelsim.modelling.pooled.average import Average
from panelsim.modelling.pooled.evolution import Candidate, evolve, founders
from panelsim.modelling.pooled.observed import Ratings, observe
from panelsim.modelling.pooled.surfaces import PooledSurfaces
from panelsim.modelling.region import region_of

LEARNING_SAMPLE = 2000  # assessors; more would sharpen the shared surfaces little
CHANGES = 250  # tried by each lineage in a generation
CHECKING_EFFORT = 0.2
WATCHED = (0, 1, 3, 7, 13, 19, 29)


@dataclass(frozen=True)
class PanelEngine(Engine):
    """Without `breeding`, each term stays one shape of one ingredient. `generations=0` allows no terms.

    Evolution draws on a random `stream` of its own, so that the same ratings always give the same answer.
    """

    generations: int = GENERATIONS
    breeding: bool = True
    effort: float = 1.0
    stream: int = 0

    name = "panel"
    pools_assessors = True
    description = (
        "Genetic programming builds formulas for the whole panel from peaks, thresholds, saturation, sums "
        "and ratios, on top of a smooth surface. Each formula counts as much as the ratings support it, "
        "and their average is printed as one short formula. Each assessor's constants are shrunk towards "
        "those of people with like tastes."
    )

    def for_checking(self) -> Self:
        return replace(self, effort=self.effort * CHECKING_EFFORT)

    def fit(self, tastings: Tastings, seed: int, watch: Watcher | None = None) -> PooledSurfaces:
        rng, ratings = np.random.default_rng(self.stream), Ratings(tastings)
        region = region_of(tastings)
        sample = np.sort(rng.permutation(tastings.n_assessors)[:LEARNING_SAMPLE])
        seen = observe(ratings, ratings.cells(sample), region)

        def finished(candidates: list[Candidate], refits: int) -> PooledSurfaces:
            average = Average(candidates, seen)
            return PooledSurfaces(
                average, ratings, sample, region, refits, np.random.default_rng(self.stream)
            )

        slots = min(6 + len(region.levels) // 8, 36) * (self.generations > 0)
        generations = max(round(((self.generations or GENERATIONS) + 1) * self.effort**0.75), 2)
        changes = round(CHANGES * self.effort**0.25)
        kept: list[Candidate] = []
        first = founders(seen, slots, tastings.measured)
        for generation, lineages in enumerate(evolve(first, seen, generations, changes, self.breeding, rng)):
            kept = lineages if generation <= generations // 2 else kept + lineages
            if watch and generation in WATCHED:
                watch(generation, finished(kept, 1))
        surfaces = finished(kept, 4 if self.effort >= 1 else 1)
        if watch:
            watch(generations - 1, surfaces)
        return surfaces
