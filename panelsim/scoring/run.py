"""`run`: one simulated study, put through every analysis and scored against the truth."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from panelsim.comparison.compare import Comparison
from panelsim.modelling.result import Models
from panelsim.panel.study import Study, simulate
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError
from panelsim.scenario.load import ScenarioSource, as_scenario
from panelsim.scenario.measures import MEASURES
from panelsim.scoring.ceiling import ceiling, studies_needed
from panelsim.scoring.replicate import Replicate
from panelsim.scoring.truth import true_means
from panelsim.segmentation.result import Segmentation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEFT_OUT = {
    "comparison": "Products were not compared",
    "segmentation": "Segments were not sought",
    "models": "No formulas were fitted",
}


def run(scenario: ScenarioSource, seed: int | None = None, **own: Any) -> "ScoredStudy":
    """Simulate one study, then compare, segment and model its ratings as if they were real.

    `own` is `assessors=` or `scheduler=`, as `simulate` takes them.
    """
    scenario = as_scenario(scenario)
    replicate, left_out = Replicate(scenario, scenario.seed if seed is None else seed, own=own), []
    study, found = replicate.study, dict.fromkeys(LEFT_OUT)
    for name, words in LEFT_OUT.items():
        try:
            if name != "models" or scenario.recipes.ingredients:
                found[name] = getattr(replicate, name)
        except InputError as error:
            left_out.append(f"{words}: {error}")
    return ScoredStudy(replicate, study, left_out=left_out, **found)


@dataclass(frozen=True, repr=False, eq=False)
class ScoredStudy(Result):
    """An analysis is None where the study cannot support it, and `left_out` says why."""

    replicate: Replicate
    study: Study
    comparison: Comparison | None
    segmentation: Segmentation | None
    models: Models | None
    left_out: list[str]

    @cached_property
    def scores(self) -> dict[str, float]:
        study, scenario, scores = self.study, self.study.scenario, {}
        for name, measure in MEASURES.items():
            if getattr(self, measure.analysis, None) and not measure.lacks(scenario):
                with suppress(InputError):  # too few ratings for a test
                    scores[name] = measure.compute(self.replicate)
        if "ari" in scores:
            others = range(study.seed + 1, study.seed + studies_needed(scenario.panel.assessors))
            scores |= ceiling(
                [study, *(simulate(scenario, seed, **self.replicate.own) for seed in others)], scored=1
            )
        return scores

    def answer(self) -> list[str]:
        said = [self._on_segments(), self._on_products(), self._on_models(), *self.left_out]
        return [self.study.answer()[0], *filter(None, said)]

    def _on_segments(self) -> str:
        if not self.segmentation:
            return ""
        score, found, true = self.scores, self.segmentation.n_segments, self.study.scenario.panel.n_segments
        finding = f"The study found {found if found > 1 else 'no reliable'} segments"
        if true == 1:
            return f"{finding}, {'which is right' if found == 1 else 'but in truth there are none'}."
        best = f"knowing the true tastes would place {score['correct_ceiling']:.0%}"
        if found == 1:
            return f"{finding}, but in truth there are {true}; {best} of assessors rightly."
        return (
            f"{finding}, {'which is right' if found == true else f'but in truth there are {true}'}. It "
            f"placed {score['correct']:.0%} of assessors in their true segment (ARI {score['ari']:.2f}); "
            f"{best} ({score['ari_ceiling']:.2f})."
        )

    def _on_products(self) -> str:
        if not self.comparison:
            return ""
        truth, picked = true_means(self.study), self.comparison.best
        verdict = f"but {truth.idxmax()} is truly liked more, by {truth.max() - truth[picked]:.2f} points"
        if self.scores.get("best_product", True):
            verdict = (
                "which is right" if self.scores.get("best_product") is True else "though all are liked alike"
            )
        return (
            f"It ranked {picked} first, {verdict}, and "
            f"its product means stand within about {self.scores['means_rmse']:.2f} points of the truth."
        )

    def _on_models(self) -> str:
        if not self.models:
            return ""
        recipes = "untested recipes" if self.study.scenario.population.has_maps else "the products"
        return (
            f"Its formulas miss each assessor's true liking of {recipes} by {self.scores['model_rmse']:.2f} "
            f"points (RMSE); each assessor's own mean misses by {self.scores['own_mean_rmse']:.2f}."
        )

    @property
    def _parts(self) -> list[Result]:
        parts = [self.study.design, self.comparison, self.segmentation, self.models, self.study]
        return [part for part in parts if part is not None]

    def tables(self) -> dict[str, pd.DataFrame]:
        scores = pd.DataFrame({"score": list(self.scores), "value": map(float, self.scores.values())})
        others = {name: table for part in self._parts for name, table in part.tables().items()}
        return {"scores": scores.round(4), **others}

    def summary(self) -> dict[str, Any]:
        return {name: value for part in self._parts for name, value in part.summary().items()} | self.scores

    def plot(self) -> "Figure":
        """The segments as found, or else the true tastes."""
        return (self.segmentation or self.study).plot()
