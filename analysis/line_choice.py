"""The pair that `launch` picks and the gain that it states, beside the true market and TURF.

Give a number of panels for each row, and optionally a pattern that picks the rows.
"""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

import panelsim
from analysis import shapes
from analysis.shared import populations, print_means


def from_tool(seed, kind, **sizes):
    study = populations().study(kind, seed=seed, **sizes)
    return study["ratings"], study["market"].filter(like="P")


def from_shape(seed, **settings):
    study = shapes.shaped_study(seed=seed, **settings)
    return study.ratings, pd.DataFrame(study.market).rename(columns=lambda number: f"P{number + 1}")


def rows():
    yield from ((kind, partial(from_tool, kind=kind)) for kind in populations().KINDS)
    yield (
        "ideal-map, 300 × 5 of 16",
        partial(from_tool, kind="ideal-map", assessors=300, products=16, per_assessor=5),
    )
    for name, settings in (shapes.SMOOTH | shapes.SEGMENTED).items():
        yield f"shape: {name}", partial(from_shape, **settings)


def score(make, seed):
    ratings, market = make(seed)
    found, pairs = panelsim.launch(ratings, size=2), list(combinations(market, 2))
    value = {pair: np.maximum(*market[list(pair)].to_numpy().T).mean() for pair in pairs}
    top_two = (
        ratings.pivot(index="assessor", columns="product", values="rating") >= ratings["rating"].max() - 1
    )
    turf = max(pairs, key=lambda pair: top_two[list(pair)].to_numpy().any(axis=1).sum())
    chosen, stated = market[found.line(2)].max(axis=1).mean(), found.gains.iloc[1]
    gain = chosen - market[found.line(1)[0]].mean()
    return {
        "loss": max(value.values()) - chosen,
        "TURF's loss": max(value.values()) - value[turf],
        "true gain": gain,
        "stated gain": stated["gain"],
        "covered": stated["low"] - 1e-9 <= gain <= stated["high"] + 1e-9,
        "two advised": found.advised_size > 1,
    }


if __name__ == "__main__":
    print_means(rows(), score, shares=("covered", "two advised"))
