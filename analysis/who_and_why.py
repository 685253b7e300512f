"""How often traits and drivers are found where they exist, and where they do not.

    python -m analysis.who_and_why [PANELS]

docs/methods/decision.md quotes the tables. 400 panels take about two minutes.
"""

import sys

import numpy as np
import pandas as pd

import panelsim
from analysis.shared import populations
from panelsim.ratings.drivers import driver_effects, find_drivers
from panelsim.segmentation.maps.external import ExternalMap

FIRST_SEED = 10_000  # the tests' weights were chosen on seeds under 400
# The share of people who have a trait, then their noise and their width of scale, and then the others'.
HABITS = {
    "nothing": (0.5, (1.25, 1), (1.25, 1)),
    "noise": (0.5, (2, 1), (1, 1)),
    "noise, few people": (0.12, (2, 1), (1, 1)),
    "scale use": (0.5, (1.25, 0.65), (1.25, 1.2)),
    "noisy and wide": (0.5, (2, 1.2), (1, 0.65)),
    "noisy and narrow": (0.5, (2, 0.65), (1, 1.2)),
}


def traits(ratings, people):
    return panelsim.segment(ratings, people=people).traits.set_index("trait")


def rated(liking, rng, *, noise=1.25, width=1.0, each=None):
    """Nine-point ratings by generous and harsh people, stretched by `width` about the scale's middle."""
    felt = liking + 0.8 * rng.standard_normal((len(liking), 1)) + noise * rng.standard_normal(liking.shape)
    marks = np.rint(5 + width * (felt - 5)).clip(1, 9)
    marks[rng.random(marks.shape).argsort(axis=1) >= (each or marks.shape[1])] = np.nan
    table = pd.DataFrame(marks).rename_axis(index="assessor", columns="product")
    return table.stack().dropna().rename("rating").reset_index()


def idle_trait(liking, habit, rng):
    """Ratings, and a trait that goes with a way of rating but not with taste."""
    share, *ways = HABITS[habit]
    marked = rng.random(len(liking)) < share
    noise, width = np.where(marked[:, None], *ways).T[..., None]
    people = pd.DataFrame({"assessor": range(len(liking)), "trait": np.where(marked, "a", "b")})
    return rated(liking, rng, noise=noise, width=width), people


def age_and_gender(panels):
    for sizes in [(150, 12, 12), (300, 16, 5)]:
        studies = (populations().study("ideal-map", *sizes, FIRST_SEED + seed) for seed in range(panels))
        linked = pd.DataFrame([traits(each["ratings"], each["people"])["linked"] for each in studies])
        print("ideal-map", sizes, linked.mean().round(3).to_dict())


def false_links(panels):
    rows = []
    for name, kind in populations().KINDS.items():
        for habit in list(HABITS) * panels:
            rng = np.random.default_rng([FIRST_SEED, len(rows)])
            liking = kind.tastes(rng, kind.assessors, kind.products)["liking"][:, : kind.products]
            found = traits(*idle_trait(liking, habit, rng)).iloc[0]
            rows.append({"kind": name, "habit": habit, **found[["with_taste", "with_liking"]]})
    table = pd.DataFrame(rows)
    print(table.pivot_table("with_taste", "kind", "habit").round(2).to_string())
    print(table.groupby("habit")[["with_taste", "with_liking"]].mean().round(3))


def other_links(panels):
    """200 people and 6 products. Half have a trait that goes with contrary taste, or with kinder marks."""
    found = []
    for seed in range(panels):
        rng, marked = np.random.default_rng([FIRST_SEED, seed]), np.arange(200) % 2
        people, usual = pd.DataFrame({"assessor": range(200), "trait": marked}), np.linspace(-1.5, 1.5, 6)
        contrary = 5.8 + np.outer(np.where(rng.random(200) < 0.1 + 0.3 * marked, -1, 1), usual)
        taste, liking = (
            traits(rated(each, rng), people).iloc[0]
            for each in (contrary, 5.5 + usual + 0.6 * marked[:, None])
        )
        found.append([taste["with_taste"], liking["with_liking"]])
    print("40% against 10% contrary; marks 0.6 higher", np.mean(found, axis=0).round(3))


def drivers(panels):
    """Liking that follows the first of 12 correlated attributes at r = 0.8, or follows none."""
    for products in (6, 10, 16):
        found = []
        for seed in range(panels):
            rng = np.random.default_rng([FIRST_SEED, seed])
            levels = rng.standard_normal((products, 5)) @ rng.standard_normal((5, 12))
            profile, idle = pd.DataFrame(levels), rng.standard_normal(products)
            real, bundles = 0.8 * levels[:, 0] / levels[:, 0].std() + 0.6 * idle, find_drivers(profile)
            shown = [driver_effects(bundles, liking)["supported"].any() for liking in (real, idle)]
            found.append([*shown, ExternalMap.of(profile, idle[None]).fits["supported"][0]])
        print(products, "products: driver found, false driver, false map", np.mean(found, axis=0).round(3))


def map_shares(panels):
    for each in (16, 6, 3):
        shares = []
        for seed in range(panels):
            ratings = populations().study("ideal-map", 300, 16, seed=FIRST_SEED + seed)["ratings"]
            tasted = ratings.groupby("assessor").sample(each, random_state=seed)
            found = panelsim.segment(tasted)
            variances = (found.preference_map.axes**2).sum(axis=0)
            shares.append([found.preference_map.explained.sum(), variances[:2].sum() / variances.sum()])
        print(
            each,
            "of 16 tasted: the map's stated share, and that of the filled table",
            np.mean(shares, axis=0).round(3),
        )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 300
    age_and_gender(count)
    false_links(count // 20)
    other_links(count // 2)
    drivers(count // 2)
    map_shares(max(count // 80, 1))
