"""What each size of line gains."""

import pandas as pd
from matplotlib.figure import Figure

from panelsim.report.style import COLOURS, GREY, new_figure, plain


def plot_gains(gains: pd.DataFrame, lines: pd.DataFrame, advised: int) -> Figure:
    figure, axes = new_figure(height=1.2 + 0.4 * len(gains))
    for row in gains.itertuples():
        colour = COLOURS[0] if row.size == advised else GREY
        axes.plot([row.low, row.high], [row.size] * 2, color=colour)
        axes.plot(row.gain, row.size, "o", color=colour)
    names = lines.groupby("size")["product"].agg(lambda products: " + ".join(map(str, products)))
    axes.set_yticks(gains["size"], [plain(name, 48) for name in names])
    axes.set(xlabel="Points of liking gained, with 95% interval", ylim=(len(gains) + 0.5, 0.5))
    axes.grid(axis="x", color="#e6e6e6")
    return figure
