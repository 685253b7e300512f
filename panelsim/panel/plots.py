"""Plots of a simulated study: true tastes and the ratings given."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from panelsim.maps.responses import Array
from panelsim.report.style import new_figure, series_style
from panelsim.segmentation.plots import plot_profiles


def plot_tastes(products: Sequence[str], means: Array, shares: Array, names: Sequence[str] = ()) -> Figure:
    """`means` is segments by products."""
    profiles = pd.DataFrame({"product": list(products) * len(means), "liking": means.ravel()})
    exact = profiles.assign(low=profiles["liking"], high=profiles["liking"])
    sizes = pd.DataFrame({"share": shares} | ({"name": names} if names else {}))
    return plot_profiles(exact, sizes, "True mean liking")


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
