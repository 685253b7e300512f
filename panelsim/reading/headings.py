"""What a column's name says about its part in a ratings file."""

import re
from collections import Counter
from collections.abc import Sequence

from panelsim.reading.vocabulary import CODE, PRODUCT, REMARK, SUMMARY, is_summary, naming, vocabulary, words

ASSESSOR = vocabulary(
    "assessor assessors consumer consumers panelist panelists panellist panellists subject subjects judge "
    "judges participant participants respondent respondents taster tester rater evaluator user person cons "
    "subj resp juge sujet consommateur dégustateur prüfer proband teilnehmer consumidor panelista juez "
    "giudice provador"
)
SESSION = vocabulary("session sitting visit séance sitzung sesión")
REPLICATE = vocabulary("replicate replica replication rep repetition repeat")
POSITION = vocabulary("position order sequence seq pos serving rank rang ordre reihenfolge orden")
LIKING = vocabulary(
    "liking hedonic acceptance acceptability like oal ol pleasantness gefallen appréciation agrado"
)
RATING = (*LIKING, *vocabulary("rating score overall bewertung"))
PREFERENCE = vocabulary("overall preference prefer enjoy enjoyment nice rate note global gesamt")
# Things that a ballot asks about besides liking as a whole.
TASTE = vocabulary("taste flavour flavor goût geschmack sabor gusto smaak")
ATTRIBUTE = vocabulary(
    "appearance look colour color aroma odour odor smell nose texture mouthfeel aftertaste intensity "
    "strength sweetness sourness acidity bitterness saltiness firmness hardness crunch crunchiness crispness "
    "creaminess juiciness thickness jar buy purchase intent recommend aspect odeur couleur aussehen "
    "geruch farbe konsistenz textur olor textura apariencia"
)
# Columns that tell servings of one product apart, and so belong in its name.
CONDITION = vocabulary("temperature temp condition treatment variant dose concentration preparation storage")
COST = vocabulary("cost price coût prix kosten preis coste costo precio prezzo custo preço")
STUDY = vocabulary("study studies test project experiment site location country city lab")

_SERVED = vocabulary("sample serving serve presentation tasting product design display of in")
_ABOUT_PEOPLE = vocabulary(
    "age gender sex income region country city state zip postcode postal education occupation ethnicity "
    "household children kids height weight bmi segment cluster group cell quota frequency freq usage "
    "consumption smoker name surname email mail phone date time timestamp duration booth site location "
    "study test project wave day year birth âge sexe alter geschlecht edad sexo status progress finished "
    "latitude longitude collector marital hunger thirst appetite mood"
)
# Those of the words above that are also given to products.
_ALSO_PRODUCTS = vocabulary("test country city kids children wave day date study project cell group state")
_QUALIFIERS = vocabulary(
    "of in per years yrs range band class bracket category size level first last full e start end kg cm min "
    "minutes seconds s purchase use status utc"
)
_NEVER_PRODUCTS = frozenset(
    vocabulary("age gender sex income frequency email order position timestamp intent intention familiarity")
)
_EXTRA = frozenset((*_ABOUT_PEOPLE, *REMARK, *SESSION, *REPLICATE, "id", "sequence"))
_BESIDE_EXTRA = _EXTRA | {*_QUALIFIERS, *CODE, *ASSESSOR}

_CONTROL = re.compile(r"\b([ck]ontr[oô]l|ctrl|r[eé]f|standard|std|benchmark|current|original|t[eé]moin|test)")
_LEVEL = re.compile(
    r"\d|\b(low|high|mid|medium|no|with|without|warm|hot|cold|chilled|old|new|fresh|regular|diet|organic)\b",
    re.IGNORECASE,
)

Rank = tuple[int, int]  # lower is likelier


def assessor_rank(name: str) -> Rank | None:
    """Codes come before names, so that people's names stay out of the results."""
    if not (found := naming(name, ASSESSOR)):
        return None
    return found[1] == "name", found[0] in ("user", "person")


