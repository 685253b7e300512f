"""The search for the best lines of each size."""

from collections.abc import Iterable

import numpy as np

from panelsim.lines.markets import Array, Line

TRIES = 10_000  # lines tried at each step, which covers every pair of 100 products
EXCHANGED = 3  # of the leaders, whose products are each exchanged in turn


def best_lines(liking: Array, size: int, keep: Line = ()) -> list[list[Line]]:
    """For each size from 1, the leading lines, the best first. `liking` is products by people.

    A line holds all of `keep` if it can, and otherwise nothing else.
    """
    leaders: list[list[Line]] = [[()]]
    for count in range(1, size + 1):
        offered = keep if count <= len(keep) else tuple(range(len(liking)))
        width = max(TRIES // len(offered) // max(count - 1, 1), 10)
        values = _extended(liking, leaders[-1][:width], offered)
        exchanged: set[Line] = set()
        while fresh := set(_ranked(values)[:EXCHANGED]) - exchanged:
            exchanged |= fresh
            shorter = {
                tuple(each for each in line if each != out)
                for line in fresh
                for out in line
                if out not in keep
            }
            values |= _extended(liking, sorted(shorter), offered)
        leaders.append(_ranked(values))
    return leaders[1:]


def _extended(liking: Array, lines: Iterable[Line], offered: Line) -> dict[Line, float]:
    values, added = {}, liking[list(offered)]
    for line in lines:
        with_each = np.maximum(added, liking[list(line)].max(axis=0, initial=-np.inf)).mean(
            axis=1, dtype=float
        )
        # Of lines that are worth the same, the one whose other products are liked more is the safer.
        with_each += 1e-9 * (added.mean(axis=1) + liking[list(line)].mean(axis=1).sum())
        for product, value in zip(offered, with_each.tolist(), strict=True):
            if product not in line:
                values[tuple(sorted((*line, product)))] = value
    return values


def _ranked(values: dict[Line, float]) -> list[Line]:
    return sorted(values, key=values.__getitem__, reverse=True)
