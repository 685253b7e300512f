"""Holding the chance of any false difference, among all pairs of products, at a stated level.

Each pair's p-value is carried to the normal scale and referred to the range of normal values. That is
Tukey's method, with each pair free to have its own variance and degrees of freedom.
"""

from functools import lru_cache
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from panelsim.ratings.terms import Array


def adjusted(p_values: Array, products: int) -> Array:
    single, family = _range_table(products)
    with np.errstate(divide="ignore"):
        return np.minimum(p_values * np.exp(np.interp(np.log(p_values), single, family - single)), 1)


def level_for_each_pair(alpha: float, products: int) -> float:
    single, family = _range_table(products)
    return float(np.exp(np.interp(np.log(alpha), family, single)))


@lru_cache
def _range_table(products: int) -> tuple[Array, Array]:
    """The log chances that one difference, and that the largest, exceeds each of many widths."""
    width, top = np.linspace(14, 0, 1401)[:, None], np.linspace(-9, 15, 241)
    below = ndtr(top)
    with np.errstate(divide="ignore"):
        some_far_below = -np.expm1((products - 1) * np.log1p(-np.minimum(ndtr(top - width) / below, 1)))
    density = products * np.exp(-(top**2) / 2) / np.sqrt(2 * np.pi) * below ** (products - 1)
    family = some_far_below @ density * (top[1] - top[0])
    return np.log(2 * ndtr(-width[:, 0] / np.sqrt(2))), np.log(family)


def letters(differ: NDArray[np.bool_]) -> list[str]:
    """For products in order of merit: two share a letter exactly when they do not differ."""
    groups, uncovered = [], ~differ
    for first in range(len(differ)):
        while uncovered[first].any():
            members = _group(differ, first, uncovered[first])
            uncovered[np.ix_(members, members)] = False
            groups.append(members)
    several_rounds = len(groups) > len(ascii_lowercase)
    held: list[list[str]] = [[] for _ in differ]
    for index, members in enumerate(sorted(groups)):
        lap, letter = divmod(index, len(ascii_lowercase))
        for member in members:
            held[member].append(f"{ascii_lowercase[letter]}{lap or ''}")
    return [(" " if several_rounds else "").join(each) for each in held]


def _group(differ: NDArray[np.bool_], first: int, wanted: NDArray[np.bool_]) -> list[int]:
    """A set around `first` in which none differ and to which none can be added, `wanted` ones first."""
    members, possible = {first}, ~differ[first]
    for candidate in (*np.flatnonzero(wanted), *np.flatnonzero(possible)):
        if possible[candidate]:
            members.add(int(candidate))
            possible &= ~differ[candidate]
    return sorted(members)
