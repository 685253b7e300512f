"""Plots of the benchmark: a column for each map, with a constant prediction's score as the floor."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from panelsim.report.style import GREY, new_figure, series_style

NAMES = {"accuracy": "Within a point", "rmse": "RMSE"}


def plot_scores(table: pd.DataFrame, score: str) -> Figure:
    """A row for each distortion, and a line for each engine."""
    figure, grid = _grid(table, list(table["distortion"].unique()), score)
    for (distortion, sensory_map), cell in table.groupby(["distortion", "map"]):
        axes = grid[distortion, sensory_map]
        _lines(axes, cell.assign(samples=cell["samples"].astype(str)), "engine", "samples", score)
    return _finished(figure, "Samples")


def plot_generations(generations: pd.DataFrame, table: pd.DataFrame) -> Figure:
    """One engine, as in figures 1-7 to 1-9 of Noel et al. The last row sets the distortions side by side,
    as figure 1-10 does."""
    middle = sorted(generations["samples"].unique())[generations["samples"].nunique() // 2]
    last_row = f"{middle} samples"
    figure, grid = _grid(table, [*table["distortion"].unique(), last_row], "accuracy")
    for (distortion, sensory_map), cell in generations.groupby(["distortion", "map"]):
        named = cell.assign(samples=cell["samples"].map("{} samples".format))
        _lines(grid[distortion, sensory_map], named, "samples", "generation", "accuracy")
    for sensory_map, cell in generations[generations["samples"] == middle].groupby("map"):
        _lines(grid[last_row, sensory_map], cell, "distortion", "generation", "accuracy", first_style=3)
    return _finished(figure, "Generation")


def _grid(table: pd.DataFrame, rows: list[str], score: str) -> tuple[Figure, dict[tuple[str, int], Any]]:
    floors = table.groupby("map")[f"constant_{score}"].mean()
    figure, axes = new_figure(
        len(rows), len(floors), height=1 + 1.5 * len(rows), squeeze=False, sharex=True, sharey=True
    )
    grid = {}
    for row, name in zip(axes, rows, strict=True):
        row[0].set_ylabel(f"{name}\n{NAMES[score]}")
        for each, (sensory_map, floor) in zip(row, floors.items(), strict=True):
            each.axhline(floor, color=GREY, linestyle="--", linewidth=1, label="A constant")
            each.set_title(f"Map {sensory_map}" if name == rows[0] else "")
            grid[name, sensory_map] = each
    return figure, grid


def _lines(axes: Any, cell: pd.DataFrame, series: str, x: str, y: str, first_style: int = 0) -> None:
    for index, (label, line) in enumerate(cell.groupby(series, sort=False), first_style):
        every = 1 + len(line) // 5
        axes.plot(line[x], line[y], label=label, markersize=3.5, markevery=every, **series_style(index))


def _finished(figure: Figure, x_name: str) -> Figure:
    figure.axes[0].set_ylim(bottom=0)
    figure.supxlabel(x_name, fontsize="medium")
    lines = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    figure.legend(handles=list(lines.values()), loc="outside upper center", ncols=4, frameon=False)
    return figure
