"""The report on a whole simulated study: its scores, then each analysis as a real study would show it."""

from dataclasses import replace

import pandas as pd

from panelsim.figures.study import plot_against_truth
from panelsim.planning.rehearsal import Rehearsal
from panelsim.planning.scores import true_means, true_segments
from panelsim.report import comparison, designs, models, segments, study
from panelsim.report.findings import Findings, Section

_ONE_DRAW = "This is one draw of the study. panelsim plan repeats it, to show how often it would mislead."


def findings(rehearsal: Rehearsal) -> Findings:
    parts = [
        rehearsal.segmentation and segments.findings(rehearsal.segmentation),
        rehearsal.comparison and comparison.findings(rehearsal.comparison),
        rehearsal.models and models.findings(rehearsal.models),
        study.findings(rehearsal.study),
        designs.findings(rehearsal.study.design),
    ]
    whole = Findings.of(rehearsal, "A simulated study beside the truth", _scored(rehearsal), [])
    for part in parts:
        if part:
            whole = replace(
                whole,
                sections=[*whole.sections, Section(part.title, " ".join(part.answer), opens_part=True),
                          *part.sections],
                method=[*whole.method, *part.method],
                tables={**whole.tables, **part.tables},
                files={**whole.files, **part.files},
            )  # fmt: skip
    return whole.adding(_ONE_DRAW)


def _scored(rehearsal: Rehearsal) -> list[Section]:
    sections = []
    if found := rehearsal.segmentation:
        counts = pd.crosstab(true_segments(rehearsal.study, found), found.assignments["segment"].to_numpy())
        table = counts.rename(columns="found {}".format).rename_axis("true segment").reset_index()
        text = (
            "Assessors by their true segment and the one that the study gave them; the two are numbered "
            "separately. The adjusted Rand index (ARI) is 1 for a perfect match and 0 for chance."
        )
        sections.append(Section("Segments found and true", text, table=table))
    if rehearsal.comparison:
        means = rehearsal.comparison.means
        truth = true_means(rehearsal.study)[means["product"]].to_numpy()
        text = (
            "On the line, a mean is exactly right. Serving effects can move all means alike, and fatigue and "
            "the ends of the scale draw them together."
        )
        figure = plot_against_truth(means.assign(true_mean=truth))
        sections.append(Section("Product means found and true", text, figure))
    return sections
