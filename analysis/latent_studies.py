"""Ratings with known segments from a plain latent model, made without panelsim's simulator."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

SHARES = {
    "9-point": [0.004, 0.03, 0.04, 0.10, 0.06, 0.15, 0.26, 0.26, 0.096],
    "7-point": [0.02, 0.05, 0.09, 0.14, 0.24, 0.30, 0.16],
    "5-point": [0.04, 0.10, 0.20, 0.40, 0.26],
    "crowded top": [0.01, 0.01, 0.02, 0.03, 0.05, 0.08, 0.15, 0.25, 0.40],
}


@dataclass(frozen=True)
class LatentStudy:
    ratings: pd.DataFrame
    segment: np.ndarray  # from 0, in the order of the assessors
    mean_ratings: np.ndarray  # segments by products, had every member rated everything


def latent_study(
    seed,
    *,
    shares=(1.0,),
    separation=0.9,
    assessors=420,
    products=12,
    each=6,
    scale="9-point",
    factors=2,
    loading=0.2,
    skewed_taste=False,
    heavy_tails=False,
    careless=0.0,
    flat=0.0,
) -> LatentStudy:
    """`separation` and `loading` are SDs on a latent scale where noise has an SD of 0.8."""
    rng = np.random.default_rng([7, seed])
    segment = rng.choice(len(shares), assessors, p=shares)
    tastes = separation * (len(shares) > 1) * rng.standard_normal((len(shares), products))
    means = tastes - tastes.mean(axis=1, keepdims=True) + 0.3 * rng.standard_normal(products)
    personal = rng.standard_normal((assessors, factors))
    if skewed_taste:
        personal[:, 0] = (rng.gamma(6, size=assessors) - 6) / 6**0.5
    shape = assessors, products
    noise = rng.standard_t(4, shape) / 2**0.5 if heavy_tails else rng.standard_normal(shape)
    liking = means[segment] + personal @ (loading * rng.standard_normal((factors, products))) + 0.8 * noise
    level, spread = rng.standard_normal((2, assessors, 1))
    latent = 0.45 * level + np.exp(0.22 * spread) * liking
    order = np.argsort(rng.random(shape), axis=1)[:, :each]
    latent[np.arange(assessors), order[:, 0]] += 0.35

    answers = _on_scale((latent - latent.mean()) / latent.std(), scale)
    mean_ratings = np.array([answers[segment == each].mean(axis=0) for each in range(len(shares))])
    chance = rng.random((assessors, 1))
    answers = np.where(chance < careless, rng.choice(np.unique(answers), shape), answers)
    answers = np.where(chance > 1 - flat, answers[:, :1], answers)
    ratings = pd.DataFrame(
        {
            "assessor": np.repeat([f"A{i + 1}" for i in range(assessors)], each),
            "position": np.tile(np.arange(1, each + 1), assessors),
            "product": pd.Categorical.from_codes(order.ravel(), [f"P{j + 1}" for j in range(products)]),
            "rating": np.take_along_axis(answers, order, axis=1).ravel(),
        }
    )
    return LatentStudy(ratings, segment, mean_ratings)


def _on_scale(latent, scale):
    if scale == "line":
        return (68 + 22 * latent - 2 * np.minimum(latent, 0) ** 2).clip(0, 100).round(1)
    return 1.0 + np.searchsorted(np.quantile(latent, np.cumsum(SHARES[scale])[:-1]), latent)
