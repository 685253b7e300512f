"""The report on segments."""

from panelsim.report.findings import Findings, Section
from panelsim.segmentation.plots import plot_evidence, plot_preference_map
from panelsim.segmentation.result import STABLE, Segmentation


def findings(found: Segmentation) -> Findings:
    sections = [
        Section(
            "What each segment likes" if found.n_segments > 1 else "What the panel likes",
            "Mean ratings, adjusted for serving position and for who happened to taste each product.",
            found.plot(),
        ),
        Section(
            "Preference map",
            "Each dot is an assessor, with generosity and the panel's average liking taken out. People lie "
            "towards the products that they like more than others do. Products that a person did not taste "
            "are predicted by the model, which makes any groups look tighter than they are.",
            plot_preference_map(*found.preference_map),
        ),
        Section(
            "How many segments",
            "Higher is better." + (_RULE if found.fitted.guards_against_false_segments else ""),
            plot_evidence(found.evidence, found.fitted.criterion),
            found.evidence.rename(columns=_spaced),
        ),
    ]
    if found.n_segments > 1:
        sections.insert(0, _sizes(found))
    resampling = (
        f"Intervals and stability come from {found.resamples} resamples of the assessors, each fitted again. "
        "They take the number of segments as given."
    )
    return Findings.of(found, "Segments", sections, [found.fitted.description, resampling])


_RULE = (
    " The score is the gain in penalised log-likelihood over the best model with no segments. To pass, a "
    "count must beat what chance could give, and its groups must be neither overlapping nor tiny. Distance "
    "is between the two closest groups, in standard deviations."
)


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _sizes(found: Segmentation) -> Section:
    sizes = found.sizes
    shares = [f"{row.share:.0%} ({row.low:.0%} to {row.high:.0%})" for row in sizes.itertuples()]
    sure = found.assignments.groupby("segment")["probability"].mean()
    table = sizes.drop(columns=["low", "high"]).assign(share=shares)
    table.insert(3, "mean probability", table["segment"].map(sure))
    return Section(
        "The segments",
        "Shares have 95% intervals. Stability is a segment's overlap with itself when the panel is "
        f"resampled; {STABLE} or more is stable. segments.csv has every assessor's segment and probability.",
        table=table.rename(columns=_spaced),
    )
