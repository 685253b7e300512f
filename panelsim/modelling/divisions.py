"""Where assessors pull opposite ways, so that their mean liking speaks for neither side."""

import numpy as np
import pandas as pd

from panelsim.modelling.engine import Array, Rows, Surfaces
from panelsim.ratings.table import Scale

SMALLEST_SIDE = 0.1  # of the assessors
LEAST_STAKE = 1 / 40  # of the scale's length: a side's share times its gain, so a small side must care more
NOTICEABLE = 1 / 16  # of the scale's length: half a point of nine
DECISIVE = 2 / 3  # of the range of a person's curve. Less would divide people whose peaks lie close together
COLUMNS = ["ingredient", "low_level", "low_share", "low_gain", "high_level", "high_share", "high_gain"]


def divisions(surfaces: Surfaces, paths: Array, moved: Rows, rows: Rows, scale: Scale) -> pd.DataFrame:
    """A row for each path with two levels that each have a side, the deepest division first.

    A side is those who decidedly prefer that level to the other, and its gain is by how much on average.
    """
    found, (lower, higher) = [], np.triu_indices(paths.shape[1], 1)
    length = scale.high - scale.low
    for path, ingredient in zip(paths, moved, strict=True):
        liking = surfaces.liking(path, rows)
        enough = np.maximum(DECISIVE * np.ptp(liking, axis=1), NOTICEABLE * length)
        gains = np.multiply.outer([1, -1], liking[:, lower] - liking[:, higher])  # sides by people by pairs
        sides = gains > enough[:, None]
        shares, stakes = sides.mean(axis=1), (gains * sides).mean(axis=1)
        counted = (shares >= SMALLEST_SIDE) & (stakes >= LEAST_STAKE * length)
        depth = (stakes * counted).prod(axis=0)
        if depth[pair := depth.argmax()]:
            levels, share = path[[lower[pair], higher[pair]], ingredient], shares[:, pair]
            figures = np.column_stack([levels, share.round(3), (stakes[:, pair] / share).round(3)])
            found.append((-depth[pair], ingredient, *figures.ravel()))
    return pd.DataFrame([row[1:] for row in sorted(found)], columns=COLUMNS).astype({"ingredient": int})
