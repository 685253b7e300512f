"""Panels with no segments, from three generators. Each is a function of the seed that gives ratings."""

from functools import partial

import panelsim
from analysis.latent_studies import latent_study
from analysis.shared import yardstick


def from_yardstick(seed, **sizes):
    return yardstick().segments_study(segments=1, seed=seed, **sizes)["ratings"]


def from_latent(seed, **settings):
    return latent_study(seed, **settings).ratings


def from_simulator(
    seed, assessors=420, each=6, products=12, unsegmented=False, scale=None, ingredients=4, **behaviour
):
    """Products and tastes are drawn anew for each seed."""
    scenario = panelsim.Scenario(
        seed=seed,
        products={"count": products, "ingredients": ingredients},
        panel={"assessors": assessors, "segments": 3 if unsegmented else 1, "behaviour": behaviour},
        design={"kind": "random", "per_assessor": each},
        scale=scale or {},
    )
    return panelsim.simulate(scenario.without_segments() if unsegmented else scenario).responses


ROUGH = {"heavy_tails": True, "careless": 0.05}
PANELS = {
    "yardstick, 100 × 6": partial(from_yardstick, assessors=100),
    "yardstick, 420 × 6": from_yardstick,
    "yardstick, 420 × 3": partial(from_yardstick, per_assessor=3),
    "yardstick, 420 × 12": partial(from_yardstick, per_assessor=12),
    "yardstick, 3,000 × 6": partial(from_yardstick, assessors=3000),
    "consumer, 100 × 6": partial(from_simulator, assessors=100),
    "consumer, 420 × 6": from_simulator,
    "consumer, 420 × 12": partial(from_simulator, each=12),
    "consumer, 3,000 × 6": partial(from_simulator, assessors=3000),
    "consumer, 1,000 × 12, 2 ingredients": partial(from_simulator, assessors=1000, each=12, ingredients=2),
    "consumer, 100 × 12": partial(from_simulator, assessors=100, each=12),
    "consumer, 420 × 6, 7 ingredients": partial(from_simulator, ingredients=7),
    "consumer, 150 × 12, 7 ingredients": partial(from_simulator, assessors=150, each=12, ingredients=7),
    "consumer, 300 × 20 of 20, 7 ingredients": partial(
        from_simulator, assessors=300, each=20, products=20, ingredients=7
    ),
    "consumer, 150 × 40 of 40, 7 ingredients": partial(
        from_simulator, assessors=150, each=40, products=40, ingredients=7
    ),
    "consumer, 7-point, 5% careless": partial(from_simulator, scale={"points": 7}, careless=0.05),
    "consumer, line, 1,000 × 12": partial(from_simulator, assessors=1000, each=12, scale={"line": True}),
    "consumer, segments smoothed out, 100 × 6": partial(from_simulator, assessors=100, unsegmented=True),
    "consumer, segments smoothed out, 200 × 4": partial(
        from_simulator, assessors=200, each=4, unsegmented=True
    ),
    "consumer, segments smoothed out, 420 × 3": partial(from_simulator, each=3, unsegmented=True),
    "consumer, segments smoothed out, 420 × 6": partial(from_simulator, unsegmented=True),
    "consumer, segments smoothed out, 420 × 12": partial(from_simulator, each=12, unsegmented=True),
    "latent, 7-point, heavy tails, 5% careless": partial(from_latent, scale="7-point", **ROUGH),
    "latent, line, heavy tails, 5% careless, 100 × 12": partial(
        from_latent, scale="line", assessors=100, each=12, **ROUGH
    ),
    "latent, 40% in the top box, 1,000 × 12": partial(
        from_latent, scale="crowded top", assessors=1000, each=12
    ),
    "latent, 5-point, 5% give one score, 6 products": partial(
        from_latent, scale="5-point", products=6, flat=0.05
    ),
    "latent, 30 products, 420 × 10": partial(from_latent, products=30, each=10),
    "latent, one strong taste factor": partial(from_latent, factors=1, loading=0.7),
    "latent, two strong taste factors": partial(from_latent, loading=0.5),
    "latent, four strong taste factors": partial(from_latent, factors=4, loading=0.4),
    "latent, six taste factors, 300 × 20 of 20": partial(
        from_latent, assessors=300, products=20, each=20, factors=6, loading=0.35
    ),
    "latent, a strong and skewed taste factor": partial(
        from_latent, factors=1, loading=0.6, skewed_taste=True
    ),
}
