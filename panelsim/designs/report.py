"""The report on a design."""

from dataclasses import replace
from functools import partial

import pandas as pd

from panelsim.designs.design import WAVE, WAVES, Design
from panelsim.designs.kinds.table import kind_named
from panelsim.designs.sheets.labels import write_labels
from panelsim.designs.sheets.printing import write_serving_sheets
from panelsim.report.findings import Findings, Section

TRAYS_SHOWN = 6

_MEASURES = {
    "replication": "Assessors who get a product",
    "pairs": "Assessors who get a pair of products",
    "positions": "Times a product is in a position",
    "carry_over": "Times a product comes straight after another",
}
_WAVE = (
    "The ratings so far give each product a chance of being the best, or of being in the best line. Each is "
    "served in proportion to that chance, and to everyone at most. Analyse all the waves together, in one "
    "file: comparisons recognise such ratings by their unequal counts, and widen their tests to allow for it."
)
_SHEETS = (
    "Each cell has a cup's code and its product. Print serving_sheets.xlsx for all of them. Only its first "
    "sheet, which has no product names, should leave the kitchen. Print cup_labels.html for the cups. A "
    "data-collection system can import serving_codes.csv or serving_numbers.csv, which key.csv explains. "
    "Keep design.csv: it turns the codes back into names."
)
_CODES_FOR_NAMES = (
    "The products' names look like blinding codes, and this wave gives them new ones. If they are codes, do "
    "not use these sheets: make the wave again, with the earlier design.csv as the key to the codes."
)
_EFFICIENCY = (
    "A-efficiency is the mean variance of a difference between two products in a perfectly balanced design "
    "of the same sizes, divided by that in this design. Warm-up samples count as portions but not in any "
    "count of balance, and carry-over is counted only inside a sitting."
)


def findings(design: Design, plotted: bool = True) -> Findings:
    tables, summary = design.tables(), design.summary()
    counts = tables["balance"].assign(measure=tables["balance"]["measure"].map(_MEASURES))
    apart = " The reference is left out of this table." if summary["reference"] else ""
    exact = "A range of 0 is exact; where a count does not divide evenly, 1 is the least possible."
    balance = [Section("Balance", exact + apart, design.plot() if plotted else None, counts)]
    if design.kind == WAVE:
        chances = "Each product's chance so far, and the assessors who get it in this wave."
        shown = tables["chances"].assign(chance=tables["chances"]["chance"].map("{:.0%}".format))
        balance = [
            Section("Who could still win", chances, table=shown),
            Section("Balance", "Products are served unequally on purpose.", balance[0].figure),
        ]
    spares = f"Spares are {design.spare:g}% of the portions, rounded up for each code."
    spares += " Warm-up samples are included." * bool((design.position == 0).any())
    portions = tables["portions"].rename(columns=lambda name: name.replace("_", " "))
    sections = [
        *balance,
        *_sensory_spread(summary.get("sensory_spread", {})),
        Section("Portions to prepare", spares, table=portions),
        Section("The first trays", _SHEETS, table=_first_trays(tables["design"])),
    ]
    others = {"file": design.read_as, WAVE: _WAVE, WAVES: _WAVE}
    method = [others[design.kind] if design.kind in others else kind_named(design.kind).method, _EFFICIENCY]
    files = {
        "serving_sheets.xlsx": partial(write_serving_sheets, tables),
        "cup_labels.html": partial(write_labels, tables["design"], tables["key"]),
    }
    return Findings("Design", design.answer(), sections, method, summary, tables, files)


def with_earlier_waves(found: Findings, earlier: pd.DataFrame | None) -> Findings:
    """With one design that decodes the ratings of every wave so far."""
    wave = found.tables["design"]
    if earlier is None and wave["product"].astype(str).str.fullmatch(r"\d{3}").all():
        return found.adding(_CODES_FOR_NAMES)
    if earlier is None or not set(wave) <= set(earlier):
        return found
    joined = pd.concat([earlier[list(wave)], wave], ignore_index=True)
    found = replace(found, tables={**found.tables, "all_waves": joined})
    return found.adding(
        "Add this wave's ratings to the same file. Its key to the codes is now all_waves.csv."
    )


def _sensory_spread(spreads: dict[int, float]) -> list[Section]:
    table = pd.DataFrame({"first servings": list(spreads), "spread": list(spreads.values())})
    text = "The mean distance between the profiles of an assessor's products. A balanced design has 1."
    return [Section("Sensory spread", text, table=table)] if spreads else []


def _first_trays(design: pd.DataFrame) -> pd.DataFrame:
    first = design[design["assessor"].array.codes < TRAYS_SHOWN]
    cups = first.assign(cup=first["code"].astype(str) + " " + first["product"].astype(str))
    trays = cups.pivot(index=["assessor", "session"], columns="position", values="cup").iloc[:, :12]
    return trays.rename(columns=lambda position: str(position or "warm-up")).reset_index()
