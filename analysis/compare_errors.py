"""How often `compare` finds a difference between products that are liked equally."""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import panelsim


@dataclass(frozen=True)
class Case:
    name: str
    assessors: int
    products: int
    each: int
    sittings: int = 1
    taste: float = 1.1  # SD of stable personal taste
    spread: float = 1.0  # the most variable product's SD over the least variable's
    segments: float = 0.0  # how far two segments' tastes lie either side of the mean
    categories: bool = True


CASES = (
    Case("complete", 100, 6, 6),
    Case("incomplete", 420, 12, 6),
    Case("pairs only", 120, 8, 2),
    Case("one product each", 150, 5, 1, spread=3, categories=False),
    Case("three replicates", 60, 6, 6, sittings=3),
    Case("incomplete, two replicates", 100, 12, 4, sittings=2),
    Case("unequal variances", 100, 8, 8, spread=4, categories=False),
    Case("unequal variances, incomplete", 120, 12, 4, spread=4, categories=False),
    Case("two opposed segments", 100, 8, 8, segments=1.5, categories=False),
    Case("segments, incomplete, replicates", 120, 12, 6, sittings=2, segments=1.5, categories=False),
    Case("many products", 150, 30, 6),
    Case("small", 12, 6, 6),
    Case("small, incomplete", 22, 12, 6),
    Case("small, unequal variances", 15, 6, 6, spread=4, categories=False),
    Case("tiny", 4, 4, 4),
)
MEAN = 6.0


def equal_products(case: Case, rng: np.random.Generator) -> pd.DataFrame:
    """Every product has the same mean. People differ in level and scale use, and favour the first sample."""
    people, shape = np.arange(case.assessors)[:, None, None], (case.assessors, case.sittings, case.each)
    labels = np.tile(np.arange(case.products), (case.assessors, 1))
    blocks = rng.permuted(labels, axis=1)[:, : case.each]
    blocks = (blocks - blocks[:, :1] + people[:, 0]) % case.products  # so that every product is served
    product = rng.permuted(np.repeat(blocks[:, None], case.sittings, axis=1), axis=2)
    taste = rng.normal(0, case.taste, labels.shape)
    taste += case.segments * rng.choice([-1, 1], (case.assessors, 1)) * (-1) ** labels
    deviation = taste[people, product] + rng.normal(0, 1.3, shape)
    deviation *= (case.spread ** np.linspace(-0.5, 0.5, case.products))[product]
    position = np.broadcast_to(np.arange(case.each) + 1, shape)
    rating = MEAN + rng.normal(0, 0.8, people.shape) + rng.lognormal(0, 0.22, people.shape) * deviation
    rating += 0.7 * ((position == 1) - 1 / case.each) + rng.normal(0, 0.25, (*shape[:2], 1))
    columns = {
        "assessor": people,
        "session": np.arange(case.sittings)[:, None] + 1,
        "position": position,
        "product": product,
        "rating": rating.round().clip(1, 9) if case.categories else rating,
    }
    return pd.DataFrame({name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()})


def error_rates(case: Case, studies: int, seed: int = 0) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    truth = (
        equal_products(replace(case, assessors=100_000), rng)["rating"].mean() if case.categories else MEAN
    )
    outcomes = []
    for _ in range(studies):
        found = panelsim.compare(equal_products(case, rng))
        pairs, means = found.pairs, found.means
        missed = (means["low"] > truth) | (means["high"] < truth)
        outcomes.append(
            (found.p_value < 0.05, (pairs["p_value"] < 0.05).mean(), pairs["differ"].any(), missed.mean())
        )
    return dict(
        zip(["overall", "one pair", "any pair", "interval misses"], np.mean(outcomes, 0), strict=True)
    )


def main(studies: int = 4000) -> None:
    print("| case | assessors, products, each | overall | one pair | any pair | interval misses |")
    print("| --- | --- | --- | --- | --- | --- |")
    for case in CASES:
        rates = " | ".join(f"{rate:.1%}" for rate in error_rates(case, studies).values())
        print(f"| {case.name} | {case.assessors}, {case.products}, {case.each} | {rates} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
