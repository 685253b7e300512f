"""Plots of a simulated study: true tastes, the ratings given, and estimates beside the truth."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from panelsim.figures.segments import plot_profiles
from panelsim.figures.style import GREY, new_figure, series_style

Array = NDArray[np.float64]


def plot_tastes(products: Sequence[str], means: Array, shares: Array) -> Figure:
    """`means` is segments by products."""
    profiles = pd.DataFrame({"product": list(products) * len(means), "liking": means.ravel()})
    exact = profiles.assign(low=profiles["liking"], high=profiles["liking"])
    return plot_profiles(exact, pd.DataFrame({"share": shares}), "True mean liking")


def plot_ratings(ratings: Array, edges: Array, by_position: pd.DataFrame) -> Figure:
    """`by_position` has the mean rating and liking at each position."""
    figure, (spread, course) = new_figure(1, 2, height=3)
    shares = np.histogram(ratings, edges)[0] / max(len(ratings), 1)
    spread.bar((edges[1:] + edges[:-1]) / 2, shares, 0.85 * np.diff(edges))
    spread.set(xlabel="Rating", ylabel="Share of ratings")
    spread.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for index, (column, label) in enumerate({"rating": "Rating", "liking": "True liking"}.items()):
        course.plot(by_position.index, by_position[column], label=label, markersize=4, **series_style(index))
    course.set(xlabel="Position in the sitting", ylabel="Mean")
    course.legend(frameon=False)
    for axes in (spread, course):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def plot_against_truth(means: pd.DataFrame) -> Figure:
    """`means` has each product's true mean, and its estimate with an interval."""
    figure, axes = new_figure(height=3.4)
    axes.axline((means["true_mean"].mean(),) * 2, slope=1, color=GREY, linewidth=0.8)
    axes.vlines(means["true_mean"], means["low"], means["high"], linewidth=1.2)
    axes.plot(means["true_mean"], means["mean"], "o", markersize=5)
    axes.set(xlabel="True mean liking of each product", ylabel="Mean that the study found")
    return figure


def plot_shares(shares: pd.DataFrame) -> Figure:
    """`shares` has each rating's share in the study and in simulation."""
    figure, axes = new_figure(height=3)
    step = shares["rating"].diff().mean()
    for side, column in ((-0.2, "study"), (0.2, "simulated")):
        axes.bar(shares["rating"] + side * step, shares[column], 0.4 * step, label=column.capitalize())
    axes.set(xlabel="Rating", ylabel="Share of ratings", xticks=shares["rating"])
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False)
    return figure
