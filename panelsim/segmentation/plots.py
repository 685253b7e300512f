"""Plots of segments: their liking, the preference map and the evidence for each count."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from panelsim.report.style import COLOURS, new_figure, plain, series_style

MOST_PRODUCTS = 40


def plot_profiles(
    profiles: pd.DataFrame, sizes: pd.DataFrame, axis: str = "Mean liking, with 95% interval"
) -> Figure:
    """A row for each product, best liked first. Of many products, the most divisive are shown."""
    shape = len(sizes), -1
    liking, low, high = (profiles[name].to_numpy().reshape(shape) for name in ("liking", "low", "high"))
    overall = sizes["share"].to_numpy() @ liking
    shown = np.lexsort([overall, np.ptp(liking, axis=0)])[-MOST_PRODUCTS:]
    shown = shown[np.argsort(overall[shown], kind="stable")]
    rows = np.arange(len(shown))
    names = list(sizes.get("name", [f"Segment {index + 1}" for index in range(len(sizes))]))
    figure, axes = new_figure(height=1.2 + len(shown) * (0.2 + 0.04 * len(sizes)))
    for index, share in enumerate(sizes["share"]):
        y = rows - 0.7 * ((index + 0.5) / len(sizes) - 0.5)
        style = series_style(index)
        axes.hlines(y, low[index, shown], high[index, shown], color=style["color"], linewidth=1.2)
        label = f"{plain(names[index])} ({share:.0%})" if len(sizes) > 1 else "Whole panel"
        axes.plot(liking[index, shown], y, linestyle="", markersize=5, label=label, **style)
    axes.hlines(rows[1:] - 0.5, 0, 1, transform=axes.get_yaxis_transform(), color="#e5e5e5", linewidth=0.8)
    axes.set_yticks(rows, [plain(name) for name in profiles["product"].iloc[shown]])
    axes.set(xlabel=axis, ylim=(-0.6, len(shown) - 0.4))
    figure.legend(loc="outside upper center", ncols=min(len(sizes), 4), frameon=False)
    return figure


def plot_evidence(evidence: pd.DataFrame, criterion: str) -> Figure:
    figure, axes = new_figure(height=2.7)
    axes.plot(evidence["segments"], evidence["score"], marker="o")
    chosen = evidence[evidence["chosen"]]
    ring = {"marker": "o", "markersize": 14, "fillstyle": "none", "linestyle": "", "color": COLOURS[1]}
    axes.plot(chosen["segments"], chosen["score"], label="Reported", **ring)
    axes.set(xlabel="Number of segments", ylabel=criterion, xticks=evidence["segments"])
    axes.margins(y=0.15)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure
