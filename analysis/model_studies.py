"""Panels whose tastes need more than lines and squares, in the layout of the yardstick's `surfaces`."""

import numpy as np
import pandas as pd


def _interactions(k):
    """Two ingredients that must balance, a three-way synergy, and one that masks another."""
    sweet, sour, a, b, c, bitter, salt = k
    return [
        -5 * np.abs(sweet - sour),
        10 * (2 * a - 1) * (2 * b - 1) * (2 * c - 1) / 2,
        -4 * np.maximum(bitter - salt, 0),
    ]


def _waves(k):
    return [1.3 * np.sin(10 * k[0]), 1.3 * np.cos(9 * k[2]), np.sin(7 * k[1] + 3 * k[3])]


def _nothing(k):
    """Every product has its own appeal, which the recipe does not explain."""
    return [0.8 * np.sin(1e4 * np.sum(k, axis=0) + shift * 1e3 * k[0]) for shift in range(3)]


SHAPES = {"interactions": _interactions, "waves": _waves, "unexplained": _nothing}


def shaped_study(shape, assessors=420, per_assessor=12, products=60, seed=0):
    """Three segments weigh three features differently, each person a little differently again."""
    rng = np.random.default_rng([3, seed])
    served, unseen = rng.random((products, 7)).round(3), rng.random((200, 7)).round(3)
    features = np.array(SHAPES[shape](np.vstack([served, unseen]).T))
    weights = rng.normal(0.7, 0.5, (3, 3))[rng.integers(3, size=assessors)] + rng.normal(
        0, 0.2, (assessors, 3)
    )
    level = rng.normal(5.3, 0.6, (assessors, 1))
    liking = (level + weights @ (features - features.mean(axis=1, keepdims=True))).clip(1, 9)
    order = np.argsort(rng.random((assessors, products)), axis=1)[:, :per_assessor]
    felt = np.take_along_axis(liking, order, axis=1) + rng.normal(0, 1.2, order.shape)
    ratings = {"assessor": np.arange(assessors).repeat(per_assessor), "product": order.ravel()}

    def recipes(levels):
        return pd.DataFrame(levels, columns=[f"k{i}" for i in range(1, 8)]).reset_index(names="product")

    return {
        "ratings": pd.DataFrame(ratings).assign(rating=felt.round().clip(1, 9).ravel()),
        "products": recipes(served),
        "unseen": recipes(unseen),
        "truth": pd.DataFrame({"liking": liking[:, products:].ravel()}),
    }
