"""The report on segments and working groups."""

import pandas as pd

from panelsim.report.findings import Findings, Section
from panelsim.segmentation.grouping import STABLE
from panelsim.segmentation.maps.plots import plot_preference_map
from panelsim.segmentation.plots import plot_evidence
from panelsim.segmentation.result import Segmentation
from panelsim.segmentation.who import report as who
from panelsim.segmentation.why import report as why

_CUTS = (
    "Nothing shows a gap between these groups, so someone near a boundary could as well stand on its other "
    "side. They describe how tastes vary; do not read them as separate kinds of people. "
)
_RULE = (
    " The score is the gain in penalised log-likelihood over smooth taste. A mixture gains from any bend or "
    "skew in taste, so the simplest good one is then tested: the gaps between its classes must be real, and "
    "it must fit clearly better than one crowd along a bent path. The score can miss segments that the "
    "marks themselves show: a deep valley between two crowds, or a product whose marks fall in two heaps."
)


def findings(found: Segmentation) -> Findings:
    sections = [
        Section(
            f"What each {found.part} likes" if found.n_groups > 1 else "What the panel likes",
            "Mean ratings, adjusted for serving position and for who happened to taste each product.",
            found.plot(),
        ),
        Section(
            "Which products divide people",
            "The SD is that of people's ratings about the panel's mean, in points, once their generosity is "
            "taken out. The taste SD is the part of it that the model can tell from noise.",
            table=_spaced(found.disagreement.drop(columns="low_share")),
        ),
        _map(found),
        *(who.sections(found, found.who) if found.who else []),
        *(why.sections(found, found.why) if found.why else []),
        Section(
            "The evidence for segments",
            "Higher is better." + (_RULE if found.fitted.guards_against_false_segments else ""),
            plot_evidence(found.evidence, found.fitted.criterion),
            _spaced(found.evidence),
        ),
    ]
    if found.n_groups > 1:
        sections.insert(0, _sizes(found))
    resampling = (
        f"Intervals and stability come from {found.resamples} resamples of the assessors, each fitted again. "
        "They take the number of groups as given."
    )
    method = [
        found.fitted.description,
        resampling,
        *[who.METHOD] * bool(found.who),
        *[why.METHOD] * bool(found.why),
    ]
    return Findings.of(found, "Segments", sections, method)


def _map(found: Segmentation) -> Section:
    text = (
        "Each dot is an assessor, with generosity and the panel's average liking taken out. People lie "
        "towards the products that they like more than others do. The map holds "
        f"{found.preference_map.explained.sum():.0%} of the disagreement, noise included."
    )
    if not found.imputed["observed"].all():
        text += (
            " Products that a person did not taste are predicted by the model, which makes any groups look "
            "tighter than they are. The percentages allow for that."
        )
    if found.why:
        text += (
            " Arrows point to the products that have more of an attribute. With few products, long arrows "
            "arise by chance, so go by the table of drivers below."
        )
    return Section("Preference map", text, plot_preference_map(found))


def _spaced(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: name.replace("_", " ").replace("sd", "SD"))


def _sizes(found: Segmentation) -> Section:
    sizes, part = found.group_sizes, found.part
    shares = [f"{row.share:.0%} ({row.low:.0%} to {row.high:.0%})" for row in sizes.itertuples()]
    sure = found.assignments.groupby("group")["group_probability"].mean()
    table = sizes.drop(columns=["low", "high"]).assign(share=shares)
    table.insert(3, "mean probability", table["group"].map(sure))
    return Section(
        "The segments" if part == "segment" else "Working groups",
        f"{_CUTS if found.verdict != 'segments' else ''}Shares have 95% intervals. Stability is a "
        f"{part}'s overlap with itself when the panel is resampled; {STABLE} or more is stable. "
        f"segments.csv has every assessor's {part} and its probability.",
        table=_spaced(table.rename(columns={"group": part})),
    )
