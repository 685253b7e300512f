"""The best-liked recipe among all blends of the tested ones.

A blend keeps every tested range, a constant sum and any other linear tie, so it is never an extrapolation.
"""

from collections.abc import Callable

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.formula import decimals_for
from panelsim.modelling.region import Region

CANDIDATES = 200
ROUNDS = 20


def best_blend(liking: Callable[[Array], Array], region: Region, rng: np.random.Generator) -> Array:
    """Climb by moving part of one recipe's share to another, and by recombining the best such moves."""
    count, rows = len(region.levels), np.arange(CANDIDATES)
    shares = np.vstack([np.eye(count), rng.dirichlet(np.full(count, 2 / count), 2 * CANDIDATES)])
    for _ in range(ROUNDS):
        ranked = shares[np.argsort(-liking(shares @ region.levels), kind="stable")[:8]]
        best = ranked[0]
        giver, taker = (
            rng.choice(count, CANDIDATES, p=best / best.sum()),
            rng.integers(count, size=CANDIDATES),
        )
        amount = np.minimum(best[giver], 10 ** rng.uniform(-2, 0, CANDIDATES))
        moved = np.tile(best, (CANDIDATES, 1))
        moved[rows, giver] -= amount
        moved[rows, taker] += amount
        shares = np.vstack([best, moved, np.cumsum(ranked, axis=0) / np.arange(1, 9)[:, None]])
    return _rounded(shares[liking(shares @ region.levels).argmax()] @ region.levels, region)


def _rounded(recipe: Array, region: Region) -> Array:
    """To amounts that can be weighed out. The ingredient with most room restores a constant sum."""
    decimals = [decimals_for(reach / 100) for reach in region.reach]
    rounded = np.array([round(amount, places) for amount, places in zip(recipe, decimals, strict=True)])
    rounded = rounded.clip(region.low, region.high)
    if region.total is not None:
        roomiest = np.minimum(rounded - region.low, region.high - rounded).argmax()
        rounded[roomiest] = round(rounded[roomiest] + region.total - rounded[region.varied].sum(), 10)
    return rounded.clip(region.low, region.high)
