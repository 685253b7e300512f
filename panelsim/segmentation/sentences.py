"""What segmentation found, in plain sentences."""

import pandas as pd

from panelsim.files.words import listed, quoted
from panelsim.ratings.taste.tastes import MOST_CLASSES
from panelsim.segmentation.grouping import STABLE
from panelsim.segmentation.method import Method


def verdict(fitted: Method, sizes: pd.DataFrame, part: str) -> list[str]:
    """`sizes` is that of the groups."""
    people, count = f"{fitted.ratings.n_assessors:,} assessors", len(sizes)
    likes = "; ".join(
        f"{part} {row.group} ({row.share:.0%}) likes {quoted(row.best_liked)} best and "
        f"{quoted(row.least_liked)} least"
        for row in sizes.itertuples()
    )
    if fitted.asked not in (None, fitted.preferred):
        evidence = {
            "segments": f"the evidence is for {fitted.preferred} segments",
            "varied": "no gap between groups has been shown, though tastes differ",
            "alike": "no difference in taste has been shown",
        }[fitted.verdict]
        if count == 1:
            return [f"The {people} were treated as one segment, as asked, but {evidence}."]
        return [f"The {people} were split in {count} as asked, but {evidence}.", f"On average, {likes}."]
    if fitted.verdict == "segments":
        said = [f"The {people} fall into {count} separate segments: {likes}."]
        return said + ["No more than that are looked for, so there may be others."] * (count == MOST_CLASSES)
    if fitted.verdict == "alike":
        return [
            f"No difference in taste has been shown among the {people}.",
            "That does not prove there is none. A small difference can be missed, and without replicates a "
            "private liking for one product cannot be told from noise.",
        ]
    said = [f"Tastes differ among the {people}, but no gap between groups has been shown."]
    if count > 1:
        said.append(f"These {count} working groups are cuts through that spread, not segments: {likes}.")
    return said


def sureness(sizes: pd.DataFrame, probability: pd.Series, part: str) -> list[str]:
    if len(sizes) == 1:
        return []
    weakest = sizes["stability"].min()
    advice = f"so the {part}s are stable" if weakest >= STABLE else "so treat their boundaries with caution"
    said = f"In resampled panels the weakest {part} keeps an overlap of {weakest:.0%}, {advice}."
    if (probability < 1).any():
        said = f"The model puts the average assignment at {probability.mean():.0%} sure. {said}"
    return [said]


def on_disagreement(table: pd.DataFrame, taste_share: float, replicated: bool) -> list[str]:
    if not taste_share:
        return []
    divisive = table[table["taste_sd"] > table["taste_sd"].median()].head(3)
    kind, rest = ("stable taste", "noise") if replicated else ("shared taste", "noise or private liking")
    said = [f"About {taste_share:.0%} of the disagreement about products is {kind}, and the rest is {rest}."]
    if len(table) > 2 and len(divisive):
        said[0] += f" People are most divided about {listed(divisive['product'])}."
    split = table[table["splits_in_two"]]
    if len(split) > 2:
        return [*said, f"{listed(split['product'])} each split people in two, with few ratings in between."]
    return said + [
        f"{quoted(row.product)} splits people in two: {row.low_share:.0%} rate it low and the others high, "
        "with few in between."
        for row in split.itertuples()
    ]


def on_set_aside(careless: int, flat: int) -> str:
    reasons = [f"{careless:,} who seem to have answered at random"] * (careless > 0)
    reasons += [f"{flat:,} who gave every product the same score"] * (flat > 0)
    return f"Set aside as careless when tastes were fitted: {' and '.join(reasons) or 'nobody'}."


def on_method(method: str) -> str:
    return (
        f"The {method} method often reports segments where there are none; check with the default method "
        "before acting on these."
    )
