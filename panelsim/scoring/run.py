"""`run`: one simulated study, put through every analysis and scored against the truth."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from panelsim.comparison.compare import Comparison
from panelsim.lines.launch import Launch
from panelsim.modelling.result import Models
from panelsim.panel.study import Study, simulate
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError
from panelsim.scenario.load import ScenarioSource, as_scenario
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.sentences import out_of_reach
from panelsim.scoring import sentences
from panelsim.scoring.ceiling import ceiling, studies_needed
from panelsim.scoring.replicate import Replicate
from panelsim.segmentation.result import Segmentation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEFT_OUT = {
    "comparison": "Products were not compared",
    "segmentation": "Segments were not sought",
    "launch": "No line was chosen",
    "models": "No formulas were fitted",
}


def run(scenario: ScenarioSource, seed: int | None = None, **own: Any) -> ScoredStudy:
    """Simulate one study, then analyse its ratings in every way, as if they were real.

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
    launch: Launch | None
    models: Models | None
    left_out: list[str]

    @cached_property
    def scores(self) -> dict[str, float]:
        study, scenario, scores = self.study, self.study.scenario, {}
        for name, measure in MEASURES.items():
            analysis = "segmentation" if measure.analysis == "recovery" else measure.analysis
            if getattr(self, analysis, None) and not measure.lacks(scenario):
                with suppress(InputError):  # too few ratings for a test
                    scores[name] = measure.compute(self.replicate)
        if "ari" in scores:
            others = range(study.seed + 1, study.seed + studies_needed(scenario.panel.assessors))
            scores |= ceiling(
                [study, *(simulate(scenario, seed, **self.replicate.own) for seed in others)], scored=1
            )
        return scores

    def answer(self) -> list[str]:
        said = [sentence(self.replicate, self.scores) for sentence in sentences.ALL]
        return [
            self.study.answer()[0],
            *out_of_reach(self.study.scenario),
            *filter(None, said),
            *self.left_out,
        ]

    @property
    def _parts(self) -> list[Result]:
        parts = [self.study.design, self.comparison, self.segmentation, self.launch, self.models, self.study]
        return [part for part in parts if part is not None]

    def tables(self) -> dict[str, pd.DataFrame]:
        scores = pd.DataFrame({"score": list(self.scores), "value": map(float, self.scores.values())})
        others = {name: table for part in self._parts for name, table in part.tables().items()}
        return {"scores": scores.round(4), **others}

    def summary(self) -> dict[str, Any]:
        return {name: value for part in self._parts for name, value in part.summary().items()} | self.scores

    def plot(self) -> Figure:
        """The segments as found, or else the true tastes."""
        return (self.segmentation or self.study).plot()
