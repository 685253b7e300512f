"""Which lines of a wide table are products. Their cells decide, and a heading only raises a doubt."""

import numpy as np
from numpy.typing import NDArray

from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.reading import headings
from panelsim.reading.marks import FAULT, MOST_LABELS, NOTHING, NUMBER, PHRASE, TEXT, YES_NO
from panelsim.reading.scale import MISSING_CODES
from panelsim.reading.strangers import plain_doubts
from panelsim.reading.summaries.find import summaries
from panelsim.reading.summaries.products import echoes
from panelsim.reading.vocabulary import is_summary
from panelsim.reading.wide.block import Block, Mask
from panelsim.reading.wide.families import further_questions, places_in_an_order, with_their_families
from panelsim.reading.wide.likeness import (
    counts_round,
    headed_apart,
    is_confined,
    is_foreign,
    unlike_its_neighbours,
)
from panelsim.reading.wide.strangers import refuse_strangers

Values = NDArray[np.float64]


def numeric(block: Block) -> Mask:
    """A line with some slips of typing is still a line of numbers."""
    numbers = block.count(NUMBER, FAULT)
    return (numbers > 0) & (3 * (numbers + block.count(PHRASE)) >= block.count(TEXT, YES_NO))


def worded_groups(block: Block) -> list[Mask]:
    """Lines that draw on one short list of words."""
    groups: list[tuple[set[int], list[int]]] = []
    for line in np.flatnonzero(~numeric(block) & (block.filled > 0)).tolist():
        said, members = set(block.sample[line, block.scores.kinds[line] != NOTHING].tolist()), [line]
        if len(said) <= 2 * MOST_LABELS:
            for group in [each for each in groups if len(each[0] & said) >= min(len(each[0]), len(said)) / 2]:
                groups.remove(group)
                said, members = said | group[0], members + group[1]
            groups.append((said, members))
    return [
        np.isin(np.arange(len(block.lines)), members)
        for said, members in groups
        if len(members) > 1 and 1 < len(said) <= min(2 * MOST_LABELS, block.filled[members].sum() / 1.5)
    ]


def only_products(block: Block) -> Block:
    block = block.without(block.filled == 0, "empty")
    block = without_summaries(
        block.without(~(_rating_kind(block) | block.vouched_for), "not like the ratings")
    )
    if len(block.lines) < 2:
        return block
    block = block.without(_off_scale(block) & ~block.vouched_for, "off the ratings' scale")
    refuse_strangers(block, plain_doubts)  # before their values make the products look odd
    block = block.without(places_in_an_order(block.scores.values) & ~block.vouched_for, "an order, or ranks")
    block = _without_other_questions(block)
    if (doubtful := further_questions(block.names) & ~block.vouched_for).any():
        raise block.ask_whether_products(doubtful, "the heading repeats that of a product")
    doubtful = (
        with_their_families(unlike_its_neighbours(block) & ~block.vouched_for, block.names)
        & ~block.vouched_for
    )
    if doubtful.any():
        refuse_echoes(block)  # which can say more exactly what is wrong
        raise block.ask_whether_products(doubtful, "the values are unlike those beside them")
    if apart := np.array(block.names)[headed_apart(block)].tolist():
        block.table.account.notes.append(
            f"Unlike the other products' names: {headings_listed(apart)}. If that is no product, leave it "
            f"out with --ignore-{'column' if block.people_down else 'row'}."
        )
    return block


def refuse_echoes(block: Block) -> None:
    if len(block.lines) > 2:
        for line, what in echoes(block.scores.values, block.names).items():
            if not block.vouched_for[line]:
                doubtful = np.arange(len(block.lines)) == line
                raise block.ask_whether_products(
                    doubtful, f"it looks worked out from the others, as their {what}"
                )


def without_summaries(block: Block) -> Block:
    lines, people = summaries(block.scores.values, block.names, block.peoples_names)
    kept = block.vouched_for
    return block.without_lines({line: why for line, why in lines.items() if not kept[line]}).without_people(
        people
    )


