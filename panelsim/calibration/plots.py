"""A study beside the panel that was fitted to it."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from panelsim.report.style import new_figure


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
