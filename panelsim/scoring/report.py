"""The report on a whole simulated study: its scores, then each analysis as a real study would show it."""

import re
from dataclasses import replace
from functools import partial

import pandas as pd

from panelsim.comparison import report as comparison
from panelsim.designs import report as designs
from panelsim.files.writing import write_csv
from panelsim.lines import report as lines
from panelsim.modelling import report as models
from panelsim.panel import report as study
from panelsim.report.findings import Findings, Section
from panelsim.report.joining import joined
from panelsim.scoring.plots import plot_against_truth
from panelsim.scoring.run import ScoredStudy
from panelsim.scoring.truth import true_means, true_segments
from panelsim.segmentation import report as segments

_LONG = "responses|truth|imputed|predictions|drivers|design|serving_.*"
_ONE_DRAW = "This is one draw of the study. panelsim plan repeats it, to show how often it would mislead."


def findings(scored: ScoredStudy) -> Findings:
    parts = [
        segments.findings(scored.segmentation) if scored.segmentation else None,
        comparison.findings(scored.comparison) if scored.comparison else None,
        lines.findings(scored.launch) if scored.launch else None,
        models.findings(scored.models) if scored.models else None,
        study.findings(scored.study),
        designs.findings(scored.study.design, plotted=False),
    ]
    whole = Findings.of(scored, "A simulated study beside the truth", _scored(scored), [])
    return _with_long_tables_as_files(joined(whole, parts)).adding(_ONE_DRAW)


def _with_long_tables_as_files(found: Findings) -> Findings:
    """Putting them in the workbook too would take longer than the analyses."""
    tables = {name: table for name, table in found.tables.items() if not re.fullmatch(_LONG, name)}
    files = {
        f"{name}.csv": partial(write_csv, table) for name, table in found.tables.items() if name not in tables
    }
    return replace(found, tables=tables, files={**found.files, **files})


def _scored(scored: ScoredStudy) -> list[Section]:
    sections = []
    if found := scored.segmentation:
        counts = pd.crosstab(true_segments(scored.study, found), found.assignments["group"].to_numpy())
        table = counts.rename(columns="group {}".format).rename_axis("true segment").reset_index()
        text = (
            "Assessors by their true segment and the group that the study gave them; the two are numbered "
            "separately. The adjusted Rand index (ARI) is 1 for a perfect match and 0 for chance."
        )
        sections.append(Section("Segments found and true", text, table=table))
    if scored.comparison:
        means = scored.comparison.means
        truth = true_means(scored.study)[means["product"]].to_numpy()
        text = "On the line, a mean is exactly right. Generous or harsh raters move all means alike."
        figure = plot_against_truth(means.assign(true_mean=truth))
        sections.append(Section("Product means found and true", text, figure))
    return sections
