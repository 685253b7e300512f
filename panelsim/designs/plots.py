"""The balance of a design, as one bar chart and three tables of counts in colour."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from panelsim.designs.counting import Counts
from panelsim.report.style import COLOURS, new_figure, plain

MOST_LABELS = 30
LEAST_COLOUR_SPAN = 6  # so that a difference of one does not look like a large one


def plot_balance(products: Sequence[str], met: Counts, positions: Counts, carry: Counts) -> Figure:
    """`met` and `carry` are products × products, and `positions` is positions × products."""
    figure, ((served, pairs), (places, follows)) = new_figure(2, 2, height=7.2)
    itself = np.eye(len(products), dtype=bool)
    served.stairs(met.diagonal(), np.arange(len(products) + 1) - 0.5, fill=True, color=COLOURS[0])
    served.set(title="Assessors who get each product", xlim=(-0.5, len(products) - 0.5))
    served.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    _heat(pairs, np.ma.array(met, mask=itself), "Assessors who get both")
    _heat(places, np.ma.array(positions), "Servings in each position")
    _heat(follows, np.ma.array(carry, mask=itself), "One straight after another")
    for axes in (served, pairs, places, follows):
        _label(axes.xaxis, products, rotation=90)
    for axes in (pairs, follows):
        _label(axes.yaxis, products)
    _label(places.yaxis, [str(place + 1) for place in range(len(positions))])
    places.set_ylabel("Position")
    follows.set(xlabel="Next", ylabel="First")
    return figure


def _heat(axes: Any, counts: Any, title: str) -> None:
    low, high = int(counts.min()), int(counts.max())
    lowest = max(0, low - max(0, LEAST_COLOUR_SPAN - (high - low)) // 2)
    highest = max(high, lowest + LEAST_COLOUR_SPAN)
    colours = matplotlib.colormaps["cividis"].resampled(min(highest - lowest + 1, 256))
    image = axes.imshow(
        counts, cmap=colours, vmin=lowest - 0.5, vmax=highest + 0.5, aspect="auto", interpolation="none"
    )
    axes.figure.colorbar(image, ax=axes, ticks=MaxNLocator(6, integer=True))
    axes.set_title(title)


def _label(axis: Any, names: Sequence[str], **style: Any) -> None:
    ticks = range(0, len(names), -(-len(names) // MOST_LABELS))
    size = 8 if len(ticks) <= 16 else 6
    axis.set_ticks(ticks, [plain(names[tick], 18) for tick in ticks], fontsize=size, **style)
