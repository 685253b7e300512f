"""Do sensory-informed blocks recover segments and unseen ratings better than balanced or random ones?

Every kind is tried on the same people, so differences are paired. Tastes follow the recipes, which are the
profile that the design is given: the kindest case for it.
"""

import sys

import joblib
import numpy as np
from sklearn.metrics import adjusted_rand_score

import panelsim

KINDS = ("balanced", "sensory-informed", "random")
PANELS_A_TASTE = 5


def scores(seed, each, kind):
    """The ARI, and the RMSE of imputed ratings against true liking, for each of a few panels."""
    sizes = {"seed": seed, "design.per_assessor": each, "design.kind": kind, "panel.assessors": 300}
    scenario, rows = panelsim.load_scenario("bread").with_values(sizes), []
    for panel in range(PANELS_A_TASTE):
        study = panelsim.simulate(scenario, PANELS_A_TASTE * seed + panel)
        found = panelsim.segment(study.responses)
        errors = (found.imputed["rating"] - study.true_liking()["liking"])[~found.imputed["observed"]]
        ari = adjusted_rand_score(study.assessors["segment"], found.assignments["segment"])
        rows.append((ari, np.sqrt(np.mean(errors**2))))
    return np.mean(rows, axis=0)


def main(tastes=40):
    print("| samples | figure | balanced | sensory-informed less balanced | random less balanced |")
    for each in (3, 4, 6):
        calls = (joblib.delayed(scores)(seed, each, kind) for seed in range(tastes) for kind in KINDS)
        results = np.reshape(joblib.Parallel(-1)(calls), (tastes, len(KINDS), 2))
        for name, figures in zip(("ARI", "RMSE of unseen"), results.transpose(2, 1, 0), strict=True):
            gaps = [
                f"{gap.mean():+.3f} ± {gap.std(ddof=1) / tastes**0.5:.3f}" for gap in figures[1:] - figures[0]
            ]
            print(f"| {each} | {name} | {figures[0].mean():.3f} | {' | '.join(gaps)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
