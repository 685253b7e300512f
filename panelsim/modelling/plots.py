"""Plots of fitted liking: response curves and what drives each assessor."""

import math
from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from panelsim.report.style import COLOURS, new_figure, plain, series_style

MOST_INGREDIENTS = 12


def plot_curves(curves: pd.DataFrame, titles: Mapping[str, str]) -> Figure:
    """A plot for each ingredient; of many, the strongest. The first segment is the whole panel."""
    liking = curves.groupby(["ingredient", "segment"], sort=False)["liking"]
    strongest = (liking.max() - liking.min()).groupby("ingredient").max().nlargest(MOST_INGREDIENTS)
    shown = curves[curves["ingredient"].isin(strongest.index)].groupby("ingredient", sort=False)
    rows = math.ceil(len(shown) / 4)
    columns = math.ceil(len(shown) / rows)
    figure, grid = new_figure(rows, columns, height=0.7 + 2.1 * rows, sharey=True, squeeze=False)
    for axes, (ingredient, lines) in zip(grid.flat, shown, strict=False):
        for index, (segment, line) in enumerate(lines.groupby("segment", sort=False)):
            style = series_style(index - 1) | {"linewidth": 1.2} if index else {"color": "black"}
            label = plain(titles[str(segment)])
            axes.plot(line["level"], line["liking"], label=label, markevery=5, markersize=4, **style)
            axes.fill_between(line["level"], line["low"], line["high"], color=style["color"], alpha=0.1, lw=0)
        axes.set_xlabel(plain(ingredient, 22))
    for axes in grid.flat[len(shown) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel("Mean liking")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure


def plot_drivers(drivers: pd.DataFrame) -> Figure:
    """The spread over assessors of each ingredient's effect."""
    spread = drivers.groupby("ingredient")["effect"].quantile([0.1, 0.5, 0.9]).unstack()
    spread = spread.sort_values(0.5).tail(2 * MOST_INGREDIENTS)
    figure, axes = new_figure(height=0.9 + 0.28 * len(spread))
    rows = range(len(spread))
    axes.hlines(rows, spread[0.1], spread[0.9], color=COLOURS[0])
    axes.plot(spread[0.5], rows, "o")
    axes.set_yticks(rows, [plain(name) for name in spread.index])
    axes.set(
        xlabel="Points of liking: the median assessor and the middle 80%",
        xlim=0,
        ylim=(-0.6, len(rows) - 0.4),
    )
    return figure
