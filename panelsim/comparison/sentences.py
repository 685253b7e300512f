"""A comparison in plain sentences."""

import math

import pandas as pd

from panelsim.comparison.parity import Parity
from panelsim.files.words import listed, quoted

AT_RANDOM = "Most assessors rated only one product, so this holds only if products were given out at random."
IN_WAVES = (
    "Later waves are taken to have favoured the leading products, as unequal numbers of ratings suggest, so "
    "tests and intervals are wider. If the servings were all fixed beforehand, use --no-waves."
)


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"


def level_text(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"


def untested(means: pd.DataFrame) -> list[str]:
    return [
        f"{quoted(means['product'].iloc[0])} has the highest mean, {means['mean'].iloc[0]:.2f}.",
        "There are too few assessors to say whether any difference is more than chance.",
    ]


def tested(
    means: pd.DataFrame, pairs: pd.DataFrame, interval: tuple[float, float], p_value: float, alpha: float
) -> list[str]:
    top, level = means.iloc[0], level_text(alpha)
    products, overall = f"{len(means):,} products", p_text(p_value)
    low, high = (f"{end:.2f}" for end in interval)
    luck = "" if low == f"{top['low']:.2f}" else ", allowing for the luck of coming first"
    leader = (
        f"{quoted(top['product'])} has the highest mean, {top['mean']:.2f} "
        f"({level} interval {low} to {high}{luck})"
    )
    differing = int(pairs["differ"].sum())
    if differing == 0:
        return [
            f"The {products} differ in liking ({overall}), but no one pair differs clearly."
            if p_value < alpha
            else f"There is no clear difference in liking between the {products} ({overall}).",
            f"{leader}, but its lead may be chance.",
            f"This does not show that they are liked equally: a difference of up to "
            f"{pairs['high'].max():.2f} points is still possible.",
        ]
    counted = f"{differing:,} of the {len(pairs):,} pairs {'differs' if differing == 1 else 'differ'} clearly"
    if p_value >= alpha:
        opening = (
            f"The evidence is borderline: the overall test finds no difference ({overall}), yet {counted}."
        )
    else:
        opening = (
            f"The {products} differ in liking ({overall}){f', and {counted}' if len(pairs) > 1 else ''}."
        )
    if rivals := pairs["other"][(pairs["product"] == top["product"]) & ~pairs["differ"]].tolist():
        return [opening, f"{leader}, but is not clearly ahead of {listed(rivals, 5)}."]
    lead = pairs.iloc[0]
    return [
        opening,
        f"{leader}, and is clearly the best liked: it leads {quoted(lead['other'])} by "
        f"{lead['difference']:.2f} points ({lead['low']:.2f} to {lead['high']:.2f}).",
    ]


def on_parity(table: pd.DataFrame, parity: Parity, alpha: float) -> list[str]:
    control, margin = quoted(parity.control), f"{parity.margin:g} points"
    passed, worse = table[table["not_worse"]], table[table["worse"]]
    unsettled, said = table[~table["not_worse"] & ~table["worse"]], []
    if len(passed):
        said.append(
            f"With {level_text(alpha)} confidence, {_are(passed)} no more than {margin} worse than {control}."
        )
    if len(passed) and len(table) > 1:
        held = table["product"][table["not_worse_adjusted"]].tolist()
        which = f"holds only for {listed(held, 5)}" if held else "may be luck"
        which = "still holds" if len(held) == len(passed) else which
        said.append(f"Allowing for the {len(table):,} products that were tried, that {which}.")
    if len(worse):
        said.append(f"{_are(worse)} worse than {control} by more than {margin}.")
    if len(unsettled):
        said.append(
            f"{_are(unsettled)} not shown to be within {margin} of {control}, nor to be further behind. "
            "More assessors would be needed to tell."
        )
    return said


def _are(rows: pd.DataFrame) -> str:
    if len(rows) > 1:
        return f"{listed(rows['product'].tolist(), 5)} are"
    row = rows.iloc[0]
    interval = "" if math.isnan(row["low"]) else f", from {row['low']:+.2f} to {row['high']:+.2f}"
    return f"{quoted(row['product'])} (a difference of {row['difference']:+.2f}{interval}) is"
