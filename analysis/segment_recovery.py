"""The default method's verdicts and groups on populations of many shapes, never told the count.

Give a number of panels for each row, and optionally a pattern that picks the rows.
"""

from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score

import panelsim
from analysis import shapes
from analysis.shared import populations, print_means, yardstick
from analysis.unsegmented_panels import PANELS


def from_tool(study):
    return study["ratings"], study["truth"]["segment"].to_numpy()


def from_shape(seed, **settings):
    study = shapes.shaped_study(seed=seed, **settings)
    return study.ratings, study.segment


def rows():
    """By name, a function of the seed that gives ratings and true segments."""
    for kind in populations().KINDS:
        yield kind, lambda seed, kind=kind: from_tool(populations().study(kind, seed=seed))
    for row in [(3, 0.9, 6), (6, 1.3, 6), (3, 0.6, 6), (3, 0.9, 3)]:
        sizes = dict(zip(["segments", "separation", "per_assessor"], row, strict=True))
        yield (
            f"yardstick {row}",
            lambda seed, sizes=sizes: from_tool(yardstick().segments_study(**sizes, seed=seed)),
        )
    for name, settings in (shapes.SMOOTH | shapes.SEGMENTED).items():
        yield f"shape: {name}", partial(from_shape, **settings)
    for name, make in PANELS.items():
        yield f"none: {name}", lambda seed, make=make: (make(seed), np.zeros(1))


def score(make, seed):
    ratings, truth = make(seed)
    found, count = panelsim.segment(ratings), len(np.unique(truth))
    scores = {verdict: found.verdict == verdict for verdict in ("segments", "alike")}
    if count > 1:
        told = panelsim.segment(ratings, segments=count, method="kmeans")
        scores["right count"] = found.n_groups == count
        for name, each in {"ARI": found, "k-means told the count": told}.items():
            scores[name] = adjusted_rand_score(truth, each.assignments["group"])
    return scores


if __name__ == "__main__":
    print_means(rows(), score, shares=("segments", "alike", "right count"))
