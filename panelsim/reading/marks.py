"""Cells as ratings: numbers, words and marks for no rating."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.grid import Codes, distinct, matches
from panelsim.files.numbers import ERROR, is_missing, plain_numbers
from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.files.words import quoted
from panelsim.reading import phrases
from panelsim.reading.options import ReadOptions

# What a cell holds. A phrase is a standard one or one of the user's labels; a fault is a formula's error.
NOTHING, NUMBER, PHRASE, YES_NO, TEXT, FAULT = range(6)
MOST_LABELS = 15
ENOUGH_TO_USE_EVERY_PHRASE = 100
MEND = "Correct it, or empty the cell if it holds no rating."

Values = NDArray[np.float64]
Ends = tuple[float, float] | None


@dataclass(frozen=True)
class Scores:
    values: Values  # NaN where there is no rating
    kinds: NDArray[np.int8]


def read_scores(texts: pa.Array, cells: Codes, options: ReadOptions | None = None) -> Scores:
    """Each cell by itself, with nothing refused."""
    places, codes = distinct(cells)
    scores = _scores(texts.take(codes), options or ReadOptions())
    return Scores(scores.values[places], scores.kinds[places])


def _scores(typed: pa.Array, options: ReadOptions) -> Scores:
    values = plain_numbers(typed)
    kinds = np.where(np.isnan(values), TEXT, NUMBER).astype(np.int8)
    readers = ((NUMBER, phrases.numbered), (PHRASE, phrases.hedonic), (YES_NO, phrases.yes_or_no))
    kinds[kinds == TEXT] = np.where(is_missing(typed.filter(kinds == TEXT)), NOTHING, TEXT)
    if (worded := kinds == TEXT).any():
        kinds[worded] = np.where(matches(typed.filter(worded), ERROR), FAULT, TEXT)
        for kind, read in () if options.labels else readers:
            worded = kinds == TEXT
            values[worded] = read(typed.filter(worded))
            kinds[worded & ~np.isnan(values)] = kind
    if options.labels:
        places = phrases.labelled(typed, options.labels) + options.ends_of_labels[0]
        kinds[~np.isnan(places)] = PHRASE
        values = np.where(kinds == PHRASE, places, values)
    if options.missing:
        marks = pa.array([mark.strip().lower() for mark in options.missing])
        absent = pc.is_in(pc.utf8_lower(typed), marks).to_numpy(zero_copy_only=False)
        absent |= np.isin(values, plain_numbers(marks)) & (kinds == NUMBER)
        kinds[absent], values[absent] = NOTHING, np.nan
    return Scores(values, kinds)


def read_marks(
    texts: pa.Array, cells: Codes, options: ReadOptions, place: Callable[..., str]
) -> tuple[Values, Ends]:
    """The ratings in cells that should all hold one or none, and the scale's ends if words tell them.

    `place` says where the cell with an index is.
    """
    places, codes = distinct(cells)
    typed = texts.take(codes)
    scores = _scores(typed, options)
    given = scores.kinds != NOTHING

    def holds(marked: NDArray[np.bool_]) -> str:
        chosen = np.zeros(len(codes), bool)
        chosen[given] = marked
        index = np.unravel_index(chosen[places].argmax(), places.shape)
        return f"{place(*index)} holds {quoted(typed[places[index]])}"

    if not options.labels and np.isfinite(plain_numbers(typed)[given]).all():
        return scores.values[places], None
    counts = np.bincount(places.ravel(), minlength=len(codes))
    answers = _Answers(typed.filter(given), scores.values[given], scores.kinds[given], counts[given], holds)
    scores.values[given], ends = _from_words(answers, options)
    return scores.values[places], ends


@dataclass(frozen=True)
class _Answers:
    """The distinct marks among the ratings."""

    texts: pa.Array
    values: Values
    kinds: NDArray[np.int8]
    counts: NDArray[np.intp]
    holds: Callable[[NDArray[np.bool_]], str]  # where the first of some of them stands, and what it is

    def where(self, chosen: NDArray[np.bool_]) -> list[str]:
        return self.texts.filter(chosen).to_pylist()


def _from_words(answers: _Answers, options: ReadOptions) -> tuple[Values, Ends]:
    values, kinds, said = answers.values, answers.kinds, answers.texts.to_pylist()
    if (faulty := kinds == FAULT).any():
        raise Question(
            f"{answers.holds(faulty)}, a formula's error. Correct it.",
            [Choice("there is truly no rating there", {"missing": answers.where(faulty)[:MOST_LABELS]})],
        )
    if options.labels:
        if (kinds != PHRASE).any():
            raise _unreadable(answers, kinds != PHRASE, "not among --labels. Add it there, or correct it.")
        return values, options.ends_of_labels
    if len(said) > 1 and not np.isnan(lettered := phrases.letters(said)).any():
        standard = (kinds == PHRASE).all() and min(np.ptp(values - lettered), np.ptp(values + lettered)) == 0
        if not standard:
            return _from_letters(answers, lettered)
    if (kinds == YES_NO).any() and np.isin(values, (0, 1)).all():
        return values, (0, 1)
    mostly_yes_or_no = answers.counts[kinds == YES_NO].sum() > answers.counts.sum() / 2
    if (unknown := kinds != YES_NO if mostly_yes_or_no else np.isin(kinds, (TEXT, YES_NO))).any():
        raise _unknown_words(answers, unknown)
    if (kinds == PHRASE).any():
        _refuse_shorter_scale(answers)
        return values, (1, 9)
    if phrases.direction(said, values) < 0 and not (options.reverse or options.scale):
        scale = f"{values.min():g}-{values.max():g}"
        raise Question(
            f"{answers.holds(values == values.min())}, so low numbers seem to mean more liking.",
            [Choice("they do", {"scale": scale, "reverse": True}), Choice("they do not", {"scale": scale})],
        )
    return values, None


def _from_letters(answers: _Answers, lettered: Values) -> tuple[Values, Ends]:
    said = answers.texts.to_pylist()
    if way := phrases.direction(said, lettered):
        return lettered if way > 0 else lettered.max() + 1 - lettered, None
    labels = [said[index] for index in np.argsort(lettered)]
    raise Question(
        f"{answers.holds(lettered > 0)}. The ratings are lettered, but which end is the better is unknown.",
        [Choice(f"{quoted(each[-1])} is the best", {"labels": each}) for each in (labels, labels[::-1])],
    )


def _unknown_words(answers: _Answers, unknown: NDArray[np.bool_]) -> Question:
    blanks = unknown & matches(answers.texts, phrases.NO_ANSWER)
    mostly = answers.counts[unknown].sum() > answers.counts.sum() / 2
    recurring = unknown & ~blanks & (answers.counts > 1) & ~matches(answers.texts, r".*\d.*")
    if (mostly or recurring.any()) and len(unknown) <= MOST_LABELS:
        blanks &= ~matches(answers.texts, r"\pL\pL?")  # among words, a letter may be a grade
        return _ask_for_labels(answers, unknown & ~blanks if (unknown & ~blanks).any() else unknown, blanks)
    return _unreadable(answers, unknown, f"not a rating. {MEND}")


def _ask_for_labels(answers: _Answers, unknown: NDArray[np.bool_], blanks: NDArray[np.bool_]) -> Question:
    marks = answers.where(~blanks)
    missing = {"missing": answers.where(blanks)} if blanks.any() else {}
    return Question(
        f"{answers.holds(unknown)}. The ratings are marked {headings_listed(marks, MOST_LABELS)}, whose "
        "order is unknown. Empty any cell that holds no rating.",
        [
            Choice(
                "those are points of the scale, listing them all from the worst", missing, "labels", (*marks,)
            )
        ],
    )


def _unreadable(answers: _Answers, unknown: NDArray[np.bool_], verdict: str) -> Question:
    blanks = unknown & matches(answers.texts, phrases.NO_ANSWER)
    if blanks.any():
        choice = Choice("that stands for no rating", {"missing": answers.where(blanks)[:MOST_LABELS]})
        return Question(f"{answers.holds(blanks)}, which is {verdict}", [choice])
    return Question(f"{answers.holds(unknown)}, which is {verdict}")


def _refuse_shorter_scale(answers: _Answers) -> None:
    """Scales of five and seven points borrow the same phrases, but count them differently."""
    numbers, phrased = answers.values[answers.kinds == NUMBER], answers.kinds == PHRASE
    if len(numbers) and numbers.max() not in (8, 9):
        raise _ask_for_labels(answers, phrased, np.zeros(len(phrased), bool))
    degrees = set(np.abs(answers.values - 5).astype(int).tolist()) - {0}
    if len(degrees) < max(degrees, default=0) and answers.counts.sum() >= ENOUGH_TO_USE_EVERY_PHRASE:
        kept = [text for point, text in enumerate(phrases.HEDONIC, -4) if abs(point) in degrees or not point]
        raise Question(
            f"{answers.holds(phrased)}, but nobody used some inner phrases of the nine-point scale.",
            [
                Choice(f"the ballot had {len(each)} points", {"labels": each})
                for each in (kept, [*phrases.HEDONIC])
            ],
        )
