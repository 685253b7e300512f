"""`run`: one simulated study, put through every analysis and scored against the truth."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from panelsim.comparison.compare import Comparison, compare
from panelsim.modelling.fit import fit_models
from panelsim.modelling.result import Models
from panelsim.panel.study import Study, simulate
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError
from panelsim.scenario.load import ScenarioSource
from panelsim.scoring.ceiling import ceiling, studies_needed
from panelsim.scoring.truth import score_comparison, score_models, score_segments, true_means
from panelsim.segmentation.result import Segmentation
from panelsim.segmentation.segment import segment

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Found = TypeVar("Found")


def run(scenario: ScenarioSource, seed: int | None = None) -> "ScoredStudy":
    """Simulate one study, then compare, segment and model its ratings as if they were real."""
    study, left_out = simulate(scenario, seed), []

    def attempt(what: str, analysis: Callable[[], Found]) -> Found | None:
        try:
            return analysis()
        except InputError as error:
            left_out.append(f"{what}: {error}")
            return None

    comparison = attempt("Products were not compared", lambda: compare_as_planned(study))
    found = attempt("Segments were not sought", lambda: segment_as_planned(study))
    models, groups = None, found.assignments if found else None
    if study.scenario.recipes.ingredients:
        models = attempt(
            "No formulas were fitted", lambda: fit_models(study.responses, study.products, segments=groups)
        )
    return ScoredStudy(study, comparison, found, models, left_out)


def compare_as_planned(study: Study) -> Comparison:
    return compare(study.responses, alpha=study.scenario.analysis.alpha)


def segment_as_planned(study: Study) -> Segmentation:
    analysis = study.scenario.analysis
    return segment(study.responses, segments=analysis.segments, method=analysis.method)


@dataclass(frozen=True, repr=False, eq=False)
class ScoredStudy(Result):
    """An analysis is None where the study cannot support it, and `left_out` says why."""

    study: Study
    comparison: Comparison | None
    segmentation: Segmentation | None
    models: Models | None
    left_out: list[str] = field(default_factory=list)

    @cached_property
    def scores(self) -> dict[str, float]:
        study, scenario = self.study, self.study.scenario
        figures: dict[str, float] = {}
        if self.comparison:
            figures |= score_comparison(study, self.comparison)
        if self.segmentation:
            figures |= score_segments(study, self.segmentation)
        if self.segmentation and scenario.panel.n_segments > 1:
            others = range(study.seed + 1, study.seed + studies_needed(scenario.panel.assessors))
            figures |= ceiling([study, *(simulate(scenario, seed) for seed in others)], scored=1)
        if self.models:
            figures |= score_models(study, self.models)
        return figures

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
        if self.scores["best_product"]:
            verdict = (
                "which is right" if self.scores["best_product"] is True else "though all are liked alike"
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
        figures = pd.DataFrame({"score": list(self.scores), "value": map(float, self.scores.values())})
        others = {name: table for part in self._parts for name, table in part.tables().items()}
        return {"scores": figures.round(4), **others}

    def summary(self) -> dict[str, Any]:
        return {name: value for part in self._parts for name, value in part.summary().items()} | self.scores

    def plot(self) -> "Figure":
        """The segments as found, or else the true tastes."""
        return (self.segmentation or self.study).plot()
