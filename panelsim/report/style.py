"""The look that all plots share."""

from typing import Any

from matplotlib.figure import Figure

# Okabe and Ito's colour-blind-safe set. Pair a colour with a marker, so that grey prints still read.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999933")
MARKERS = "os^Dv<>P"
GREY = "#777777"
WIDTH = 7.5


def new_figure(rows: int = 1, columns: int = 1, *, height: float = 3.6, **options: Any) -> tuple[Figure, Any]:
    """A page-wide figure and its axes. `options` go to `Figure.subplots`."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for each in figure.axes:
        each.spines[["top", "right"]].set_visible(False)
        each.set_prop_cycle(color=COLOURS)
        each.set_axisbelow(True)
    return figure, axes


def series_style(index: int) -> dict[str, Any]:
    """The colour and marker of the `index`-th series."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def plain(text: object, most: int = 28) -> str:
    """A user's text as a plot label: shortened, and never read as mathematics."""
    label = str(text)
    if len(label) > most:
        # The end is kept too, since long names often differ only there.
        label = f"{label[: most - 9]}…{label[-8:]}"
    return label.replace("$", r"\$")
