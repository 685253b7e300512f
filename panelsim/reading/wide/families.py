"""Columns that belong together: one more answer for each product, or the places in an order."""

from collections import defaultdict

import numpy as np

from panelsim.reading import headings
from panelsim.reading.summaries.lines import Mask, Values, thinned
from panelsim.reading.vocabulary import words

MOST_LINES = 100  # among which an order is sought


def twins(names: list[str]) -> dict[str, list[int]]:
    """Headings that are another heading and something more, as `Rye aroma` beside `Rye`, by what they add."""
    spoken, found = [words(name) for name in names], defaultdict(list)
    known = set(spoken)
    for line, said in enumerate(spoken):
        cuts = [
            pair
            for cut in range(1, len(said))
            for pair in ((said[:cut], said[cut:]), (said[cut:], said[:cut]))
        ]
        if added := [more for name, more in cuts if name in known]:
            found[" ".join(min(added, key=lambda more: len(more)))].append(line)
    return found


def further_questions(names: list[str]) -> Mask:
    """Twins that add a question's word, or one that every product has and that names no variant."""
    found, doubtful = twins(names), np.zeros(len(names), bool)
    plain = len(names) - sum(map(len, found.values()))
    for added, lines in found.items():
        everywhere = len(lines) == plain > 2 and not headings.is_level(added)
        doubtful[lines] = everywhere or headings.is_attribute(added) or headings.is_question(added)
    return doubtful


def with_their_families(doubtful: Mask, names: list[str]) -> Mask:
    """To leave out only the oddest of a family would let the rest pass for products."""
    widened = doubtful.copy()
    for lines in twins(names).values():
        widened[lines] |= doubtful[lines].any()
    return widened


def places_in_an_order(values: Values) -> Mask:
    """Lines that hold 1, 2, 3 and so on once for each person, beside as many others. They may alternate."""
    highs = np.fmax.reduce(values, axis=1)
    found = np.zeros(len(values), bool)
    for size in range(3, len(values) // 2 + 1) if len(values) <= MOST_LINES and values.shape[1] > 7 else ():
        for step in (1, 2, 3):
            for start in np.flatnonzero(highs[: -step * (size - 1)] <= size):
                lines = slice(start, start + step * size, step)
                if highs[lines].max() == size:
                    counted = (np.sort(thinned(values[lines]).T) == np.arange(size) + 1).all(axis=1)
                    found[lines] |= counted.mean() > 0.9
    return found
