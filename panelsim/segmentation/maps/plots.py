"""The preference map, and predicted liking over the sensory space."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from panelsim.ratings.table import Scale
from panelsim.report.labelling import Labels
from panelsim.report.style import GREY, new_figure, series_style
from panelsim.segmentation.maps.external import ExternalMap
from panelsim.segmentation.result import Segmentation

MOST_POINTS, MOST_PRODUCTS, MOST_ATTRIBUTES, MOST_LEVELS = 800, 20, 16, 12
ATTRIBUTE_COLOUR = "#8c2d04"
STEPS = 40


def plot_preference_map(found: Segmentation, levels: pd.DataFrame | None = None) -> Figure:
    """With a trait's `levels`, the people are left out and the middle of the map is enlarged."""
    figure, axes = new_figure(height=5.4 if levels is None else 3.6)
    taste = found.preference_map
    if levels is None:
        every = len(taste.assessors) // MOST_POINTS + 1
        places, groups = taste.assessors[::every], found.grouping.membership[::every].argmax(axis=1)
        for group in np.unique(groups):
            style = series_style(group) | {"markersize": 4, "markeredgewidth": 0, "linestyle": ""}
            name = f"{found.part.capitalize()} {group + 1}"
            axes.plot(*places[groups == group].T, label=name, alpha=0.35 if found.why else 0.55, **style)
        if found.n_groups > 1:
            figure.legend(
                loc="outside upper center", ncols=min(found.n_groups, 6), frameon=False, markerscale=1.6
            )
        labels, reach = Labels(axes, places), np.quantile(np.hypot(*places.T), 0.97)
    else:
        levels = levels.nlargest(MOST_LEVELS, "assessors")
        places = levels[["x", "y"]].to_numpy()
        axes.plot(*places.T, "D", color=ATTRIBUTE_COLOUR)
        labels, reach = Labels(axes, places), 1.3 * np.hypot(*places.T).max()
        for place, level in zip(places, levels["level"], strict=True):
            labels.add(place, level, color=ATTRIBUTE_COLOUR)
    length = np.hypot(*taste.products.T)
    for index in np.argsort(-length)[:MOST_PRODUCTS]:
        tip = reach * taste.products[index] / max(length.max(), 1e-9)
        axes.plot([0, tip[0]], [0, tip[1]], color=GREY, linewidth=0.6, marker=".", markevery=[1])
        labels.add(tip, found.fitted.ratings.products[index], weight="bold")
    if found.why and levels is None:
        _draw_attributes(labels, found.why.attributes.set_index("attribute")[["x", "y"]], 1.2 * reach)
    axes.set_xlabel(f"First axis of taste ({taste.explained[0]:.0%} of the disagreement)")
    axes.set_ylabel(f"Second axis ({taste.explained[1]:.0%})")
    labels.draw()
    return figure


def plot_external_map(external: ExternalMap, products: list[Any], scale: Scale) -> Figure:
    """For the whole panel, with the attributes."""
    figure, axes = new_figure(height=5.4)
    labels = _draw(axes, external, 0, products, scale)
    _draw_attributes(labels, external.attributes, np.hypot(*external.products.T).max())
    axes.set_xlabel(f"First sensory axis ({external.explained[0]:.0%} of the profile)")
    axes.set_ylabel(f"Second sensory axis ({external.explained[1]:.0%})")
    labels.draw()
    return figure


def plot_group_maps(
    external: ExternalMap, products: list[Any], scale: Scale, part: str, groups: list[int]
) -> Figure:
    rows = (len(groups) + 1) // 2
    figure, grid = new_figure(rows, min(len(groups), 2), height=3.1 * rows, squeeze=False)
    for axes, group in zip(grid.flat, groups, strict=False):
        _draw(axes, external, group, products, scale).draw()
        predicted = external.fits["predicted"][group]
        axes.set_title(f"{part.capitalize()} {group} (predicts {predicted:.0%})", fontsize=10)
    for axes in grid.flat[len(groups) :]:
        axes.remove()
    return figure


def _draw(axes: Any, external: ExternalMap, audience: int, products: list[Any], scale: Scale) -> Labels:
    """Only the region that the products enclose is coloured, since beyond it the surface is a guess."""
    from scipy.spatial import ConvexHull

    places = external.products
    x, y = np.meshgrid(*np.linspace(places.min(axis=0), places.max(axis=0), STEPS).T)
    tested = external.predict(audience, places).clip(scale.low, scale.high)
    levels = np.linspace(tested.min() - 1e-3, tested.max() + 1e-3, 9)
    colours = "YlGn" if external.fits["supported"][audience] else "Greys"
    liking = external.predict(audience, np.dstack([x, y]))
    surface = axes.contourf(x, y, liking, levels, cmap=colours, alpha=0.55, extend="both")
    surface.set_clip_path(Polygon(places[ConvexHull(places).vertices], transform=axes.transData))
    axes.figure.colorbar(
        surface, ax=axes, format="%.1f", ticks=levels[::2], shrink=0.7, label="Predicted liking"
    )
    axes.plot(*places.T, "o", color="black", markersize=3.5)
    labels = Labels(axes, places)
    order = np.argsort(-tested)
    for index in order[[0, 1, -1]] if audience else order[:MOST_PRODUCTS]:
        labels.add(places[index], products[index], weight="bold")
    return labels


def _draw_attributes(labels: Labels, attributes: pd.DataFrame, reach: float) -> None:
    """Arrows for the attributes that follow the map most closely. A correlation of 1 is `reach` long."""
    longest = attributes.loc[np.hypot(attributes["x"], attributes["y"]).nlargest(MOST_ATTRIBUTES).index]
    tips = reach * longest.to_numpy()
    style = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.002, "headwidth": 6, "alpha": 0.6}
    labels.axes.quiver(*np.zeros_like(tips.T), *tips.T, color=ATTRIBUTE_COLOUR, **style)
    for name, tip in zip(longest.index, tips, strict=True):
        labels.add(tip, name, color=ATTRIBUTE_COLOUR, style="italic")
