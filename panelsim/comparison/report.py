"""The report that compares products."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd

from panelsim.comparison.compare import Comparison
from panelsim.comparison.plots import plot_parity, plot_spread
from panelsim.comparison.sentences import level_text, p_text
from panelsim.comparison.standard_errors import WIDER_FOR_WAVES
from panelsim.report.findings import Findings, Section

LINE_SCALE_PARTS = 5


def findings(found: Comparison) -> Findings:
    sections = [
        *_parity(found),
        _means(found),
        Section(
            "How the ratings spread",
            "The ratings as given. A product with many at both ends divides people, which its mean hides.",
            plot_spread(_shares(found)),
        ),
    ]
    if not math.isnan(found.p_value):
        sections.append(_pairs(found))
    return Findings.of(found, "Product comparison", sections, _method(found))


def _parity(found: Comparison) -> list[Section]:
    if found.parity is None or found.control is None:
        return []
    control, margin, table = str(found.parity.control), found.parity.margin, found.control
    text = (
        f"A product is not worse when its whole interval lies right of the dashed line, at −{margin:g}. The "
        f"intervals are {level_text(2 * found.alpha)}, since each is a one-sided test at "
        f"{100 * found.alpha:g}%."
    )
    columns = {name: name.replace("_", " ") for name in ("product", "difference", "low", "high", "not_worse")}
    if len(table) > 1:
        text += " If you will pick whichever product passes, go by the last column (Holm's adjustment)."
        columns["not_worse_adjusted"] = "allowing for the number tried"
    shown = table[list(columns)].rename(columns=columns)
    return [Section(f"Parity with {control}", text, plot_parity(table, control, margin), shown)]


def _means(found: Comparison) -> Section:
    scale = found.ratings.scale
    text = (
        f"Means with {level_text(found.alpha)} intervals. Products that share a letter are not clearly "
        "different. Judge by the letters, since two products can differ although their intervals overlap."
    )
    table = found.means.drop(columns=["standard_error", "top_two_box"])
    table = table.rename(columns={"n_ratings": "ratings", "raw_mean": "raw mean"})
    if scale.has_categories:
        text += f" Top two box is the share of ratings that are {scale.high - 1:g} or {scale.high:g}."
        table["top two box"] = found.means["top_two_box"].map("{:.0%}".format)
    return Section("Mean liking", text, found.plot(), table)


def _shares(found: Comparison) -> pd.DataFrame:
    ratings, scale = found.ratings, found.ratings.scale
    if scale.has_categories:
        part = (ratings.rating - scale.low).astype(int)
        names = [f"{value:g}" for value in np.arange(scale.low, scale.high + 1)]
    else:
        edges = np.linspace(scale.low, scale.high, LINE_SCALE_PARTS + 1)
        part = np.digitize(ratings.rating, edges[1:-1])
        names = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
    counts = np.bincount(ratings.product * len(names) + part, minlength=ratings.n_products * len(names))
    table = pd.DataFrame(counts.reshape(-1, len(names)), ratings.products, names)
    return table.div(table.sum(axis=1), axis=0).loc[found.means["product"]]


def _pairs(found: Comparison) -> Section:
    pairs = found.pairs.head(len(found.means) - 1)
    table = pairs[["other", "difference", "low", "high"]].set_axis(["product", "lead", "low", "high"], axis=1)
    table["among all pairs"] = pairs["adjusted_p_value"].map(p_text)
    table["clearly behind"] = pairs["differ"]
    return Section(
        f"The lead of {found.best} over each other product",
        f"There is {level_text(found.alpha)} confidence that the intervals of all pairs hold at once. "
        "pairs.csv has every pair.",
        table=table,
    )


def _method(found: Comparison) -> list[str]:
    *others, last = found.adjusted_for or ("",)
    means = (
        f"Means are least-squares means, adjusted for {', '.join(others)}{' and ' if others else ''}{last}."
        if last
        else "Means are plain means of separate groups of people."
    )
    if last and not found.ratings.position.any():
        means += " The serving order is unknown, so any effect of it remains."
    if math.isnan(found.p_value):
        return [means]
    if found.waves:
        means += (
            f" To allow for waves, standard errors are {WIDER_FOR_WAVES} times the usual ones, and the lower "
            "end of the leader's interval allows for its having been picked from all the products."
        )
    else:
        means += (
            " The table's intervals are for each product alone. The answer's interval for the leader also "
            "allows for its having been picked from those that are not clearly behind it."
        )
    numerator, denominator = found.errors.f_df
    return [
        means,
        "Errors come from how assessors disagree about the products, so replicates do not count as extra "
        "people and products need not vary equally. The overall test gives "
        f"F({numerator:.1f}, {denominator:.1f}) = {found.errors.f_statistic:.2f}, {p_text(found.p_value)}, "
        "with degrees of freedom corrected for unequal variances. Letters use Tukey's method with each "
        f"pair's own standard error, which holds the chance of any false difference at "
        f"{100 * found.alpha:g}%.",
    ]
