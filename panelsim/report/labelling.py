"""Names on a map, each moved as little as will keep it clear of the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelsim.report.style import GREY, plain

Array = NDArray[np.float64]

POINTS = 8.5  # the size of the letters
_TURNS = np.exp(1j * np.pi / 4 * np.array([0, 1, -1, 2, -2, 3, -3, 4]))


class Labels:
    """Fixes the axes' limits around `places` and all that is added, to judge sizes before drawing."""

    def __init__(self, axes: Any, places: Array) -> None:
        self.axes, self._places = axes, list(places)
        self._labels: list[tuple[Array, str, dict[str, Any]]] = []

    def add(self, place: Array, name: object, **style: Any) -> None:
        self._labels.append((place, plain(name, 20), style))
        self._places.append(place)

    def draw(self) -> None:
        axes, low, high = self.axes, np.min(self._places, axis=0), np.max(self._places, axis=0)
        room = 72 * axes.get_position().size * axes.figure.get_size_inches()
        unit = max(float(((high - low) / (room * [0.8, 0.88])).max()), 1e-9)  # of the map, in a point
        left, right = (low + high) / 2 + np.outer([-0.5, 0.5], room * unit)
        axes.set(xlim=(left[0], right[0]), ylim=(left[1], right[1]), xticks=[], yticks=[], aspect="equal")
        taken = [np.array([*place / unit, 2, 2]) for place, *_ in self._labels]  # centres and half sizes
        for place, name, style in self._labels:
            half = POINTS * np.array([0.3 * len(name) + 0.1, 0.55])
            turns = _TURNS * np.exp(1j * np.arctan2(*place[::-1]))
            away = np.column_stack([turns.real, turns.imag])
            away /= np.abs(away).max(axis=1, keepdims=True)
            shifts = np.vstack([away * (half + gap) for gap in (2.5, 11, 22, 34)])
            centres, boxes = place / unit + shifts, np.array(taken)
            clashes = (np.abs(centres[:, None] - boxes[:, :2]) < half + boxes[:, 2:]).all(axis=2).sum(axis=1)
            outside = (np.abs(centres - (low + high) / 2 / unit) + half > room / 2).any(axis=1)
            best = int((clashes + 2 * outside).argmin())
            taken.append(np.append(centres[best], half))
            if best >= len(turns):
                edge = centres[best] - np.clip(shifts[best], -half, half)
                axes.plot(*np.transpose([place, unit * edge]), color=GREY, linewidth=0.4)
            axes.text(
                *unit * centres[best], name, ha="center", va="center", size=POINTS, in_layout=False, **style
            )
