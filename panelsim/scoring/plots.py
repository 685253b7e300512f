"""Estimates beside the truth."""

import pandas as pd
from matplotlib.figure import Figure

from panelsim.report.style import GREY, new_figure


def plot_against_truth(means: pd.DataFrame) -> Figure:
    """`means` has each product's true mean, and its estimate with an interval."""
    figure, axes = new_figure(height=3.4)
    axes.axline((means["true_mean"].mean(),) * 2, slope=1, color=GREY, linewidth=0.8)
    axes.vlines(means["true_mean"], means["low"], means["high"], linewidth=1.2)
    axes.plot(means["true_mean"], means["mean"], "o", markersize=5)
    axes.set(xlabel="True mean liking of each product", ylabel="Mean that the study found")
    return figure
