"""The report on a simulated study."""

from dataclasses import replace

import numpy as np
import pandas as pd

from panelsim.panel.plots import plot_ratings
from panelsim.panel.study import Study
from panelsim.ratings.table import MOST_CATEGORIES
from panelsim.report.findings import Findings, Section

ASSUMPTION = (
    "Simulated people are an assumption. Calibrate the scenario to a pilot or an earlier study before "
    "spending money on what it says."
)
_PEAKS = (
    "The best amount of each ingredient in its own units, with the others at their means. The spread is its "
    "SD between people, whose peaks are kept within the ingredient's range."
)


def findings(study: Study) -> Findings:
    sections = [
        Section(
            "What people truly like",
            "The marks to expect on average from everyone who might be recruited.",
            study.plot(),
        ),
        _ratings(study),
    ]
    if study.scenario.recipes.ingredients:
        sections.append(Section("Recipes", table=study.products.iloc[:, :13]))
    found = Findings.of(study, "Simulated study", sections, [_method(study)])
    if study.shows_peaks:
        peaks = study.peaks
        section = Section("Where liking peaks", _PEAKS, table=peaks)
        found = replace(found, sections=[*sections, section], tables={**found.tables, "peaks": peaks})
    return found.adding(ASSUMPTION)


def _ratings(study: Study) -> Section:
    scale, ratings = study.scenario.scale, study.responses["rating"].to_numpy()
    edges = np.linspace(scale.low, scale.high, 11)
    if scale.points is not None and scale.points <= MOST_CATEGORIES:
        edges = scale.low - 0.5 + np.arange(scale.points + 1.0)
    position = study.responses["position"].to_numpy()
    counts = np.bincount(position)
    columns = {"rating": ratings, "liking": study.truth["liking"].to_numpy()}
    totals = pd.DataFrame({name: np.bincount(position, values) for name, values in columns.items()})
    return Section(
        "How they rated",
        "True liking is the mark to expect over a whole sitting. Ratings depart from it by position.",
        plot_ratings(ratings, edges, totals[counts > 0].div(counts[counts > 0], axis=0)),
    )


def _method(study: Study) -> str:
    scenario = study.scenario
    kind = "the design in its file" if scenario.design.file else f"a {scenario.design.kind} design"
    kind += f" and {scenario.design.waves - 1} more in later waves" if scenario.design.waves > 1 else ""
    return (
        f"Assessors with the behaviour “{scenario.panel.behaviour.preset}” were served under {kind}. The "
        f"scenario's seed, {scenario.seed}, fixed the products and the segments' tastes, and seed "
        f"{study.seed} drew the assessors and their noise. summary.json lists every setting."
    )
