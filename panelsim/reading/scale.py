"""Which scale a file uses, and whether a value is too far off it to be a rating."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.files.questions import Choice, Question
from panelsim.ratings.table import scale_of
from panelsim.reading.entries import Entries
from panelsim.reading.options import ReadOptions

MISSING_CODES = (-9999, -999, -99, -98, -9, -1, 66, 77, 88, 97, 98, 99, 888, 998, 999, 9999)
RARE, FEW = 0.02, 0.15  # shares of the ratings
ENOUGH_PEOPLE = 500  # to tell ranks from ratings

Values = NDArray[np.float64]


def find_scale(entries: Entries, options: ReadOptions) -> tuple[float, float]:
    rating, stated = entries.rating, options.scale or entries.scale
    counts = pd.Series(rating).value_counts(sort=False)
    values = counts.index.to_numpy()
    if stated:
        low, high = stated
        strays = values[(values < low) | (values > high)]
    else:
        if ranked := _ranks(entries, values):
            return _scale_of_ranks(entries, ranked, options)
        strays = _strays(values, counts.to_numpy())
        strays = np.zeros(1) if not len(strays) and _zeros_stand_apart(entries, values) else strays
        scale = scale_of(pd.DataFrame(), values)
        low, high = scale.low, scale.high
    if len(strays):
        raise _off_scale(entries, values, strays, stated)
    ends_seen = (values.min(), values.max()) == (low, high)
    if options.reverse and not (stated or ends_seen or (low, high) == (1, 9)):
        raise Question(
            f"The ratings run from {values.min():g} to {values.max():g}, which leaves the scale's ends in "
            "doubt.",
            [Choice("it is to be reversed", fill_in="scale")],
        )
    return low, high


def _off_scale(
    entries: Entries, values: Values, strays: Values, stated: tuple[float, float] | None
) -> Question:
    """Values that carry on from the others are real answers, so only a usual code is offered as missing."""
    entry = int(np.isin(entries.rating, strays).argmax())
    value, rest = entries.rating[entry], values[~np.isin(values, strays)]
    low, high = stated or (rest.min(), rest.max())
    others = "the scale is" if stated else "the other ratings run from"
    apart = not np.isin([value - 1, value + 1], values).any()
    coded = np.isin(strays, (0, *MISSING_CODES)).all() or (
        apart and len(strays) < 4 and value in (0, 9, *MISSING_CODES)
    )
    whole = scale_of(pd.DataFrame(), values)
    choices = [Choice("it stands for no rating", {"missing": [f"{value:g}"]})] * bool(coded)
    choices.append(Choice("it is a real rating", fill_in="scale"))
    if value == 0 and len(strays) == 1 and not stated:
        choices[-1] = Choice(f"it is a score, on a scale to {whole.high:g}", {"scale": f"0-{whole.high:g}"})
    return Question(
        f"{entries.place(entry)} holds {value:g}, but {others} {low:g} to {high:g}. Correct it if it is a "
        "slip.",
        choices,
    )


def _ranks(entries: Entries, values: Values) -> int:
    """The most places that anyone ranked, if nearly everyone's marks are 1, 2, 3 and so on, with any ties."""
    if values.min() != 1 or not 1 < values.max() <= len(entries.product.names):
        return 0
    some = entries.assessor.codes < ENOUGH_PEOPLE
    sittings = [entries.cells(column)[some] for column in (*entries.roles.session, *entries.roles.replicate)]
    marks = pd.Series(entries.rating[some]).groupby([entries.assessor.codes[some], *sittings])
    agree = [
        (marks.rank(method=ties) == marks.obj).groupby(marks.ngroup()).all() for ties in ("average", "min")
    ]
    ranked, several = agree[0] | agree[1], marks.size().to_numpy() > 1
    untied = (marks.nunique() == marks.size())[several]
    sure = several.sum() >= 4 and ranked[several].mean() >= 0.8 and untied.mean() > 0.6
    telling = (
        (marks.size() > 2) & (marks.nunique() > 1)
    ).to_numpy()  # ratings seldom fall so, even with ties
    sure = sure or (telling.sum() >= 10 and max(each[telling].mean() for each in agree) >= 0.95)
    return int(np.ceil(values.max())) if sure else 0


def _scale_of_ranks(entries: Entries, places: int, options: ReadOptions) -> tuple[float, float]:
    if options.reverse:
        return 1, places
    raise Question(
        f"The marks in {entries.table.source} look like ranks and not ratings: each assessor uses 1, 2 and "
        "so on once. Ranks show the order of liking, but not its size.",
        [
            Choice("rank 1 is the best liked", {"scale": f"1-{places}", "reverse": True}),
            Choice(f"{places} is", {"scale": f"1-{places}"}),
        ],
    )


def _zeros_stand_apart(entries: Entries, values: Values) -> bool:
    """A real zero comes with other low marks, in the whole study and for its own product."""
    if values.min() != 0 or values.max() < 3:
        return False
    rating, product = entries.rating, entries.product.codes
    given, zeroed = (np.bincount(entries.assessor.codes, each) for each in (None, rating == 0))
    if (zeroed == given)[zeroed > 0].all() and zeroed.max() > 2:  # the rows of people who never came
        return True
    low = (rating > 0) & (rating <= max(2, values.max() / 5))
    zeros, near, rest = (np.bincount(product, each) for each in (rating == 0, low, rating > values.max() / 2))
    if near.sum() == 0 or zeros.sum() > 1.5 * near.sum() + 2 * np.sqrt(near.sum()):
        return bool(zeros.sum() > 1 or values.max() <= 10)
    return bool(((zeros > 3 * near + 2) & (rest > 4 * near + 2)).any())


def _strays(values: Values, counts: NDArray[np.int64]) -> Values:
    """Values that look like slips of the finger or like codes for no answer."""
    for low, high in ((0, 10), (-4, 4), (0, 15), (0, 100), (-100, 100)):
        outside = (values < low) | (values > high)
        if not outside.any():
            break
        if outside.all():
            continue
        odd, usual = values[outside], values[~outside]
        gap = np.maximum(odd - usual.max(), usual.min() - odd)
        far = gap > max(np.ptp(usual), 4)
        rare = counts[outside].sum() <= RARE * counts.sum()
        few = counts[outside].sum() <= FEW * counts.sum()
        lone = len(odd) <= 2 and len(usual) >= 2 * len(odd) and gap.min() >= 2 and high <= 10 and low == 0
        coded = np.isin(odd, MISSING_CODES).all() and (far.all() or usual.max() > 5)
        if high <= 10 and low == 0 and rare and usual.max() > 4:
            return odd[far] if far.any() else odd
        if coded or lone or (far.all() and (few or len(odd) < len(usual) / 2)):
            return odd
    return _stray_ends(values, counts)


def _stray_ends(values: Values, counts: NDArray[np.int64]) -> Values:
    """A 0 or a 10 among 1 to 9, or a 9 among 1 to 5, where the neighbours' counts make it implausible."""
    if len(values) > 11 or not np.isin(values, np.arange(11)).all():
        return values[:0]
    count = np.bincount(values.astype(int), counts, 11)
    suspect = np.zeros(11, bool)
    top = int(values.max())
    suspect[0] = top in (5, 7, 9) and count[top] >= 10  # such scales start at 1, and 0 often means not tasted
    suspect[10] = count[0] == 0 and count[10] < count[9] / 25
    suspect[9] = count[8] == count[10] == 0 and (
        count[7] >= 30 or count[9] >= 5 or (count[6] + count[7] == 0 and count[4] >= 5)
    )
    return np.flatnonzero(suspect & (count > 0)).astype(float)
