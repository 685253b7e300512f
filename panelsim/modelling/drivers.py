"""What moves liking: how far, which way, and how sure that is."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.modelling.engine import INTERVAL, Array, Rows, Surfaces

RAISES, LOWERS, PEAKS, DIPS, UNCLEAR = DIRECTIONS = ("raises", "lowers", "peaks", "dips", "unclear")
TURN = 0.25  # of its whole range: how far a curve must come back to count as a peak or a dip


def own_drivers(surfaces: Surfaces, paths: Array, moved: Rows, rows: Rows, trusted: bool) -> pd.DataFrame:
    """For each assessor, a row a path, strongest first. `moved` is the ingredient of each path."""
    liking = np.stack([surfaces.liking(path, rows) for path in paths], axis=1)
    error = surfaces.change_error(paths, rows, *_extremes(liking))
    return _described(liking, error, paths, moved, trusted)


def mean_drivers(surfaces: Surfaces, paths: Array, moved: Rows, rows: Rows, trusted: bool) -> pd.DataFrame:
    """The same for the assessors' mean liking."""
    liking, path = (
        np.array([surfaces.liking(path, rows).mean(axis=0) for path in paths]),
        np.arange(len(paths)),
    )
    worst, best = _extremes(liking)
    error = surfaces.mean_error(paths[path, best], rows, paths[path, worst])
    return _described(liking[None], error, paths, moved, trusted)


def _extremes(liking: Array) -> tuple[Rows, Rows]:
    """The worst and best steps. On a flat curve they are its ends, so that no effect still has its doubt."""
    worst, best = liking.argmin(axis=-1), liking.argmax(axis=-1)
    return worst, np.where(best == worst, liking.shape[-1] - 1, best)


def _described(liking: Array, error: Array | None, paths: Array, moved: Rows, trusted: bool) -> pd.DataFrame:
    """`liking` is people by paths by steps."""
    effect, path = np.ptp(liking, axis=2), np.arange(len(paths))
    margin = np.full(effect.shape, np.nan) if error is None else INTERVAL * error
    clear = trusted & (effect > np.nan_to_num(margin))
    best, worst = (
        np.where(effect > 0, paths[path, step, moved], np.nan)
        for step in (liking.argmax(axis=2), liking.argmin(axis=2))
    )
    columns = {
        "ingredient": np.broadcast_to(moved, effect.shape),
        "effect": effect.round(3),
        "best_level": best,
        "worst_level": worst,
        "direction": np.where(clear, _directions(liking), DIRECTIONS.index(UNCLEAR)),
        "low": (effect - margin).round(3),
        "high": (effect + margin).round(3),
    }
    order = np.argsort(-effect, axis=1, kind="stable")
    table = pd.DataFrame(
        {name: np.take_along_axis(each, order, axis=1).ravel() for name, each in columns.items()}
    )
    return table.assign(direction=pd.Index(DIRECTIONS).take(table["direction"]))


def _directions(liking: Array) -> NDArray[np.intp]:
    """Places in DIRECTIONS."""
    top, bottom, ends = liking.max(axis=2), liking.min(axis=2), liking[:, :, [0, -1]]
    fall, rise, enough = top - ends.max(axis=2), ends.min(axis=2) - bottom, TURN * (top - bottom)
    rising = liking.argmax(axis=2) > liking.argmin(axis=2)
    return np.select([(fall > enough) & (fall >= rise), rise > enough, rising], [2, 3, 0], 1)
