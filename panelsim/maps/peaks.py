"""Where liking peaks along each ingredient, in the user's own units."""

import numpy as np
import pandas as pd

from panelsim.maps.population import Population
from panelsim.maps.recipes import Recipes

STEPS = 1000
PEOPLE = 400


def peaks(population: Population, recipes: Recipes) -> pd.DataFrame:
    """A segment's best amount with the other ingredients at their means, and its SD among the members."""
    people = np.random.default_rng(0).standard_normal((1 + PEOPLE, population.n_traits))
    people[0] = 0  # the segment's own map
    rows, grid = [], np.linspace(0, 1, STEPS + 1)
    for index, (name, (low, high)) in enumerate(zip(recipes.ingredients, recipes.ranges, strict=True)):
        levels = np.tile(recipes.levels.mean(axis=0), (len(grid), 1))
        levels[:, index] = grid
        liking, tested = population.at(levels), [amounts[index] for amounts in recipes.amounts]
        digits = -int(np.ceil(np.log10((high - low or 1) / STEPS)))  # no finer than the grid
        for segment in range(len(population.shares)):
            best = low + (high - low) * grid[liking(np.full(len(people), segment), people).argmax(axis=1)]
            peak = round(best[0], digits)
            rows.append((segment + 1, name, peak, best[1:].std(), min(tested), max(tested)))
    columns = ["segment", "ingredient", "peak", "spread", "least_tested", "most_tested"]
    return pd.DataFrame(rows, columns=columns).sort_values("segment", kind="stable", ignore_index=True)
