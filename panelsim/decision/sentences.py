"""The opening of the report: the decision, how sure it is, for whom and why."""

from panelsim.comparison.compare import Comparison
from panelsim.files.words import listed
from panelsim.lines.launch import Launch
from panelsim.lines.sentences import private_liking
from panelsim.segmentation.result import Segmentation
from panelsim.segmentation.who import sentences as who
from panelsim.segmentation.why import sentences as why

ONE_EACH = "Most assessors rated only one product, so nothing shows which products each prefers."
_PARTS = {
    "segment": "segments, traits and drivers",
    "launch": "the choice of a line",
    "model": "the recipe model",
}


def decision(launch: Launch | None, comparison: Comparison) -> list[str]:
    """Without a line to advise, the comparison is the decision."""
    if launch is None:
        return comparison.answer()
    detail = private_liking(
        bool(launch.tastes.ballot.retest_df), len(launch.leaders), launch.tastes.ratings.n_products
    )
    said = [sentence for sentence in launch.answer() if sentence not in detail]
    if comparison.parity:
        said += [sentence for sentence in comparison.answer() if sentence not in said]
    elif launch.advised_size == 1 and not launch.kept and comparison.p_value >= comparison.alpha:
        said.insert(1, "But no product is clearly liked more than another, so cost may as well decide.")
    return said


def for_whom_and_why(found: Segmentation) -> list[str]:
    said = [_tastes(found)]
    if found.who:
        strongest = found.who.traits.query("linked").head(1)
        said += [
            who.headline(found.who),
            *(who.described(found.who, each) for each in strongest.itertuples()),
        ]
        said += who.despite_the_verdict(found.who, found.verdict)
    if found.why:
        said += [why.headline(found.why), *why.dividing(found.why, found.part)]
    return said


def _tastes(found: Segmentation) -> str:
    if not found.fitted.guards_against_false_segments:
        return f"The {found.method} method makes {found.n_groups} groups, but cannot show that they are real."
    if found.verdict == "segments":
        return f"People fall into {found.fitted.preferred} separate segments of taste."
    if found.verdict == "alike":
        return "The ratings alone show no difference in taste between people."
    most = f", most of all about {listed(found.disagreement['product'][:2])}" * (len(found.disagreement) > 2)
    cuts = f", only a spread that is cut into {found.n_groups} working groups below" * (found.n_groups > 1)
    return f"Tastes differ{most}, but no separate segments have been shown{cuts}."


def too_few_for_a_line(assessors: int, fewest: int) -> str:
    return f"That takes at least {fewest} assessors, and there are {assessors}."


def on_left_out(reasons: dict[str, str]) -> list[str]:
    return [
        f"Left out: {'; '.join(_PARTS[part] for part in reasons if reasons[part] == reason)}. {reason}"
        for reason in dict.fromkeys(reasons.values())
    ]
