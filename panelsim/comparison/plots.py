"""Plots that compare products."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from panelsim.report.style import COLOURS, GREY, new_figure, plain

MOST_PRODUCTS = 60


def plot_means(means: pd.DataFrame) -> Figure:
    """The first product is at the top. `means` has product, mean, low, high and letters."""
    shown = means.head(MOST_PRODUCTS)
    figure, axes = _product_rows(shown["product"], len(means))
    rows = np.arange(len(shown))
    axes.hlines(rows, shown["low"], shown["high"], color=COLOURS[0])
    axes.plot(shown["mean"], rows, "o", color=COLOURS[0])
    axes.grid(axis="x", color="#e6e6e6")
    axes.set_xlabel("Mean liking")
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(rows, [plain(each, 20) for each in shown["letters"]], color=GREY)
    beside.tick_params(length=0)
    beside.spines["right"].set_visible(False)
    return figure


def plot_parity(table: pd.DataFrame, control: str, margin: float) -> Figure:
    """`table` has product, difference, low, high and not_worse."""
    shown = table.head(MOST_PRODUCTS)
    figure, axes = _product_rows(shown["product"], len(table))
    rows, colours = np.arange(len(shown)), np.where(shown["not_worse"], COLOURS[0], GREY)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.axvline(-margin, color=COLOURS[1], linestyle="--", linewidth=1.2)
    axes.hlines(rows, shown["low"], shown["high"], colors=colours)
    axes.scatter(shown["difference"], rows, c=colours, zorder=3)
    axes.set_xlabel(f"Mean liking less that of {plain(control)}")
    return figure


def plot_spread(shares: pd.DataFrame) -> Figure:
    """Stacked bars. `shares` has a row for each product and a column for each part of the scale."""
    shown = shares.head(MOST_PRODUCTS)
    figure, axes = _product_rows(shown.index, len(shares))
    edges = 100 * shown.cumsum(axis=1)
    colours = colormaps["RdBu"](np.linspace(0.08, 0.92, shown.shape[1]))
    for (part, share), colour in zip(shown.items(), colours, strict=True):
        # One shape for all products, since a bar each is slow to draw.
        rows = (np.arange(len(shown))[:, None] + [-0.4, 0.4, np.nan]).ravel()
        right = edges[part].to_numpy().repeat(3)
        left = right - 100 * share.to_numpy().repeat(3)
        axes.fill_betweenx(rows, left, right, color=colour, label=part, ec=GREY, lw=0.3)
    axes.set(xlim=(0, 100), xlabel="Share of ratings (%)")
    columns = min(shown.shape[1], 11)
    figure.legend(loc="outside upper center", ncols=columns, frameon=False, columnspacing=0.8, handlelength=1)
    return figure


def _product_rows(products: pd.Series | pd.Index, total: int) -> tuple[Figure, Any]:
    figure, axes = new_figure(height=1.2 + 0.24 * len(products))
    axes.set_yticks(range(len(products)), [plain(each) for each in products])
    axes.set_ylim(len(products) - 0.4, -0.6)
    if total > len(products):
        axes.set_title(f"The {len(products)} best liked of {total:,} products", fontsize="medium")
    return figure, axes
