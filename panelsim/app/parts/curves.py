"""A plan's measure against the size of the panel, as far as it is known."""

from htmltools import TagChild
from shiny import ui

from panelsim.app.parts import results
from panelsim.app.parts.chart import COLOURS, GREY, Chart, labelled, ticks
from panelsim.app.work.planning import Curves


def draw_curves(curves: Curves) -> TagChild:
    points = [point for each in curves.series.values() for point in each]
    right = 1.05 * max(point[0] for point in points)
    top = 1 if curves.is_share else 1.05 * max(curves.goal, *(point[3] for point in points))
    text = ("{:.0%}" if curves.is_share else "{:.3g}").format
    chart = Chart((0, right), (0, top), (820, 330), left=46, below=42)
    chart.axes(labelled(ticks(0, right, 8)), labelled(ticks(0, top), text), title="Assessors")
    chart.line([(0, curves.goal), (right, curves.goal)], GREY, 1.5, dashed=True)
    legend = [ui.span(f"╌ Goal: {text(curves.goal)}")]
    for colour, (label, series) in zip(COLOURS, curves.series.items(), strict=False):
        chart.line([point[:2] for point in series], colour)
        for size, value, low, high in series:
            chart.line([(size, low), (size, high)], colour, 1)
            chart.dot((size, value), colour, f"{size:,} assessors: {text(value)}")
        legend += [ui.span(ui.span("● ", style=f"color: {colour}"), label)] * bool(label)
    title = f"{curves.title}, against the size of the panel"
    return results.card(ui.h2(title), ui.div(legend, class_="legend"), chart.svg(title))
