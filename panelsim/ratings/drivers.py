"""Sensory attributes that move together, as one driver, and whether liking follows it.

The evidence is in the products, not the people: a thousand assessors of six products give six points.
So every test shuffles the products.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

Array = NDArray[np.float64]

TOGETHER = 0.7  # the least correlation between any two attributes of a driver: half their variance
SHUFFLES = 9999
RISK = 0.05
MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Driver:
    signs: dict[
        str, int
    ]  # its attributes, the most typical first; -1 for those that fall as the driver rises
    score: Array  # of each product, with mean 0 and SD 1

    def towards(self, liking: Array) -> Driver:
        """Turned, if need be, so that the products with more of it are the better liked."""
        turn = -1 if self.score @ liking < 0 else 1
        return Driver({name: turn * sign for name, sign in self.signs.items()}, turn * self.score)

    def name(self, direction: float = 1, most: int = MOST_NAMED) -> str:
        """As in "more sweet / thick, less acid". A negative `direction` gives the opposite."""
        sides = {"more": 1, "less": -1} if direction >= 0 else {"more": -1, "less": 1}
        named = list(self.signs)[: most + (len(self.signs) == most + 1)]
        parts = {word: [each for each in named if self.signs[each] == sign] for word, sign in sides.items()}
        said = ", ".join(f"{word} {' / '.join(names)}" for word, names in parts.items() if names)
        rest = len(self.signs) - len(named)
        return f"{said} (with {rest} other attributes)" if rest else said


def standardised(profile: pd.DataFrame) -> pd.DataFrame:
    """Without the attributes that are the same in every product."""
    varying = profile.loc[:, np.ptp(profile.to_numpy(), axis=0) > 1e-9 * profile.abs().max()]
    return (varying - varying.mean()) / varying.std(ddof=0)


def find_drivers(profile: pd.DataFrame) -> list[Driver]:
    """`profile` is products by attributes. Liking has no say here, so testing the drivers stays fair."""
    from scipy.cluster.hierarchy import fcluster, linkage

    table = standardised(profile).rename(columns=str).sort_index(axis=1)
    levels = table.to_numpy()
    correlation = (levels.T @ levels / len(levels)).round(10)
    bundle = np.ones(len(correlation))
    if len(correlation) > 1:
        distance = 1 - np.abs(correlation[np.triu_indices(len(correlation), 1)])
        bundle = fcluster(linkage(distance.clip(0), "complete"), 1 - TOGETHER, "distance")
    drivers = []
    for each in pd.unique(bundle):
        members = np.flatnonzero(bundle == each)
        typical = np.abs(correlation[np.ix_(members, members)]).sum(axis=0).round(8)
        members = members[np.argsort(-typical, kind="stable")]
        signs = np.sign(correlation[members[0], members]).astype(int)
        score = levels[:, members] @ signs
        named = dict(zip(table.columns[members], signs.tolist(), strict=True))
        drivers.append(Driver(named, score / score.std()))
    return drivers


def driver_effects(drivers: list[Driver], liking: Array) -> pd.DataFrame:
    """A row a driver: how the products' mean `liking` changes from its lowest product to its highest.

    `low` and `high` are a 95% interval for that driver alone. `p_value` allows for the number of drivers.
    A driver that rests on one odd product is not `supported`, whatever its p-value.
    """
    order = np.argsort(liking, kind="stable")  # so that the order of the products changes no shuffle
    scores, liking = np.array([each.score[order] for each in drivers]), liking[order] - liking.mean()
    count, span = len(liking), np.ptp(scores, axis=1)
    slope = scores @ liking / count
    left = np.maximum(liking.var() - slope**2, 0)
    margin = stdtrit(count - 2, 1 - RISK / 2) * np.sqrt(left / max(count - 2, 1))
    p_value = shuffled_p_values(lambda orders: np.abs(liking[orders] @ scores.T), count)
    return pd.DataFrame(
        {
            "effect": slope * span,
            "low": (slope - margin) * span,
            "high": (slope + margin) * span,
            "correlation": slope / max(liking.std(), 1e-12),
            "p_value": p_value,
            "supported": (p_value < RISK) & (np.abs(slope) > margin) & _rests_on_several(scores, liking),
        }
    )


def _rests_on_several(scores: Array, liking: Array) -> NDArray[np.bool_]:
    """Whether the direction still shows, at the one-sided level, whichever product is left out."""
    count = len(liking)
    weight, covariance = count / (count - 1), (scores @ liking)[:, None]
    spread = (count - weight * scores**2) * (liking @ liking - weight * liking**2)
    correlation = np.sign(covariance) * (covariance - weight * scores * liking) / np.sqrt(spread.clip(1e-12))
    t = stdtrit(count - 3, 1 - RISK)
    return correlation.min(axis=1) > t / np.sqrt(t**2 + count - 3)


def shuffled_p_values(statistics: Callable[[NDArray[np.intp]], Array], products: int) -> Array:
    """Westfall and Young's step-down test. `statistics` gives a row for each order of the products."""
    orders = np.tile(np.arange(products), (SHUFFLES + 1, 1))
    orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)
    values = statistics(orders)
    rising = np.argsort(values[0], kind="stable")
    largest = np.maximum.accumulate(values[:, rising], axis=1)
    beaten = (largest >= values[0, rising] - 1e-9).mean(axis=0)
    return np.maximum.accumulate(beaten[::-1])[::-1][np.argsort(rising)]
