"""Panel sizes for a named pair, planned from pilots of 50, beside that pair's own in the whole real study.

The pairs are the hardest to get right: those that people disagree about least and most.
"""

import sys
from itertools import combinations

import numpy as np

import panelsim
from analysis.plan_sizes import PILOT, QUESTIONS, implied_size
from analysis.real_studies import real_studies


def planned_sizes(ratings, pairs, seed):
    people = np.random.default_rng(seed).choice(ratings["assessor"].unique(), PILOT, replace=False)
    scenario = panelsim.calibrate(ratings[ratings["assessor"].isin(people)], seed=seed).scenario
    for pair in pairs:
        plan = {"search": True, "replicates": 20, "goal": {"power": 0.8}, **QUESTIONS["power"]}
        plan["pair"] = list(map(str, pair))
        needed = panelsim.plan_study(scenario.with_values({"plan": plan}), seed, jobs=1).needed
        yield needed.size, needed.low, needed.high


def main(pilots=10):
    for name, ratings in real_studies().items():
        if name in ("perfumes", "cocktails", "chocolates"):
            implied = {
                pair: implied_size(ratings[ratings["product"].isin(pair)], "power")
                for pair in combinations(ratings["product"].unique(), 2)
            }
            pairs = min(implied, key=implied.get), max(implied, key=implied.get)
            sizes = np.array([list(planned_sizes(ratings, pairs, seed)) for seed in range(int(pilots))])
            for pair, (size, low, high) in zip(pairs, sizes.transpose(1, 2, 0), strict=True):
                covered = np.sum((low <= implied[pair]) & (implied[pair] <= high))
                print(
                    f"{name}, {pair}: whole study {implied[pair]}; median plan {np.median(size):.0f}; "
                    f"covers {covered}"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
