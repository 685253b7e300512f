"""What a simulated study found, beside the truth, in words. `scores` are its measures by name."""

from collections.abc import Mapping

from panelsim.files.words import listed
from panelsim.scoring.replicate import Replicate
from panelsim.scoring.truth import true_means

Scores = Mapping[str, float]


def on_segments(replicate: Replicate, scores: Scores) -> str:
    if "n_segments" not in scores:
        return ""
    found = replicate.segmentation.n_segments
    finding = f"The study found {found if found > 1 else 'no reliable'} segments"
    if "ari" not in scores:
        return f"{finding}, {'which is right' if found == 1 else 'but in truth there are none'}."
    true = replicate.scenario.panel.n_segments
    return (
        f"{finding}, {'which is right' if found == true else f'but in truth there are {true}'}. Its groups "
        f"place {scores['correct']:.0%} of assessors in their true segment (ARI {scores['ari']:.2f}); "
        f"knowing the true tastes would place {scores['correct_ceiling']:.0%} ({scores['ari_ceiling']:.2f})."
    )


def on_products(replicate: Replicate, scores: Scores) -> str:
    if "means_rmse" not in scores:
        return ""
    truth, picked = true_means(replicate.study), replicate.comparison.best
    verdict = {
        True: "which is right",
        False: f"but {truth.idxmax()} is truly liked more, by {truth.max() - truth[picked]:.2f} points",
    }.get(replicate.is_best(picked), "though all are liked alike")  # type: ignore[call-overload]
    return (
        f"It ranked {picked} first, {verdict}, and "
        f"its product means stand within about {scores['means_rmse']:.2f} points of the truth."
    )


def on_line(replicate: Replicate, scores: Scores) -> str:
    if "launch_loss" not in scores:
        return ""
    line, loss = replicate.launch.line(replicate.scenario.plan.launched), scores["launch_loss"]
    verdict = (
        f"is truly liked {loss:.2f} points less than the best" if loss >= 0.005 else "is truly as good as any"
    )
    return f"Its line of {len(line)}, {listed(line)}, {verdict}."


def on_models(replicate: Replicate, scores: Scores) -> str:
    if "model_rmse" not in scores:
        return ""
    recipes = "untested recipes" if replicate.study.has_maps else "the products"
    return (
        f"Its formulas miss each assessor's true liking of {recipes} by {scores['model_rmse']:.2f} "
        f"points (RMSE); each assessor's own mean misses by {scores['own_mean_rmse']:.2f}."
    )


ALL = (on_segments, on_products, on_line, on_models)
