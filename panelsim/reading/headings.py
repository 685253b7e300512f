"""What a column's name says about its part in a ratings file."""

from panelsim.reading.vocabulary import CODE, PRODUCT, REMARK, is_summary, naming, vocabulary, words

ASSESSOR = vocabulary(
    "assessor assessors consumer consumers panelist panelists panellist panellists subject subjects judge "
    "judges participant participants respondent respondents taster tester rater evaluator user person cons "
    "subj resp juge sujet consommateur dégustateur prüfer proband teilnehmer consumidor panelista juez "
    "giudice provador"
)
SESSION = vocabulary("session sitting visit séance sitzung sesión")
REPLICATE = vocabulary("replicate replica replication rep repetition repeat")
POSITION = vocabulary("position order sequence seq pos serving rank rang ordre reihenfolge orden")
RATING = vocabulary(
    "liking rating score hedonic acceptance acceptability overall like oal ol pleasantness gefallen "
    "bewertung appréciation agrado"
)
# Columns that tell servings of one product apart, and so belong in its name.
CONDITION = vocabulary("temperature temp condition treatment variant dose concentration preparation storage")
STUDY = vocabulary("study studies test project experiment site location country city lab")

_SERVED = vocabulary("sample serving serve presentation tasting product design of in")
_ABOUT_PEOPLE = vocabulary(
    "age gender sex income region country city state zip postcode postal education occupation ethnicity "
    "household children kids height weight bmi segment cluster group cell quota frequency freq usage "
    "consumption smoker name surname email mail phone date time timestamp duration booth site location "
    "study test project wave day year birth âge sexe alter geschlecht edad sexo"
)
_QUALIFIERS = vocabulary(
    "of in per years yrs range band class bracket category size level first last full e start end kg cm min "
    "minutes seconds s purchase use status utc"
)
_NEVER_PRODUCTS = frozenset(
    vocabulary("age gender sex income frequency email order position timestamp intent intention familiarity")
)
_EXTRA = frozenset((*_ABOUT_PEOPLE, *REMARK, *SESSION, *REPLICATE, "id", "sequence"))
_BESIDE_EXTRA = _EXTRA | {*_QUALIFIERS, *CODE, *ASSESSOR}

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