def _rating_kind(block: Block) -> Mask:
    """The lines of numbers, or else those of the words that make the scale."""
    numbers, phrased = numeric(block), block.count(PHRASE) > 0
    groups = sorted(worded_groups(block), key=lambda group: (not phrased[group].any(), -group.sum()))
    if block.options.labels or phrased.sum() > 1:
        worded = phrased | np.any([group for group in groups if phrased[group].any()], axis=0)
        if (numbers & phrased).any() and not block.options.labels:
            return worded | numbers
        if not block.options.labels:
            refuse_lookalikes(block, numbers & ~_named_otherwise(block), worded, "the others hold words")
        return worded
    numbers = numbers | (block.count(PHRASE) > block.filled / 2)
    if not groups:
        return numbers
    varied = np.fmax.reduce(block.scores.values, axis=1) > np.fmin.reduce(block.scores.values, axis=1)
    likely = numbers & varied & ~_named_otherwise(block) & ~(_share(block.scores.values, -100, 100) < 0.2)
    worded, yes_or_no = groups[0], block.count(YES_NO)[groups[0]].any()
    if likely.sum() < 2:
        return worded
    if worded.sum() >= likely.sum() + 2 * yes_or_no and not block.vouched_for.any():
        in_words, in_numbers = (np.array(block.names)[each].tolist() for each in (worded, likely))
        ignore = "ignore_column" if block.people_down else "ignore_row"
        raise Question(
            f"In {block.table.source}, the products could be {headings_listed(in_words)}, rated in words "
            f"(see --labels), or {headings_listed(in_numbers)}, rated in numbers.",
            [
                Choice("they are rated in words", {ignore: in_numbers}),
                Choice("in numbers", {ignore: in_words}),
            ],
        )
    return numbers


def _share(values: Values, low: float, high: float) -> Values:
    """Of each line's values, leaving aside the usual codes for none."""
    counted = np.isfinite(values) & ~np.isin(values, MISSING_CODES)
    inside = (counted & (low <= values) & (values <= high)).sum(axis=1)
    return np.where(counted.any(axis=1), inside / np.maximum(counted.sum(axis=1), 1), np.nan)


def _off_scale(block: Block) -> Mask:
    values = block.scores.values
    if block.options.scale:
        beyond = _share(values, *block.options.scale) < 0.2
        return beyond & bool((~beyond).sum() > 1)
    for top in (15, 100):
        share = _share(values, -top, top)
        beyond, within = share < 0.2, share >= 0.95
        rivals = ~within & ~np.isnan(share) & ~_named_otherwise(block)
        if beyond.any() and within.sum() > max(int(rivals.sum()) * (top < 100), 1):
            return beyond
    return np.zeros(len(values), bool)


def _named_otherwise(block: Block) -> Mask:
    """Named as a fact about the person or as another question, unlike the lines that are named as ratings."""
    names = block.names
    liking = np.array([headings.is_liking(name) and not headings.is_attribute(name) for name in names], bool)
    asks = np.array([headings.is_question(name) for name in names], bool)
    extra = np.array([headings.is_extra(name) or headings.is_attribute(name) for name in names], bool)
    return extra | (~liking if liking.sum() > 1 else asks & ~asks.all())


def _without_other_questions(block: Block) -> Block:
    """A line with a doubtful name goes only if its values cannot be those of a product."""
    named, values = _named_otherwise(block) & ~block.vouched_for, block.scores.values
    either = np.array([headings.may_name_product(name) for name in block.names], bool)
    if (~named).sum() < 2:  # such as Control and Test
        named &= ~either | np.array([is_summary(name) for name in block.names], bool)
    pool = values[~named][np.isfinite(values[~named])]
    apart = np.zeros(len(values), bool)
    for line in np.flatnonzero(named) if len(pool) else ():
        own = values[line][np.isfinite(values[line])]
        plainly = headings.is_extra(block.names[line]) or headings.is_question(block.names[line])
        narrow = is_confined(own, pool) and ((plainly and not either[line]) or own.max() <= 2)
        apart[line] = len(own) > 0 and (narrow or is_foreign(own, pool) or counts_round(own))
    block, named = block.without(apart, "another question, on another scale"), named[~apart]
    if named.any():
        raise block.ask_whether_products(named, "the heading suggests something else")
    return block


def refuse_lookalikes(block: Block, outsiders: Mask, products: Mask, why: str) -> None:
    """Ask before leaving out a line whose values could be a product's."""
    values, doubtful = block.scores.values, np.zeros(len(block.lines), bool)
    pool = values[products][np.isfinite(values[products])]
    for line in np.flatnonzero(outsiders & ~block.vouched_for) if len(pool) else ():
        own = values[line][np.isfinite(values[line])]
        doubtful[line] = len(own) > 0 and not (is_confined(own, pool) or is_foreign(own, pool))
    if doubtful.any():
        raise block.ask_whether_products(doubtful, why)
