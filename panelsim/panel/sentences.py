"""A simulated study in words."""

from typing import Any

import numpy as np
import pandas as pd

from panelsim.maps.responses import Array
from panelsim.scenario.scenario import Scenario
from panelsim.scenario.sentences import out_of_reach

MOST_PEAKS = 6


def answer(facts: dict[str, Any], scenario: Scenario, means: Array) -> list[str]:
    scale, panel = scenario.scale, scenario.panel
    best, worst = (scenario.products.names[index] for index in (means.argmax(), means.argmin()))
    average = f", which average {facts['mean_rating']:.2f}" if facts["n_ratings"] else ""
    tastes = "there are no segments"
    if panel.n_segments > 1:
        names = f" ({', '.join(panel.segment_names)})" if panel.has_named_segments else ""
        tastes = f"there are {panel.n_segments} segments{names}, {facts['separation']:.1f} points apart"
    ranking = f"{best} is liked best ({means.max():.2f}) and {worst} least ({means.min():.2f})"
    return [
        f"{facts['n_assessors']:,} simulated assessors gave {facts['n_ratings']:,} ratings of "
        f"{facts['n_products']} products on a scale of {scale.low:g} to {scale.high:g}{average}.",
        f"In truth {tastes}, and {ranking if np.ptp(means) > 0.005 else 'all products are liked alike'}.",
        *out_of_reach(scenario),
    ]


def where_peaks_fell(peaks: pd.DataFrame, segments: list[str]) -> list[str]:
    """Peaks outside the tested amounts come first, since a knot in the wrong units lands there."""
    slack = 0.002 * (peaks["most_tested"] - peaks["least_tested"])
    outside = ~peaks["peak"].between(peaks["least_tested"] - slack, peaks["most_tested"] + slack)
    parts = [
        f"{row.ingredient} {row.peak:.3g}"
        + (f" for {segments[row.segment - 1]}" if len(segments) > 1 else "")
        + (f" (outside the {row.least_tested:.3g} to {row.most_tested:.3g} tested)" if row.outside else "")
        for row in peaks.assign(outside=outside)
        .sort_values("outside", ascending=False, kind="stable")
        .itertuples()
    ]
    more = "; peaks.csv has the rest" if len(parts) > MOST_PEAKS else ""
    return [f"In the recipes' own units, liking is highest at {', '.join(parts[:MOST_PEAKS])}{more}."]
