"""The parts of a panel that get their own curves and best recipe."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from panelsim.files.words import listed
from panelsim.modelling.engine import Rows
from panelsim.reading.tables import read_table
from panelsim.runtime.errors import InputError

PANEL = "all"
MOST_FOLLOWED = 3000  # a larger group's mean liking comes from this many of its members


@dataclass(frozen=True)
class Group:
    name: str  # in the `segment` column of a table
    title: str  # for a reader
    size: int
    rows: Rows
    is_segment: bool = True  # and not a cut through a spread of tastes


def groups_of(segments: pd.DataFrame | Path | str | None, assessors: pd.Index, rank: Rows) -> list[Group]:
    """The whole panel, then each segment or, where the table has just one, each of its working groups.

    Anyone whom the table leaves out counts for the whole panel only.
    """
    groups = [_group(PANEL, "Whole panel", rank, True)]
    table = _table(segments) if segments is not None else pd.DataFrame()
    for column in table.columns.intersection(["segment", "group"]).sort_values(ascending=False):
        members = _members(table, column, assessors, rank)
        if len(members) > 1:
            real = column == "segment"
            return groups + [
                _group(name if real else f"group {name}", f"{column.title()} {name}", rows, real)
                for name, rows in members.items()
            ]
    return groups


def _group(name: str, title: str, rows: Rows, is_segment: bool) -> Group:
    followed = np.random.default_rng(0).permutation(np.sort(rows))[:MOST_FOLLOWED]
    return Group(name, title, len(rows), np.sort(followed), is_segment)


def _table(segments: pd.DataFrame | Path | str) -> pd.DataFrame:
    if isinstance(segments, Path | str):
        cells = read_table(segments).rename(columns=str.casefold)
        segments = cells.loc[:, ~cells.columns.duplicated()].replace("", None)
    columns = set(segments.columns) if isinstance(segments, pd.DataFrame) else set()
    if "assessor" not in columns or not {"segment", "group"} & columns:
        raise InputError(
            "The segments must be a table with the columns assessor and segment, as segments.csv."
        )
    return segments


def _members(table: pd.DataFrame, column: str, assessors: pd.Index, rank: Rows) -> dict[str, Rows]:
    named = table.dropna(subset=column).drop_duplicates(["assessor", column])
    labels = pd.Index(named["assessor"]).astype(str)
    if not labels.is_unique:
        raise InputError(
            f"The segments list {listed(labels[labels.duplicated()])} twice. Give each one {column}."
        )
    place = assessors.astype(str).get_indexer(labels)
    if len(place) and (place < 0).all():
        raise InputError("No assessor in the segments is in the ratings. Use the same names in both.")
    members = pd.Series(rank[place[place >= 0]]).groupby(named[column].to_numpy()[place >= 0])
    return {str(name): rows.to_numpy() for name, rows in members}
