"""The assessors' labels on the sheets: the user's own, or numbered on from earlier waves."""

from collections.abc import Collection, Sequence

import pandas as pd

from panelsim.files.sources import Source
from panelsim.files.words import listed, quoted
from panelsim.runtime.errors import InputError


def checked_ids(ids: Sequence[object], taken: Collection[str]) -> pd.Index:
    labels = pd.Index([str(each).strip() for each in ids])
    if (labels == "").any():
        raise InputError("One of the assessors' ids is empty. Fill it in, or remove it.")
    for label in labels[labels.duplicated()][:1]:
        raise InputError(f"The id {quoted(label)} is listed twice. Give each assessor their own.")
    for label in labels[labels.isin(taken)][:1]:
        raise InputError(f"{quoted(label)} was in an earlier wave. List only the people of the next one.")
    return labels


def numbered_on(taken: pd.Index, count: int) -> pd.Index:
    """After C007 comes C008. Labels that end in no number are followed by A and the count so far."""
    parts = taken.str.extract(r"^(?s:(.*?))([0-9]{1,15})$").dropna()
    stem, last, width = "A", len(taken), 1
    if 2 * len(parts) > len(taken):
        stem, last = parts[0].mode()[0], 0
    if len(digits := parts.loc[parts[0] == stem, 1]):
        last, width = max(last, int(digits.astype("int64").max())), int(digits.str.len().min())
    return pd.Index([f"{stem}{number:0{width}}" for number in range(last + 1, last + count + 1)])


def read_ids(source: Source) -> list[str]:
    """The column of a table that names the assessors."""
    from panelsim.reading.design.layouts import assessor_column, is_heading  # slow to import
    from panelsim.reading.tables import load_table

    table = load_table(source, None, is_heading)
    column = assessor_column(table)
    # A bare list begins with an id, which may look like a heading: "Panellist 1".
    if column is None or any(each.isdigit() for each in table.names[column]):
        raise InputError(
            f"{table.source} has no column of ids among {listed(table.names)}. Put the heading 'assessor' "
            "above them."
        )
    return [table.text(code) for code in table.cells[column]]
