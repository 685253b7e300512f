"""The sections on who likes what."""

from typing import Any

import pandas as pd

from panelsim.report.findings import Section
from panelsim.segmentation.maps.plots import plot_preference_map
from panelsim.segmentation.result import Segmentation
from panelsim.segmentation.who.levels import FEWEST_IN_A_LEVEL
from panelsim.segmentation.who.plots import plot_shares
from panelsim.segmentation.who.sentences import described
from panelsim.segmentation.who.traits import RISK, Who

MOST_SHOWN = 6
METHOD = (
    "Traits were tested against the ratings themselves, not against the groups, in a way that allows for "
    "some kinds of people being noisier or using more of the scale. The chance of any false link is held to "
    f"{RISK:.0%} over all the traits. Levels with fewer than {FEWEST_IN_A_LEVEL} assessors are pooled, and "
    "anyone whose trait is missing is left out for that trait only."
)


def sections(found: Segmentation, who: Who) -> list[Section]:
    traits = who.traits
    table = traits[["trait", "assessors", "with_taste", "with_liking"]].set_axis(
        ["trait", "assessors", "goes with taste", "goes with general liking"], axis=1
    )
    text = (
        "Taste is which products someone prefers, and general liking is how high they mark them all. The "
        "p-values allow for the number of traits. A link does not show a cause, and traits that go together "
        "in this panel share their links."
    )
    p_values = [
        "not tested" if pd.isna(p) else f"{p:.3f}" if p >= 0.001 else "<0.001" for p in traits.p_value
    ]
    linked = traits[traits["linked"]].head(MOST_SHOWN)
    return [
        Section("Who likes what", text, table=table.assign(**{"p-value": p_values})),
        *(section for trait in linked.itertuples() for section in _linked(found, who, trait)),
    ]


def _linked(found: Segmentation, who: Who, trait: Any) -> list[Section]:
    levels = who.levels[who.levels["trait"] == trait.trait]
    if not trait.with_taste:
        table = levels[["level", "assessors", "typical_mark"]].rename(
            columns={"typical_mark": "typical mark"}
        )
        return [Section(f"General liking: {trait.trait}", described(who, trait), table=table)]
    table = levels.loc[:, "level":"typical_mark"].rename(columns=lambda name: name.replace("_", " "))
    text = (
        f"{described(who, trait)} Each diamond is the average person of a level, on the middle of the "
        "preference map. A level leans to the product that it likes most beyond the panel's mean. "
        "The figures of a small level are rough."
    )
    shown = [Section(f"Taste: {trait.trait}", text, plot_preference_map(found, levels=levels), table)]
    if found.n_groups > 1:
        text = f"The share of each level that is in each {found.part}."
        shown.append(
            Section(f"{found.part.capitalize()}s: {trait.trait}", text, plot_shares(levels, found.part))
        )
    return shown
