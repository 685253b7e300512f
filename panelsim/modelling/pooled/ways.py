"""The ways in which people depart from the panel's mean: those expected, turned towards those seen."""

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled.average import Moments
from panelsim.modelling.pooled.observed import Observed

FAINT = 0.001  # of the noise: a way of departing that weighs less in all of a person's ratings is dropped
MOST_WAYS = 40
EXPECTED_PULL = 60.0  # assessors' worth of pull towards the covariance that the candidates expect
ROUNDS = 15


class Ways:
    """`moments` begin with the tested recipes."""

    def __init__(self, moments: Moments, seen: Observed) -> None:
        covariance = moments.own[:, seen.order[: len(seen.scatter)]]
        sizes, axes = np.linalg.eigh(-(covariance + covariance.T) / 2)
        kept = -sizes > FAINT * seen.variance.min(initial=np.inf)
        # What turns covariances with the compared recipes into principal components.
        self._axes, self._varying = (axes[:, kept] / np.sqrt(-sizes[kept]))[:, :MOST_WAYS], seen.people > 0
        self._turn = _turn(covariance @ self._axes, seen)

    def at(self, moments: Moments) -> tuple[Array, Array]:
        """Recipes by traits, and the variance of departures that the tested recipes cannot show."""
        ways = moments.own.T @ self._axes
        unseen = np.maximum(moments.own_variance - (ways**2).sum(axis=1), 0)
        return np.column_stack([np.ones(len(ways)), ways @ self._turn]), unseen * self._varying


def _turn(ways: Array, seen: Observed) -> Array:
    """A root of the covariance of people's weights on these `ways`, by EM.

    A pattern of taste that no candidate has is still a blend of their ways, and so becomes a way of its own.
    """
    scaled = ways / seen.variance[:, None]
    # Each person's level is free, so it is taken out.
    scaled -= np.outer(1 / seen.variance / np.sum(1 / seen.variance), scaled.sum(axis=0))
    information, support = scaled.T @ ways, scaled.T @ seen.scatter @ scaled
    covariance = expected = np.eye(ways.shape[1])
    for _ in range(ROUNDS):
        doubt = np.linalg.inv(np.linalg.inv(covariance) + information)
        squares = doubt @ support @ doubt + seen.people * doubt
        covariance = (EXPECTED_PULL * expected + squares) / (EXPECTED_PULL + seen.people)
    root = np.linalg.cholesky(covariance)
    return root @ np.linalg.eigh(root.T @ information @ root)[1][:, ::-1]
