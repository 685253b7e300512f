"""What every analysis says about the ratings themselves."""

from panelsim.ratings.effects import Confounding
from panelsim.ratings.table import Scale

_WITH_PRODUCTS = {
    "serving position": "Some products were nearly always served in the same position, so an effect of "
    "order, such as the usual lift for the first sample, cannot be told from a difference in liking.",
    "sitting": "Some products were nearly always served in the same sitting, so a difference between "
    "sittings cannot be told from a difference in liking.",
}
_WITH_PEOPLE = (
    "Different people came to different sittings, so a difference between sittings cannot be told from a "
    "difference between people. Each person's ratings were left at their own level."
)


def cautions(confounding: Confounding, scale: Scale) -> list[str]:
    said = [_WITH_PRODUCTS[factor] for factor in confounding.with_products]
    if confounding.with_people:
        said.append(_WITH_PEOPLE)
    if scale.in_doubt and scale.has_categories:
        said.append(
            f"The table states no scale and nobody gave a {scale.high:g}, so a scale of {scale.low:g} to "
            f"{scale.high:g} is a guess. If it is wrong, state it with read_ratings(table, scale=...)."
        )
    return said
