"""How well the default method recovers the yardstick's segments, not told their count."""

import sys

import numpy as np
from sklearn.metrics import adjusted_rand_score

import panelsim
from analysis.shared import yardstick

STUDIES = [(3, 0.9, 6), (6, 1.3, 6), (3, 0.6, 6), (3, 0.9, 3)]
FIRST_SEED = 0


def score(segments, separation, each, seed):
    study = yardstick().segments_study(segments, separation, per_assessor=each, seed=seed)
    found, truth = panelsim.segment(study["ratings"]), study["truth"]
    return (
        adjusted_rand_score(truth["segment"], found.assignments["segment"]),
        adjusted_rand_score(truth["segment"], truth["ceiling"]),
        found.n_segments == segments,
        found.n_segments == 1,
    )


def main(panels):
    print("| segments, separation, samples each | mean ARI | ceiling | right count | none reported |")
    for study in STUDIES:
        scores = np.array([score(*study, FIRST_SEED + seed) for seed in range(panels)])
        ari, ceiling, right, none = scores.mean(axis=0)
        error = scores[:, 0].std(ddof=1) / panels**0.5
        name = ", ".join(map(str, study))
        print(f"| {name} | {ari:.3f} ± {error:.3f} | {ceiling:.3f} | {right:.0%} | {none:.0%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
