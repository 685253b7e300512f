"""The best-liked recipe among all blends of the tested ones.

A blend keeps every tested range, a constant sum and any other linear tie, so it is never an extrapolation.
"""

from collections.abc import Callable

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.formula import decimals_for
from panelsim.modelling.limits import Limits
from panelsim.modelling.region import Region

CANDIDATES = 100
ROUNDS = 30


def best_blend(liking: Callable[[Array], Array], region: Region, limits: Limits | None = None) -> Array:
    """Climb by moving part of one recipe's share to another, and by recombining the best such moves."""
    rng, count, rows = np.random.default_rng(0), len(region.levels), np.arange(CANDIDATES)

    def ranked(shares: Array) -> Array:
        shares = shares if limits is None else _drawn_within(shares, region, limits)
        return shares[np.argsort(-liking(shares @ region.levels), kind="stable")[:8]]

    best = ranked(np.vstack([np.eye(count), rng.dirichlet(np.full(count, 2 / count), 4 * CANDIDATES)]))
    for _ in range(ROUNDS if limits is None else 3 * ROUNDS):
        moved = np.tile(best[0], (CANDIDATES, 1))
        for _ in range(1 if limits is None else 2):  # it takes two moves to slide along a limit
            giver, taker = (
                rng.choice(count, CANDIDATES, p=best[0] / best[0].sum()),
                rng.integers(count, size=CANDIDATES),
            )
            amount = np.minimum(moved[rows, giver], 10 ** rng.uniform(-2.5, 0, CANDIDATES))
            moved[rows, giver] -= amount
            moved[rows, taker] += amount
        best = ranked(np.vstack([best[0], moved, np.cumsum(best, axis=0) / np.arange(1, 9)[:, None]]))
    exact = best[0] @ region.levels
    if limits is None:
        return _rounded(exact, region, 100)
    # Rounding must not carry it over a limit, so it may have to step back first, or keep more digits.
    inward = limits.inside @ region.levels - exact
    tries = (
        _rounded(exact + back * inward, region, steps)
        for steps in (100, 10_000)
        for back in np.arange(9) / 400
    )
    return next(filter(limits.allow, tries), exact)


def _drawn_within(shares: Array, region: Region, limits: Limits) -> Array:
    """Each blend that breaks a limit is drawn towards one that keeps them all, until it keeps them too."""
    inside = limits.excess(limits.inside @ region.levels)
    room, excess = np.maximum(-inside, 0), limits.excess(shares @ region.levels)
    kept = np.where(excess > 1e-12, room / (room + np.maximum(excess, 1e-12)), 1).min(axis=1, initial=1)
    return limits.inside + kept[:, None] * (shares - limits.inside)


def _rounded(recipe: Array, region: Region, steps: int) -> Array:
    """To amounts that can be weighed out. The ingredient with most room restores a constant sum."""
    decimals = [decimals_for(reach / steps) for reach in region.reach]
    rounded = np.array([round(amount, places) for amount, places in zip(recipe, decimals, strict=True)])
    rounded = rounded.clip(region.low, region.high)
    if region.total is not None:
        roomiest = np.minimum(rounded - region.low, region.high - rounded).argmax()
        rounded[roomiest] = round(rounded[roomiest] + region.total - rounded[region.varied].sum(), 10)
    return rounded.clip(region.low, region.high)
