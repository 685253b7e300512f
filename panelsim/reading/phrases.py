"""Ratings that are written as words."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.numbers import captured, plain_numbers
from panelsim.reading.vocabulary import vocabulary, words

# The nine-point hedonic scale, from 1.
HEDONIC = (
    *(f"dislike {degree}" for degree in ("extremely", "very much", "moderately", "slightly")),
    "neither like nor dislike",
    *(f"like {degree}" for degree in ("slightly", "moderately", "very much", "extremely")),
)
_NO_YES = ("no", "yes", "n", "y", "false", "true", "non", "oui", "nein", "ja", "não", "sim", "no", "sí")
_AGAINST = vocabulary(
    "dislike disliked dislikes hate poor bad terrible awful horrible unpleasant unacceptable worse worst "
    "dissatisfied unsatisfied disagree unlikely schlecht mangelhaft ungenügend mauvais déteste malo disgusta "
    "ruim desgostei cattivo sgradevole slecht"
)
_FOR = vocabulary(
    "like liked likes love good excellent great delicious pleasant acceptable better best "
    "satisfied agree likely would yes gut gefällt bon aime bueno gusta bom gostei buono gradevole goed lekker"
)

LETTER = r"^[(\[]?([a-kA-K])(?:[.):\]=]\s*|\s+[-–—=]\s+)"
_SCORE = r"(?P<score>[+\-−]?\d{1,3})"
_WORDS = r"(?:\pL[\pL\s,/'’\-]{2,}|[Nn][Oo]|OK)"
_NUMBERED = (
    rf"{_SCORE}\s?[点點分점]",  # "points", in East Asian forms
    rf"[(\[]?{_SCORE}[\s.:=)\]\-–—]+\(?{_WORDS}[.)]?",
    rf"{_WORDS}\s*(?:[(\[=:–—]|-\s)\s*{_SCORE}[)\]]?",
)
# Only such marks are ever offered as codes for no rating, since any other may be a real answer.
NO_ANSWER = (
    r"[a-z]{1,2}|x+|k\.\s?a\.|nsp|dk.*|absent|abs|refus.*|skip.*|void|unsure|allerg.*|empty|unknown"
    r"|(did|do|does|could|can|have)\s?n.?t (know|try|tried|taste|tasted|rate|say|answer|apply|eat).*"
    r"|can.t say"
    r"|not (applicable|available|tried|sure|answered|present|given|eaten).*|never (tried|tasted).*"
    r"|no (opinion|response|rating|data|sample|show)|prefer not.*|un(tasted|rated|answered)"
)

Values = NDArray[np.float64]


def numbered(texts: pa.Array) -> Values:
    """The 7 of "7 - Like moderately" and of "Like moderately (7)"."""
    return np.fmax.reduce([plain_numbers(captured(texts, pattern)) for pattern in _NUMBERED])


def hedonic(texts: pa.Array) -> Values:
    spoken = pc.replace_substring_regex(_plain(_unlettered(texts)), r"like[sd]\b", "like")
    spoken = pc.replace_substring_regex(spoken, "^neither (dis)?like n?or (dis)?like$", HEDONIC[4])
    return _places(spoken, pa.array(HEDONIC)) + 1


def yes_or_no(texts: pa.Array) -> Values:
    return _places(_plain(texts), pa.array(_NO_YES)) % 2


def labelled(texts: pa.Array, labels: Sequence[str]) -> Values:
    """Each text's place among the user's labels, from 0. Any letter before it may be left out of them."""
    known = _plain(pa.array(labels))
    whole = _places(_plain(texts), known)
    return np.where(np.isnan(whole), _places(_plain(_unlettered(texts)), known), whole)


def letters(texts: Sequence[str]) -> Values:
    """The 2 of "b) Fair"."""
    found = [re.match(LETTER + r"\w", text) for text in texts]
    return np.array([ord(each[1].lower()) - ord("a") + 1 if each else np.nan for each in found], float)


def direction(texts: Sequence[str], values: Values) -> int:
    """1 if the words of liking have the higher values, -1 if the lower, and 0 if the words do not say."""
    tones = np.array([_tone(words(text)) for text in texts])
    if not (tones > 0).any() or not (tones < 0).any():
        return 0
    return int(np.sign(values[tones > 0].mean() - values[tones < 0].mean()))


def _tone(said: tuple[str, ...]) -> int:
    tone = any(word in _FOR for word in said) - any(word in _AGAINST for word in said)
    if [word for word in said if word.isalpha()] == ["no"]:
        return -1
    return -abs(tone) if {"not", "t", "no", "nicht", "pas", "não", "non", "niet"} & set(said) else tone


def _unlettered(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, LETTER, "")


def _plain(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim(pc.replace_substring_regex(pc.utf8_lower(texts), r"[\s\xa0_]+", " "), " .")


def _places(texts: pa.Array, known: pa.Array) -> Values:
    return pc.index_in(texts, known.cast(texts.type)).to_numpy(zero_copy_only=False).astype(float)
