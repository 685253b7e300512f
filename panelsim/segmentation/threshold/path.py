"""The rival of segments: one crowd whose tastes lie along a bent path, flat, bell-shaped or skewed."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.polynomial.legendre import legvander

from panelsim.ratings.taste import starts
from panelsim.ratings.taste.counts import Search, merit
from panelsim.ratings.taste.fitting import Scores, TasteSteps
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model

POINTS_A_DEGREE = 4  # classes that stand for the path, close enough together to leave no dip
MOST_DEGREE = 5
LONGEST_ROUTE = 7


def lead_over_path(scores: Scores, mixture: Model, search: Search) -> float:
    """The mixture's merit less that of the best path. Paths start through its classes, and through
    those of the finest mixture in the `search`, which trace a bend better."""
    finer = search.best(min(max(search.fits)[0], LONGEST_ROUTE))
    guides = [each for each in (mixture, finer) if each.n_classes <= LONGEST_ROUTE]
    directions, merits = mixture.n_classes - 1 + mixture.n_factors, [-np.inf]
    for n_factors in {mixture.n_factors, max(mixture.n_factors - 1, 0)}:
        least = min(directions - n_factors, MOST_DEGREE - 1)
        # Tastes in one direction have no bend, and a path that could fold there would hold a gap itself.
        for degree in (least, least + 1)[:directions]:
            steps = _PathSteps(scores, equal_spreads=True, degree=degree)
            path = steps.fit([steps.through(each, n_factors) for each in guides], 20)
            merits.append(path.fitness - scores.n_products * (degree + 1 + n_factors))
    return merit(mixture) - max(merits)


@dataclass(frozen=True)
class _PathSteps(TasteSteps):
    """Each step is the mixture's, brought back to a polynomial path with a log-concave density."""

    degree: int = 1

    @property
    def places(self) -> Array:
        count = POINTS_A_DEGREE * (self.degree + 1)
        return (2 * np.arange(count) + 1) / count - 1

    def step(self, point: Model) -> tuple[float, Model]:
        fitness, following = super().step(point)
        shares, log_shares = following.shares, following.rest[point.n_classes : -2]
        following.means[:] = self._smooth(following.means, self.degree, shares)
        bowed = self._smooth(log_shares, 2, shares)
        bowed = bowed if np.diff(bowed, 2)[0] < 0 else self._smooth(log_shares, 1, shares)
        log_shares[:] = bowed + np.logaddexp.reduce(log_shares) - np.logaddexp.reduce(bowed)
        return fitness, following

    def _smooth(self, values: Array, degree: int, weights: Array) -> Array:
        basis = legvander(self.places, degree)
        return basis @ np.linalg.solve((basis.T * weights) @ basis, (basis.T * weights) @ values)

    def through(self, guide: Model, n_factors: int) -> Model:
        """A flat path along the shortest route through the classes of `guide`."""
        routes = np.array(list(permutations(range(guide.n_classes))))
        route = routes[guide.distances[routes[:, :-1], routes[:, 1:]].sum(axis=1).argmin()]
        shares, even = guide.shares[route], np.ones(len(self.places))
        basis = legvander(2 * shares.cumsum() - shares - 1, min(self.degree, len(route) - 1))
        means = legvander(self.places, len(basis.T) - 1) @ np.linalg.lstsq(basis, guide.means[route])[0]
        loadings = np.vstack([starts.principal(guide.loadings[1:]), np.full((n_factors, len(means.T)), 0.05)])
        # A factor that the path replaces becomes its bend.
        means += np.outer(2 * self.places**2 - 2 / 3, loadings[0]) if guide.n_factors > n_factors else 0
        kept = loadings[guide.n_factors > n_factors :][:n_factors]
        return guide.changed(kept, means, even / even.sum())
