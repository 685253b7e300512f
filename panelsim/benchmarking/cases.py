"""The benchmark's data: four maps, three distortion settings and three sample sizes."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from panelsim.maps.benchmarks import BENCHMARK_MAPS
from panelsim.modelling.engine import Array
from panelsim.panel.single import rate_recipes
from panelsim.ratings.table import Scale
from panelsim.scenario.behaviour import Preset

DISTORTIONS: dict[str, Preset] = {"none": "ideal", "strong": "strong", "strong-fatigue": "strong-fatigue"}
SCALE, MIDDLE = Scale(1, 9, whole_numbers=False), 5
SAMPLES = (40, 100, 1000)
TEST_POINTS = 3000
INGREDIENTS = tuple(f"k{number}" for number in range(1, 8))


@dataclass(frozen=True)
class Case:
    """In one run a map's cases share their recipes, and a longer sitting begins as a shorter one."""

    map: int
    distortion: str
    samples: int

    def training(self, run: int, seed: int) -> tuple[Array, Array]:
        """Recipes in serving order, and their ratings from 1 to 9."""
        rng = np.random.default_rng([seed, run, self.map, 0])
        levels = _recipes(rng, max(SAMPLES))[: self.samples]
        rated = rate_recipes(
            BENCHMARK_MAPS[self.map], levels, DISTORTIONS[self.distortion], int(rng.integers(2**31))
        )
        return levels, rated["rating"].to_numpy(float).round(6)

    def test(self, run: int, seed: int) -> tuple[Array, Array]:
        """Recipes and their true liking from 1 to 9."""
        levels = _recipes(np.random.default_rng([seed, run, self.map, 1]), TEST_POINTS)
        return levels, (MIDDLE + BENCHMARK_MAPS[self.map](levels)).round(6)


CASES = tuple(Case(*each) for each in product(BENCHMARK_MAPS, DISTORTIONS, SAMPLES))


def _recipes(rng: np.random.Generator, count: int) -> Array:
    return rng.random((count, len(INGREDIENTS))).round(4)


def datasets(cases: tuple[Case, ...], run: int, seed: int) -> dict[str, pd.DataFrame]:
    """One run's training table for each case, and its test table for each map."""
    tables = {}
    for case in cases:
        levels, ratings = case.training(run, seed)
        table = pd.DataFrame(levels, columns=INGREDIENTS).assign(rating=ratings)
        table.insert(0, "position", table.index + 1)
        tables[f"map{case.map}-{case.distortion}-{case.samples}"] = table
    for case in {case.map: case for case in cases}.values():
        levels, liking = case.test(run, seed)
        tables[f"map{case.map}-test"] = pd.DataFrame(levels, columns=INGREDIENTS).assign(liking=liking)
    return tables
