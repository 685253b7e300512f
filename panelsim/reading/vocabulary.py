"""What the words in a header mean."""

import re
from functools import lru_cache

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")


def vocabulary(text: str) -> tuple[str, ...]:
    return tuple(text.split())


PRODUCT = vocabulary(
    "product products prod produit produkt producto prodotto produto sample samples échantillon probe "
    "muestra campione amostra stimulus item recipe formulation prototype"
)
CODE = vocabulary("code id identifier number no nr num n")
NAME = vocabulary("name label description")
SUMMARY = vocabulary("mean means average averages avg total totals sum moyenne mittelwert summe promedio")
STATISTIC = (
    *SUMMARY,
    *vocabulary(
        "grand overall all median sd st std stdev stddev dev standard deviation se sem error variance min "
        "max count ecart écart standardabweichung desviación estándar"
    ),
)
_STATISTIC_HINTS = frozenset((*STATISTIC, *vocabulary("maximum minimum range rank ranking n subtotal"))) - {
    *vocabulary("grand overall all st standard dev")
}
_SHORT_FORMS = {"n": "count", "sd": "standard", "std": "standard", "se": "standard", "sem": "standard"}
REMARK = vocabulary("comment comments note notes remark remarks description commentaire kommentar comentario")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`Panelist_Code`, `panelistCode` and `PANELIST CODE` are the same two words."""
    return tuple(_WORD.findall(_CAMEL_JOINT.sub(" ", name).casefold()))


def naming(name: str, nouns: tuple[str, ...]) -> tuple[str, str] | None:
    """For a header such as `Sample`, `Sample_Name` or `sampleid`: its noun, and "", "name" or "code"."""
    joined = "".join(words(name))
    for noun in nouns:
        if joined.startswith(noun) or joined.endswith(noun):
            rest = joined.removeprefix(noun) if joined.startswith(noun) else joined.removesuffix(noun)
            if not rest or rest in NAME or (rest in CODE and rest != "n"):
                return noun, rest and ("name" if rest in NAME else "code")
    return None


def is_summary(name: str) -> bool:
    """`Mean`, `Grand total` or `Std dev`, but not `Max` or `SD` alone, who may be people."""
    found = words(name)
    if found in (("ecart", "type"), ("écart", "type")):  # but `Standard type` may be a product
        return True
    sure = len(found) > 1 or any(word in (*SUMMARY, "median", "stdev", "stddev") for word in found)
    return sure and all(word in STATISTIC for word in found)


def spells(name: str, statistic: str) -> bool:
    """Whether the name is that very statistic's, as `Max` is the maximum's."""
    said = [_SHORT_FORMS.get(word, word) for word in words(name)]
    return any(len(word) > 2 and statistic.startswith(word) for word in said)


def names_statistic(name: str) -> bool:
    """Only a hint, since `Max` may be a person or a product."""
    said = set(words(name.partition("(")[0]))
    return not said.isdisjoint(_STATISTIC_HINTS) and said <= {
        *_STATISTIC_HINTS,
        *STATISTIC,
        "score",
        "liking",
        "of",
    }
