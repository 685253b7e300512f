"""Findings as one self-contained HTML page."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import pandas as pd
from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from panelsim.report.files_read import FileRead
from panelsim.report.findings import Findings

MOST_ROWS = 40


def render_page(
    findings: Findings, provenance: Mapping[str, Any], files_read: Sequence[FileRead] = ()
) -> str:
    environment = Environment(loader=PackageLoader("panelsim.report", "."), autoescape=True)
    environment.filters.update(svg=_svg, cell=_cell, is_numeric=pd.api.types.is_numeric_dtype)
    template = environment.get_template("page.html")
    return template.render(findings=findings, files_read=files_read, most_rows=MOST_ROWS, **provenance)


def _svg(figure: Figure, salt: str) -> Markup:
    """Text stays text, for the browser to draw. The salt keeps ids apart between figures."""
    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": salt}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        # Laid out here, since savefig would draw everything twice to do it.
        if layout := figure.get_layout_engine():
            FigureCanvasSVG(figure)
            figure.set_dpi(72)
            layout.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(drawing, format="svg", dpi=150, metadata=no_metadata)
    text = drawing.getvalue()
    return Markup(text[text.index("<svg") :])


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_float(value):
        return f"{value:.2g}" if 0 < abs(value) < 0.005 else f"{value:,.2f}"
    return f"{value:,}" if pd.api.types.is_integer(value) else str(value)
