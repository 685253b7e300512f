"""The summaries on both sides of a table of products by people."""

from collections.abc import Sequence

from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import (
    Values,
    named_as_statistics,
    oddly_named,
    off_range_lines,
    unlike_ratings,
)
from panelsim.reading.summaries.people import among_people
from panelsim.reading.summaries.products import among_products


def summaries(values: Values, products: Sequence[str], people: Sequence[str]) -> list[dict[int, str]]:
    """The products, then the people, that are only summaries, each with the reason to leave it out."""
    if min(values.shape) < 2:
        return [{}, {}]
    plain, series = ~unlike_ratings(values), Series(people)
    ordinary = ~(named_as_statistics(people) | oddly_named(people, series) | unlike_ratings(values[plain].T))
    found = among_products(values[:, ordinary], products) if ordinary.sum() > 2 else {}
    kept = ~off_range_lines(values)
    kept[list(found)] = False
    return [found, among_people(values[kept].T, people, series) if kept.sum() > 1 else {}]
