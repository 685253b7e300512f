"""Cup labels, as a page to print on sheets of sticky labels. They name no product."""

from html import escape
from pathlib import Path

import pandas as pd

MOST_LABELS = 50_000
ON_A_SHEET = 65

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Cup labels</title>
<style>
@page { size: A4; margin: 0 }
body { margin: 0; font: 7pt sans-serif }
p { font-size: 11pt; margin: 5mm }
section { display: grid; grid: repeat(13, 21.2mm) / repeat(5, 38.1mm); column-gap: 2.5mm }
section { padding: 10.7mm 4.75mm 0 }
section + section { break-before: page }
div { align-content: center; text-align: center; white-space: nowrap; overflow: hidden }
b { display: block; font-size: 26pt }
@media screen { div { outline: 1px solid #ddd } }
@media print { p { display: none } }
</style>
<p>Print at 100% with no margins, on A4 sheets of 65 labels of 38.1 × 21.2 mm, or on paper to cut. For other
labels, merge from design.csv. Each sitting starts a new sheet, and labels with one code come together.</p>
"""


def write_labels(design: pd.DataFrame, key: pd.DataFrame, path: Path) -> None:
    """A label for each cup, with its code and its place on a tray, and one for each spare."""
    with open(path, "w", encoding="utf-8") as page:
        page.write(_PAGE)
        if len(design) > MOST_LABELS:
            page.write(f"<p>{len(design):,} labels are too many for one page.</p>")
            return
        place = ("serving " + design["position"].astype(str)).replace("serving 0", "warm-up")
        cups = design.assign(note=design["assessor"].astype(str) + ", " + place)
        spares = key.loc[key.index.repeat(key["spares"])].assign(note="spare")
        everything = pd.concat([cups, spares]).sort_values(["session", "code"], kind="stable")
        for session, sitting in everything.groupby("session"):
            when = f", sitting {session}" if key["session"].max() > 1 else ""
            labels = [
                f"<div><b>{escape(str(code))}</b>{escape(note)}{when}</div>\n"
                for code, note in zip(sitting["code"], sitting["note"], strict=True)
            ]
            for first in range(0, len(labels), ON_A_SHEET):
                page.write(f"<section>{''.join(labels[first : first + ON_A_SHEET])}</section>\n")
