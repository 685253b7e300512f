"""How the levels of a trait fall among the groups."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from panelsim.report.style import new_figure, plain, series_style


def plot_shares(levels: pd.DataFrame, part: str) -> Figure:
    shares, rows = levels.filter(regex=r"^group_\d+$").to_numpy().T, -np.arange(len(levels))
    figure, axes = new_figure(height=0.7 + 0.3 * len(levels))
    for index, (share, end) in enumerate(zip(shares, shares.cumsum(axis=0), strict=True)):
        name, colour = f"{part.capitalize()} {index + 1}", series_style(index)["color"]
        bars = axes.barh(rows, share, left=end - share, color=colour, edgecolor="white", label=name)
        labels = [f"{each:.0%}" if each > 0.06 else "" for each in share]
        axes.bar_label(bars, labels, label_type="center", color="white", fontsize=9)
    axes.set_yticks(rows, [plain(level) for level in levels["level"]])
    axes.set(xlim=(0, 1), xticks=[])
    axes.spines["bottom"].set_visible(False)
    figure.legend(loc="outside upper center", ncols=min(len(shares), 6), frameon=False)
    return figure
