"""A row for each sitting, in which a column that names the sample goes with each column of ratings."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from panelsim.files.grid import BLANK
from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.columns import Roles, which_column
from panelsim.reading.entries import Entries, describe, labels_in, labels_of, row_numbers, sorted_naturally
from panelsim.reading.marks import TEXT, read_marks, read_scores
from panelsim.reading.options import ASSESSORS_IN_ROWS, ReadOptions
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import CODE, NAME, PRODUCT, REMARK, words
from panelsim.runtime.errors import InputError

SAMPLE_ROWS = 300
_SAMPLE_WORDS = {*PRODUCT, *CODE, *NAME, "blinding", "blind", "cup", "served", "tasted", "position"}

Series = dict[int, int]  # a column for each position


def find_trays(table: Table, options: ReadOptions) -> tuple[Series, Series] | None:
    """The columns of samples and of ratings, if the table is laid out so."""
    series = _numbered_series(table)
    samples = [name for name in series if _lists_samples(table, name, series[name])]
    if not samples:
        return None
    best = min(samples, key=lambda name: ("code" in words(name)) != (options.design is not None))
    rest = {
        name: each for name, each in series.items() if name not in samples and set(each) <= set(series[best])
    }
    rated = [name for name, each in rest.items() if _holds_ratings(table, name, each, options)]
    if options.rating_column:
        rated = [name for name in rest if words(name) == words(options.rating_column)]
    elif len(liking := list(filter(headings.is_liking, rated))) == 1:
        rated = liking
    if len(rated) > 1:
        raise which_column(table, sorted(rated, key=headings.liking_rank), "rating")
    return (series[best], series[rated[0]]) if rated else None


def _numbered_series(table: Table) -> dict[str, Series]:
    """Headings that are alike but for a number. A heading that is simply repeated counts up."""
    found: dict[str, Series] = defaultdict(dict)
    seen = Counter[str]()
    for column, name in enumerate(table.names[:500]):
        seen[name] += 1
        parts = re.fullmatch(r"(.*?)(?<!\d)(\d{1,2})(?:st|nd|rd|th)?(\D*)", name, re.DOTALL)
        stem = " ".join(each.strip(" _.-#") for each in (parts[1], parts[3])).strip() if parts else name
        found[stem][int(parts[2]) if parts else seen[name]] = column
    return {stem: series for stem, series in found.items() if stem and len(series) > 1}


def _lists_samples(table: Table, name: str, series: Series) -> bool:
    """The same labels recur from row to row, but never within one."""
    cells = np.sort(table.cells[list(series.values()), :SAMPLE_ROWS], axis=0)
    if not cells.any() or ((cells[1:] == cells[:-1]) & (cells[1:] != BLANK)).any(axis=0).mean() > 0.1:
        return False
    scores = read_scores(table.texts, cells[cells != BLANK])
    labels = np.mean((scores.kinds == TEXT) | (scores.values > 100)) > 0.8
    if set(words(name)) <= _SAMPLE_WORDS:
        return bool(labels or (np.isin(scores.values, np.arange(1, 100)).all() and len(table.rows) > 5))
    recur = len(np.unique(cells)) < np.count_nonzero(cells) / 3
    return bool(labels and recur and cells.all() and not headings.mentions(name, (*REMARK, *headings.RATING)))


def _holds_ratings(table: Table, name: str, series: Series, options: ReadOptions) -> bool:
    scores = read_scores(table.texts, table.cells[list(series.values()), :SAMPLE_ROWS], options)
    return headings.is_liking(name) or bool(np.isfinite(scores.values).sum() > (scores.kinds == TEXT).sum())


def unpack_trays(
    table: Table, samples: Series, ratings: Series, roles: Roles, options: ReadOptions
) -> Entries:
    positions = np.array(sorted(ratings))
    rated, named = (np.array([each[position] for position in positions]) for each in (ratings, samples))
    table.use(rated.tolist(), "rating")
    table.use(named.tolist(), "product")
    values, scale = read_marks(
        table.texts, table.cells[rated], options, lambda line, row: table.place(rated[line], row)
    )
    rows, lines = np.nonzero(~np.isnan(values.T))
    if len(rows) == 0:
        raise InputError(f"{quoted(table.names[rated[0]])} and its like in {table.source} hold no ratings.")
    codes = table.cells[named[lines], rows]
    if (unnamed := codes == BLANK).any():
        place = table.place(named[lines[unnamed.argmax()]], rows[unnamed.argmax()])
        raise InputError(f"{place} is empty, so a rating has no product. Fill it in.")
    people = (
        labels_in(table, roles.assessor, rows, "assessor") if roles.assessor else row_numbers(table, rows)
    )
    origins = {
        "assessor": describe(table, roles.assessor),
        "product and position": f"{describe(table, (named[0],))} and so on",
    }
    return Entries(
        table, ASSESSORS_IN_ROWS, replace(roles, product=(), position=()), people,
        sorted_naturally(labels_of(codes, table.texts)), values[lines, rows], rows, rated[lines], origins,
        scale, position=positions[lines] + (positions[0] == 0),
    )  # fmt: skip
