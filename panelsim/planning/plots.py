"""Plots of a plan: each measure against the panel's size, and against cost."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from panelsim.report.style import GREY, new_figure, plain, series_style
from panelsim.scenario.measures import MEASURES

MOST_SERIES = 16
MOST_PANELS = 6


def plot_against_size(
    table: pd.DataFrame, series: Sequence[str], names: Sequence[str], goal: Mapping[str, float]
) -> Figure:
    """A panel for each column in `names`. With one size only, the series stand side by side."""
    names, count = names[:MOST_PANELS], min(len(set(series)), MOST_SERIES)
    rows = -(-len(names) // 2)
    figure, grid = new_figure(
        rows, min(len(names), 2), height=0.6 + 2.5 * rows + 0.25 * -(-count // 2), squeeze=False
    )
    one_size = table["assessors"].nunique() == 1
    x = pd.Series(pd.factorize(pd.Series(series))[0]) if one_size else table["assessors"]
    for axes, name in zip(grid.flat, names, strict=False):
        _draw(axes, table.assign(x=x), series, name, goal)
        axes.set(xlabel="" if one_size else "Assessors")
        if one_size:
            axes.set(xticks=[], xlim=(-0.7, count - 0.3))
    for axes in grid.flat[len(names) :]:
        axes.remove()
    _legend(figure, grid[0, 0])
    return figure


def plot_against_cost(
    table: pd.DataFrame, series: Sequence[str], name: str, goal: Mapping[str, float]
) -> Figure:
    figure, axes = new_figure(height=3.8)
    _draw(axes, table.assign(x=table["cost"]), series, name, goal)
    axes.set(xlabel="Cost")
    _legend(figure, axes)
    return figure


def _draw(
    axes: Any, table: pd.DataFrame, series: Sequence[str], name: str, goal: Mapping[str, float]
) -> None:
    for index, (label, rows) in enumerate(list(table.groupby(pd.Series(series), sort=False))[:MOST_SERIES]):
        rows, style = rows.sort_values("x"), series_style(index)
        line = "-" if index < MOST_SERIES // 2 else "-."
        axes.plot(rows["x"], rows[name], linestyle=line, markersize=4, label=plain(label, 50), **style)
        if f"{name}_low" in rows:
            axes.vlines(
                rows["x"], rows[f"{name}_low"], rows[f"{name}_high"], color=style["color"], linewidth=1
            )
        if f"{name}_ceiling" in rows:
            axes.plot(rows["x"], rows[f"{name}_ceiling"], ":_", color=style["color"], linewidth=1.2)
    if name in goal:
        axes.axhline(goal[name], color=GREY, linestyle="--", linewidth=1, label="Goal")
    if len(chosen := table[table["recommended"]]):
        ring = {"marker": "o", "markersize": 14, "fillstyle": "none", "linestyle": "", "color": "black"}
        axes.plot(chosen["x"], chosen[name], label="Recommended", clip_on=False, **ring)
    axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
    axes.set_ylabel(MEASURES[name].title if name in MEASURES else "Failed fits")
    if name in MEASURES and MEASURES[name].kind != "amount":
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def _legend(figure: Figure, axes: Any) -> None:
    handles, labels = axes.get_legend_handles_labels()
    if labels:
        columns = 2 if max(map(len, labels)) > 20 else 4
        figure.legend(handles, labels, loc="outside upper center", ncols=columns, frameon=False, fontsize=9)
