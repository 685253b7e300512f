"""Populations of many shapes, made without panelsim's simulator.

A shape takes a generator and the counts of people and products. It gives their true liking in points of the
9-point scale and, if they fall into segments, who is in which.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

MARKET = 4000


@dataclass(frozen=True)
class ShapedStudy:
    ratings: pd.DataFrame
    segment: np.ndarray  # from 0, in the order of the assessors
    market: np.ndarray  # other people by products: the mark that each would give on average


def shaped_study(shape, seed, assessors=300, products=8, each=None, points=9, noise=1.2, replicates=1):
    """`noise` is one SD for all, or one for each segment."""
    rng, people = np.random.default_rng([11, seed]), assessors + MARKET
    liking = shape(rng, people, products)
    liking, segment = liking if isinstance(liking, tuple) else (liking, np.zeros(people, int))
    liking = liking + rng.normal(0, 0.7, (people, 1))
    spread = np.resize(noise, segment.max() + 1)[segment, None] * rng.lognormal(0, 0.2, (people, 1))
    borders = 1 + 8 * (np.arange(1, points) - 0.5) / (points - 1)
    served = rng.permuted(np.tile(np.arange(products), (assessors, 1)), axis=1)[:, :each]
    who, position = np.indices(served.shape)
    sittings = []
    for session in range(1, replicates + 1):
        felt = rng.normal(liking[who, served] + 0.5 * (position == 0), spread[who, 0])
        columns = {
            "assessor": who,
            "position": position + 1,
            "product": served,
            "rating": 1 + np.digitize(felt, borders),
        }
        sittings.append(
            pd.DataFrame({name: each.ravel() for name, each in columns.items()}).assign(session=session)
        )
    ratings = pd.concat(sittings, ignore_index=True)
    market = 1 + ndtr((liking - borders[:, None, None]) / spread).sum(axis=0)[assessors:]
    return ShapedStudy(
        ratings.assign(product="P" + (ratings["product"] + 1).astype(str)), segment[:assessors], market
    )


def _directions(rng, count, products):
    """At right angles to each other and to generosity, with an SD of 1 over products."""
    basis = np.linalg.qr(np.column_stack([np.ones(products), rng.normal(size=(products, count))]))[0]
    return basis[:, 1:].T * np.sqrt(products)


def cloud(places):
    """People at `places(rng, people)`, in as many directions of taste as it has columns."""

    def shape(rng, people, products):
        drawn = places(rng, people)
        drawn, segment = drawn if isinstance(drawn, tuple) else (drawn, np.zeros(people, int))
        drawn = drawn.reshape(people, -1)
        means = 5.6 + rng.normal(0, 0.5, products)
        return means + drawn @ _directions(rng, drawn.shape[1], products), segment

    return shape


def arc(radius, turns):
    def places(rng, people):
        angle = rng.uniform(0, 2 * np.pi * turns, people)
        return radius * np.column_stack([np.cos(angle), np.sin(angle)])

    return cloud(places)


def clusters(centres, shares, scatter=0.0):
    def places(rng, people):
        segment = rng.choice(len(shares), people, p=shares)
        at = np.reshape(centres, (len(shares), -1))[segment]
        return at + rng.normal(0, scatter, at.shape), segment

    return cloud(places)


def ideal_points(ideals, width=1.0):
    def shape(rng, people, products):
        wanted = ideals(rng, people).reshape(people, 1, -1)
        offered = np.linspace(-1.5, 1.5, products)[:, None]
        if wanted.shape[2] > 1:
            offered = rng.uniform(-1.5, 1.5, (products, wanted.shape[2]))
        return 2.8 + 5.4 * np.exp(-((offered - wanted) ** 2).sum(axis=2) / (2 * width**2))

    return shape


def one_product(liking):
    """Everyone agrees, but for the first product."""

    def shape(rng, people, products):
        first = liking(rng, people)
        first, segment = first if isinstance(first, tuple) else (first, np.zeros(people, int))
        others = np.tile(rng.normal(6.2, 0.5, products - 1), (people, 1))
        return np.column_stack([first, others]), segment

    return shape


def _loathers(rng, people):
    loathes = (rng.random(people) < 0.3).astype(int)
    return 7 - 6 * loathes, loathes


def two_dislikes(rng, people, products):
    """Some cannot bear the first product, and some, whoever they are, cannot bear the second."""
    dislikes, liking = rng.random((people, 2)) < 0.4, np.tile(rng.normal(6.2, 0.5, products), (people, 1))
    liking[:, :2] = 7.5 - 6 * dislikes
    return liking, dislikes @ [1, 2]


def _thresholds(rng, people, products):
    """Liking drops once a product is more bitter than the person can bear."""
    return 7.3 - 4 * ndtr((np.linspace(-1.5, 1.5, products) - rng.normal(size=(people, 1))) / 0.5)


def _tents(dimensions):
    """Liking falls evenly with the distance from ideals that are spread flat."""

    def shape(rng, people, products):
        offered = (
            np.linspace(-2, 2, products)[:, None]
            if dimensions == 1
            else rng.uniform(-1.4, 1.4, (products, 2))
        )
        ideals = rng.uniform(offered.min(), offered.max(), (people, 1, dimensions))
        return 8.2 - 2.2 * np.linalg.norm(ideals - offered, axis=2)

    return shape


ALIKE = cloud(lambda rng, n: np.zeros(n))
FLAT = cloud(lambda rng, n: rng.uniform(-2, 2, n))
BELL_IDEALS = ideal_points(lambda rng, n: rng.normal(0, 0.7, n))
LOATHERS = one_product(_loathers)
OPPOSITE = clusters([-1.8, 1.8], [0.8, 0.2])

# A name, then the arguments of `shaped_study`.
SMOOTH = {
    "flat, 300 × 8": {"shape": FLAT},
    "flat, 80 × 6": {"shape": FLAT, "assessors": 80, "products": 6},
    "flat, 3,000 × 6": {"shape": FLAT, "assessors": 3000, "products": 6},
    "flat, 420 × 5 of 12": {"shape": FLAT, "assessors": 420, "products": 12, "each": 5},
    "flat, 5-point, 1,000 × 5": {"shape": FLAT, "assessors": 1000, "products": 5, "points": 5},
    "flat past both ends of the scale": {"shape": cloud(lambda rng, n: rng.uniform(-3.2, 3.2, n))},
    "flat square": {"shape": cloud(lambda rng, n: rng.uniform(-2, 2, (n, 2)))},
    "flat triangle": {"shape": cloud(lambda rng, n: 3.5 * (rng.dirichlet([1, 1, 1], n) - 1 / 3))},
    "exponential": {"shape": cloud(lambda rng, n: rng.exponential(1.2, n) - 1.2)},
    "log-normal": {"shape": cloud(lambda rng, n: rng.lognormal(0, 0.8, n) - 1.4)},
    "heavy tails": {"shape": cloud(lambda rng, n: 0.7 * rng.standard_t(3, n))},
    "ring": {"shape": arc(1.4, 1)},
    "ring, 420 × 6 of 12": {"shape": arc(1.7, 1), "assessors": 420, "products": 12, "each": 6},
    "horseshoe": {"shape": arc(1.6, 0.65), "products": 10},
    "ideal points, bell-shaped": {"shape": BELL_IDEALS},
    "ideal points, flat": {"shape": ideal_points(lambda rng, n: rng.uniform(-1.5, 1.5, n))},
    "ideal points, skewed": {"shape": ideal_points(lambda rng, n: rng.gamma(2, 0.5, n) - 1.2)},
    "ideal points on a map": {"shape": ideal_points(lambda rng, n: rng.uniform(-1.2, 1.2, (n, 2)), 1.1)},
    "sharp ideal points, steady raters, 600 × 8": {"shape": _tents(1), "assessors": 600, "noise": 0.8},
    "sharp ideal points on a map, steady raters": {"shape": _tents(2), "products": 12, "noise": 0.8},
    "thresholds of bitterness": {"shape": _thresholds},
    "one product divides widely": {"shape": one_product(lambda rng, n: rng.normal(5, 3, n))},
    "one product, skewed": {"shape": one_product(lambda rng, n: 8 - rng.gamma(2, 1.2, n))},
    "yes or no, 600 × 8": {
        "shape": cloud(lambda rng, n: rng.normal(0, 1.5, n)),
        "assessors": 600,
        "points": 2,
    },
    "yes or no, flat and strong, 600 × 16": {
        "shape": cloud(lambda rng, n: rng.uniform(-4, 4, n)),
        "assessors": 600,
        "products": 16,
        "points": 2,
    },
}
SEGMENTED = {
    "a fifth with the opposite taste": {"shape": OPPOSITE},
    "a twentieth with the opposite taste": {"shape": clusters([-1.5, 1.5], [0.95, 0.05])},
    "two, on a 5-point scale": {"shape": clusters([-1.2, 1.2], [0.6, 0.4]), "points": 5},
    "two, yes or no, 300 × 12": {"shape": clusters([-1.8, 1.8], [0.6, 0.4]), "products": 12, "points": 2},
    "steady and erratic raters": {"shape": clusters([-1.2, 1.2], [0.5, 0.5]), "noise": (0.7, 1.8)},
    "four corners": {"shape": clusters([[-1, -1], [-1, 1], [1, -1], [1, 1]], [0.25] * 4, 0.1)},
    "three in a row": {"shape": clusters([-2, 0, 2], [0.3, 0.4, 0.3], 0.1)},
    "four in a row, steady raters": {"shape": clusters([-3, -1, 1, 3], [0.25] * 4), "noise": 0.8},
    "two that also vary smoothly": {"shape": clusters([[-1.4, 0], [1.4, 0]], [0.5, 0.5], [0.3, 1.0])},
    "two that overlap, 3,000 × 8": {"shape": clusters([-0.65, 0.65], [0.5, 0.5]), "assessors": 3000},
    "three in ten loathe one product": {"shape": LOATHERS},
    "two unrelated dislikes": {"shape": two_dislikes},
}
