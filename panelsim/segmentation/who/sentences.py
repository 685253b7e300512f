"""Who likes what, in plain sentences."""

from textwrap import shorten
from typing import Any

from panelsim.files.words import listed, quoted
from panelsim.segmentation.who.levels import FEWEST_IN_A_LEVEL
from panelsim.segmentation.who.traits import RISK, Who

MOST_DESCRIBED = 3
LONGEST_NAME = 90  # a trait is often a whole question


def headline(who: Who) -> str:
    traits = who.traits.dropna(subset="p_value")
    if traits.empty:
        return _untested(who)[0]
    taste, liking = traits["with_taste"], traits["with_liking"]
    kinds = {
        "both taste and general liking": taste & liking,
        "taste": taste & ~liking,
        "general liking": liking & ~taste,
    }
    said = [
        f"{listed(names, 5)} {'goes' if len(names) == 1 else 'go'} with {what}"
        for what, rows in kinds.items()
        if len(names := traits["trait"][rows])
    ]
    if not said:
        return f"No link with taste or general liking has been shown for {listed(traits['trait'], 5)}."
    tried = f"Allowing for the {len(traits)} traits tried, " if len(traits) > 1 else ""
    return f"{tried}{'; '.join(said)}."


def answer(who: Who, verdict: str) -> list[str]:
    traits = who.traits.dropna(subset="p_value")
    linked, idle = traits[traits["linked"]], traits[~traits["linked"]]
    said = [headline(who), *(described(who, trait) for trait in linked[:MOST_DESCRIBED].itertuples())]
    said += despite_the_verdict(who, verdict)
    if len(linked) and len(idle):
        said.append(
            f"No link has been shown for {listed(idle['trait'], 5)}, though a weak one can be missed."
        )
    if len(strong := traits["trait"][(traits["strength_p_value"] < RISK) & ~traits["with_taste"]]):
        said.append(
            f"The gap between the best and least liked products varies with {listed(strong, 5)}. That may be "
            "taste, or only a wider use of the scale, so it does not count as a link."
        )
    return said + (_untested(who) if len(traits) else [])


def despite_the_verdict(who: Who, verdict: str) -> list[str]:
    shown = verdict == "alike" and who.traits["with_taste"].any()
    return ["So tastes do differ, though by too little to show in the ratings alone."] if shown else []


def described(who: Who, trait: Any) -> str:
    """`trait` is a row of `who.traits`."""
    said = []
    if trait.with_taste:
        one, other = who.furthest_apart(trait.trait, in_taste=True).itertuples()
        said.append(
            f"those at {quoted(one.level)} lean to {quoted(one.leans_to)} and those at {quoted(other.level)} "
            f"to {quoted(other.leans_to)}"
        )
        share = f"about {trait.explained:.0%}" if trait.explained >= 0.01 else "under 1%"
        said[0] += f" (the trait accounts for {share} of the disagreement)"
    if trait.with_liking:
        low, high = who.furthest_apart(trait.trait, in_taste=False).sort_values("typical_mark").itertuples()
        said.append(
            f"those at {quoted(high.level)} typically mark {high.typical_mark - low.typical_mark:.2f} points "
            f"higher than those at {quoted(low.level)}"
        )
    return f"For '{shorten(trait.trait, LONGEST_NAME)}' in this panel, {'; '.join(said)}."


def _untested(who: Who) -> list[str]:
    names = who.traits["trait"][who.traits["p_value"].isna()]
    reason = f"that takes two levels with at least {FEWEST_IN_A_LEVEL} assessors each"
    return [f"{listed(names, 5)} could not be tested: {reason}."] if len(names) else []
