"""The one loop that climbs a likelihood: EM with squared extrapolation (SQUAREM), from several starts."""

import math
from collections.abc import Iterable
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Steps[Point](Protocol):
    """The mathematics of one model."""

    def step(self, point: Point) -> tuple[float, Point]:
        """The height of `point`, and the point that EM moves to."""

    def flatten(self, point: Point) -> Array: ...

    def restore(self, vector: Array, like: Point) -> Point | None:
        """None where no leap can start from `vector`."""


class Climb[Point]:
    """It has converged when a round of steps gains less than `tolerance`."""

    def __init__(self, steps: Steps[Point], start: Point, tolerance: float) -> None:
        self._steps, self._tolerance, self._longest_leap = steps, tolerance, 4.0
        self.point, (self.height, self._next) = start, steps.step(start)
        self.history, self.iterations, self.converged = [self.height], 0, False

    def run(self, until: int) -> Self:
        while self.iterations < until and not self.converged:
            path = self.point, self._next
            self._move(self._next, *self._steps.step(self._next))
            if not self._leap(*path, self._next):
                self._move(self._next, *self._steps.step(self._next))
            self.converged = abs(self.height - self.history[-1]) < self._tolerance
            self.history.append(self.height)
        return self

    def _move(self, point: Point, height: float, following: Point) -> None:
        self.point, self.height, self._next = point, height, following
        self.iterations += 1

    def _leap(self, *path: Point) -> bool:
        """Along the last two steps, kept only if it gains. One more step brings it back into the model."""
        first, second, third = map(self._steps.flatten, path)
        stride, bend = second - first, third - 2 * second + first
        length = min(max(math.sqrt(stride @ stride / (bend @ bend + 1e-300)), 1), self._longest_leap)
        far = self._steps.restore(first + 2 * length * stride + length**2 * bend, path[-1])
        if far is not None:
            landed = self._steps.step(far)[1]
            height, following = self._steps.step(landed)
            if height >= self.height:
                self._move(landed, height, following)
                self._longest_leap = max(self._longest_leap, 2 * length)
                return True
        self._longest_leap = max(length / 2, 1.5)
        return False


def best_climb[Point](
    climbs: Iterable[Climb[Point]], trial: int, until: int, finalists: int = 1
) -> Climb[Point]:
    """Run every start for `trial` iterations, and take the best few to the top."""
    best: list[Climb[Point]] = []
    for climb in climbs:
        best = sorted([*best, climb.run(min(trial, until))], key=_height)[-finalists:]
    return max((climb.run(until) for climb in best), key=_height)


def _height[Point](climb: Climb[Point]) -> float:
    return climb.height if math.isfinite(climb.height) else -math.inf