def product_rank(name: str) -> Rank | None:
    """Names come before codes, which often change from one assessor to the next."""
    if not (found := naming(name, PRODUCT)):
        return None
    return found[1] == "code", (not found[0].startswith("prod")) * 2 + (found[1] != "name")


def session_rank(name: str) -> Rank | None:
    return (found[1] == "name", 0) if (found := naming(name, SESSION)) else None


def replicate_rank(name: str) -> Rank | None:
    return (0, 0) if naming(name, REPLICATE) else None


def position_rank(name: str) -> Rank | None:
    found = words(name)
    nouns = [POSITION.index(word) for word in found if word in POSITION]
    return (min(nouns), 0) if nouns and set(found) <= {*POSITION, *_SERVED, *CODE} else None


def mentions(name: str, nouns: tuple[str, ...]) -> bool:
    return any(word in nouns for word in words(name))


def is_rating(name: str) -> bool:
    return mentions(name, RATING) or "liking" in name.casefold()


def is_heading(name: str) -> bool:
    ranks = (assessor_rank, product_rank, session_rank, position_rank)
    return any(rank(name) is not None for rank in ranks) or (is_rating(name) and "like" not in words(name))


def is_extra(name: str) -> bool:
    """A fact about the person or the sitting, or a mean, that may stand beside the products."""
    found = set(words(name))
    described = bool(found & _EXTRA) and found <= _BESIDE_EXTRA
    return described or bool(found & _NEVER_PRODUCTS) or is_summary(name) or assessor_rank(name) is not None


def names_a_fact(name: str) -> bool:
    """`Session`, `Sample no.` or `Code` where a person's label belongs. A short word may be initials."""
    said = set(words(name))
    return len(name) > 3 and bool(said) and said <= {*PRODUCT, *SESSION, *POSITION, *CODE, *COST, "blinding"}


def may_name_product(name: str) -> bool:
    """`Test`, `Country` or `Total`, though each more often heads something else."""
    return is_summary(name) or (len(words(name)) == 1 and mentions(name, _ALSO_PRODUCTS))


def is_control(name: str) -> bool:
    """The one product that is often headed unlike the rest."""
    return bool(_CONTROL.search(name.casefold()))


def is_question(name: str) -> bool:
    asks = ("how", "what", "which", "do", "please", "would", "wie", "combien", "cuánto")
    return "?" in name or (len(words(name)) > 3 and words(name)[0] in asks)


def is_liking(name: str) -> bool:
    """The rating of the product as a whole, and not of its sweetness or of the wish to buy it."""
    aside = mentions(name, ATTRIBUTE) or (mentions(name, TASTE) and not mentions(name, LIKING))
    return is_rating(name) and not aside and not mentions(name, SUMMARY)


def is_attribute(name: str) -> bool:
    """`Aroma` or `Overall liking`, but not `Vanilla aroma`."""
    said = set(words(name)) - {"of", "the", "mouth"}
    return bool(said) and said <= {*ATTRIBUTE, *TASTE, *RATING, "preference", "quality"}


def is_level(name: str) -> bool:
    """What tells variants apart, since products that differ in two ways also make a grid of headings."""
    return bool(_LEVEL.search(name))


def liking_rank(name: str) -> tuple[bool, ...]:
    """Lower is likelier to be the liking that the user wants."""
    hints = is_liking(name), mentions(name, PREFERENCE), mentions(name, TASTE), not mentions(name, ATTRIBUTE)
    return tuple(not hint for hint in hints)


def is_identifier(name: str) -> bool:
    return "".join(words(name)) in (*CODE, "responseid") and len(name) > 1


def initials_among(names: Sequence[str]) -> set[str]:
    """Where most labels are people's initials, `ID`, `NR` and `OL` are people too."""
    found = [name for name in names if 1 < len(name) < 4 and name.isalpha() and name.isupper()]
    lengths = Counter(map(len, found))
    usual = {name for name in found if lengths[len(name)] > 3}
    return usual if len(found) > max(0.7 * len(names), 5) else set()


def is_serving_order(name: str) -> bool:
    """A rank may as well be one of preference."""
    return position_rank(name) is not None and not mentions(name, ("rank", "rang"))
