"""The `panel` engine: fit the tastes, evolve terms that earn their length, and print short formulas."""

from dataclasses import dataclass, replace

import numpy as np

from panelsim.modelling.engine import GENERATIONS, POPULATION, Engine, Tastings, Watcher
from panelsim.modelling.pooled.basis import Basis
from panelsim.modelling.pooled.evolution import Evolution
from panelsim.modelling.pooled.patterns import SHARES, Patterns
from panelsim.modelling.pooled.surfaces import PooledSurfaces, Ratings
from panelsim.modelling.pooled.tastes import Cells, Tastes
from panelsim.modelling.region import Region

LEARNING_SAMPLE = 2000  # assessors; more would sharpen the shared surfaces little
ROUND = 4  # generations between attempts to adopt a term
PATIENCE = 3  # fruitless rounds
MOST_EVOLVED = 10
TUNING_STEPS = 4


@dataclass(frozen=True)
class PanelEngine(Engine):
    """`generations=0` keeps to the starting terms. By default the population grows with the recipes."""

    population: int | None = None
    generations: int = GENERATIONS

    name = "panel"
    pools_assessors = True
    description = (
        "Terms are evolved once for the whole panel by genetic programming, starting from lines, squares, "
        "bends and pairs of ingredients. A new term is kept only if the recipes give more evidence for it "
        "than a search of that size finds by chance. Each assessor's coefficients are shrunk towards those "
        "of people with like tastes."
    )

    def fit(self, tastings: Tastings, seed: int, watch: Watcher | None = None) -> PooledSurfaces:
        rng, ratings, region = np.random.default_rng(seed), Ratings(tastings), Region(tastings.levels)
        basis = Basis.starting(region, rng)
        cells = ratings.cells(rng.permutation(tastings.n_assessors)[:LEARNING_SAMPLE])
        tastes = Tastes.starting(basis, cells).improved(cells, 10)
        size = self.population or min(POPULATION, max(len(region.levels) ** 2 // 3, 50))
        evolution = Evolution(region.standardise(region.levels), region.varied.tolist(), size, seed)

        def finished() -> PooledSurfaces:
            return PooledSurfaces(tastes.segmented(cells).improved(cells, 10), ratings, cells)

        if watch:
            watch(0, finished())
        fruitless, plain = 0, _plain(tastes.patterns)
        for generation in range(self.generations + 1 if self.generations else 0):
            evolution.step(plain.gain)
            if (generation + 1) % ROUND and generation < self.generations:
                continue
            before, fruitless = tastes, fruitless + 1
            while better := _adopt(tastes, evolution, cells):
                tastes, fruitless, plain = better, 0, _plain(better.patterns)
            if watch and tastes is not before:
                watch(generation, finished())
            if fruitless == PATIENCE:
                break
        return finished()


def _plain(patterns: Patterns) -> Patterns:
    """Bends and pairs can mimic a better term, so candidates are scored without them."""
    mimics = patterns.basis.columns_of("bend", "pair")
    return replace(
        patterns.without(mimics), remainder=patterns.remainder + patterns.spread[mimics - 1].sum() / 4
    )


def _adopt(tastes: Tastes, evolution: Evolution, cells: Cells) -> Tastes | None:
    """The tastes with one more term, if any adds more evidence than its description length."""
    patterns = tastes.patterns
    if len(patterns.basis.columns_of("evolved")) == MOST_EVOLVED:
        return None
    gain = _plain(patterns).gain
    for leader in evolution.leaders(gain, 3):
        term = evolution.polish(leader, gain)
        spread = np.append(patterns.spread, SHARES["evolved"])
        grown = replace(patterns, basis=patterns.basis.adding(term), spread=spread).tuned(TUNING_STEPS)
        if grown.evidence() - patterns.tuned(TUNING_STEPS).evidence() > evolution.length(term):
            return tastes.with_patterns(_repolished(grown, evolution)).improved(cells, 2)
    return None


def _repolished(patterns: Patterns, evolution: Evolution) -> Patterns:
    """Each term was shaped while the later ones were still missing."""
    for column in patterns.basis.columns_of("evolved")[:-1]:
        term = evolution.polish(patterns.basis.terms[column - 1], patterns.without(np.array([column])).gain)
        patterns = replace(patterns, basis=patterns.basis.replacing(column, term))
    return patterns
