"""The summaries on both sides of a table of products by people."""

from collections.abc import Sequence

import numpy as np

from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import (
    Values,
    named_as_statistics,
    oddly_named,
    off_range_lines,
    unlike_ratings,
)
from panelsim.reading.summaries.people import among_people
from panelsim.reading.summaries.percentiles import luck_of_people, luck_of_products
from panelsim.reading.summaries.products import among_products

# With more luck than this, a percentile is only questioned. To lose a product is worse than to lose a person.
PRODUCT_BY_CHANCE, PERSON_BY_CHANCE = 1e-8, 1e-5
_PERCENTILE = "a percentile of others"


def summaries(values: Values, products: Sequence[str], people: Sequence[str]) -> list[dict[int, str]]:
    """The products, then the people, that are only summaries, each with the reason to leave it out."""
    if min(values.shape) < 2:
        return [{}, {}]
    plain, series = ~unlike_ratings(values), Series(people)
    ordinary = ~(named_as_statistics(people) | oddly_named(people, series) | unlike_ratings(values[plain].T))
    found = _products(values[:, ordinary], products) if ordinary.sum() > 2 else {}
    kept = ~off_range_lines(values)
    kept[list(found)] = False
    return [found, _people(values[kept].T, people, series) if kept.sum() > 1 else {}]


def _products(values: Values, names: Sequence[str]) -> dict[int, str]:
    found = among_products(values, names)
    rest = np.setdiff1d(np.flatnonzero(~off_range_lines(values)), list(found))
    sure = luck_of_products(values[rest]) < PRODUCT_BY_CHANCE
    return found | dict.fromkeys(rest[sure].tolist(), _PERCENTILE)


def _people(values: Values, names: Sequence[str], series: Series) -> dict[int, str]:
    found = among_people(values, names, series)
    rest = np.delete(np.arange(len(values)), list(found))
    names = [names[line] for line in rest.tolist()]
    sure = luck_of_people(values[rest], names, Series(names) if found else series) < PERSON_BY_CHANCE
    return found | dict.fromkeys(rest[sure].tolist(), _PERCENTILE)
