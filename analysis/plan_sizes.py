"""Panel sizes planned from pilots of 50, beside what each whole real study implies.

That is the size of a paired t test at 80% power, for the pair whose differences have the median SD.
"""

import sys

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist

import panelsim
from analysis.real_studies import real_studies

PILOT = 50
QUESTIONS = {"power": {"difference": 0.5}, "parity": {"margin": 0.4}}


def implied_size(ratings, question):
    wide = ratings.pivot_table(index="assessor", columns="product", values="rating", observed=True).dropna()
    sd = np.median(pdist((wide - wide.mean()).T)) / np.sqrt(len(wide) - 1)
    (shift,), level, sizes = (
        QUESTIONS[question].values(),
        0.025 if question == "power" else 0.05,
        np.arange(5, 3000),
    )
    power = stats.nct.sf(stats.t.isf(level, sizes - 1), sizes - 1, shift / sd * np.sqrt(sizes))
    return sizes[np.argmax(power >= 0.8)]


def planned_sizes(ratings, seed):
    """For each question: the size recommended, and the two ends of its range."""
    people = np.random.default_rng(seed).choice(ratings["assessor"].unique(), PILOT, replace=False)
    scenario = panelsim.calibrate(ratings[ratings["assessor"].isin(people)], seed=seed).scenario
    for name, keys in QUESTIONS.items():
        plan = {"search": True, "replicates": 40, "goal": {name: 0.8}, **keys}
        summary = panelsim.plan_study(scenario.with_values({"plan": plan}), seed, jobs=1).summary()
        yield summary["recommended"]["assessors"], summary["assessors_low"], summary["assessors_high"]


def main(pilots=20, *names):
    for name, ratings in real_studies().items():
        if name in (names or ("perfumes", "cocktails", "chocolates", "apples", "raspberries")):
            sizes = np.array([list(planned_sizes(ratings, seed)) for seed in range(int(pilots))])
            for question, (size, low, high) in zip(QUESTIONS, sizes.transpose(1, 2, 0), strict=True):
                implied = implied_size(ratings, question)
                print(
                    f"{name}, {question}: whole study {implied}; median plan {np.median(size):.0f} "
                    f"({np.median(size) / implied - 1:+.0%}), range {np.median(low):.0f} to "
                    f"{np.median(high):.0f}, covers {np.mean((low <= implied) & (implied <= high)):.0%}",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
