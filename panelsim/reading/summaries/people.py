"""Would-be assessors that only summarise the others."""

from collections.abc import Sequence

import numpy as np

from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import (
    Mask,
    Values,
    named_as_statistics,
    near_an_end,
    oddly_named,
    off_range_lines,
    runs_between,
    thinned,
    unique_bases,
    unlike_ratings,
)
from panelsim.reading.summaries.percentiles import chance_of_people
from panelsim.reading.summaries.statistics import matching_lines
from panelsim.reading.vocabulary import is_summary, spells

NEAR_AN_END = 10
BY_CHANCE = 1e-3  # that a person gives just the marks of a statistic
A_SIGN = 50  # times more luck is allowed where a label, or a mean that leaves the line out, points to it


def among_people(values: Values, names: Sequence[str], series: Series) -> dict[int, str]:
    """A person may well give every product its highest or its median rating, so more evidence is needed."""
    values = thinned(values)
    named, odd, unlike = named_as_statistics(names), oddly_named(names, series), unlike_ratings(values)
    precise = bool(np.mean(values % 0.5 > 0) > 0.3) and values.shape[1] > 2
    suspect = named | odd | unlike
    if not (suspect.any() or precise):
        return {}
    labelled = np.array([is_summary(name) for name in names]) | (named & unlike)
    anchors = unlike | labelled
    stretches = [*runs_between(anchors), *_trimmed(suspect, precise), *_around(anchors)]
    bases = unique_bases([~suspect, ~anchors, *stretches])
    tried = suspect | near_an_end(len(values), NEAR_AN_END) | _beside(anchors)
    numbered = np.array([any(map(str.isdigit, name)) for name in names]) & ~named
    found = dict.fromkeys(np.flatnonzero(labelled).tolist(), "labelled as a summary")
    matched = matching_lines(values, bases, tried, gaps=1)
    proven: set[int] = set()
    for base, lines in sorted(matched.items(), key=lambda each: -len(each[1])):
        panel, whole_panel = bases[base], bases[base].mean() > 0.5
        luck = dict(zip(lines, chance_of_people(values[list(lines)], values[panel]), strict=True))
        spelt = [line for line in lines if named[line] and spells(names[line], lines[line])]
        sure = [
            line for line in lines if anchors[line] or (precise and whole_panel and lines[line] == "mean")
        ]
        closing = [line for line in spelt if whole_panel and not panel[line:].any()]
        sure += closing * bool(np.prod([luck[line] for line in closing]) < BY_CHANCE)
        if sure and proven.isdisjoint(sure) and panel.sum() > 2:
            proven.update(sure)
            # A person may be next to a summary. Its rounding can hide that, but their gaps cannot.
            rivals = bases[[each for each in matched if set(sure) <= set(matched[each])]].any(axis=0)
            rivals |= (np.isnan(values) & np.isfinite(values[sure[0]])).any(axis=1)
            rivals |= not (values[panel] > 1).any()  # a rounded share of yeses fits many sets of people
            allowed = np.where(rivals, BY_CHANCE, A_SIGN * BY_CHANCE)
            beside = [
                line
                for line in lines
                if not numbered[line]
                and _adjoins(line, sure, panel)
                and (luck[line] < allowed[line] or line in spelt or _past(line, sure, panel))
            ]
            found |= {line: f"the {lines[line]} of others" for line in (*sure, *beside)}
        for line in lines if base == 0 else ():
            if odd[line] and luck[line] < BY_CHANCE * (A_SIGN if line in spelt else 1):
                found[line] = f"the {lines[line]} of others"
    foreign = suspect | np.isnan(values).all(axis=1)
    for line in range(max(len(values) - 2 * NEAR_AN_END, 1), len(values)):  # such as "Top two box"
        if line - 1 in found and (foreign[line:].all() or unlike[line]):
            found.setdefault(line, "among the summaries")
    for line in reversed(range(len(values))):  # such as 6.3 ± 1.8, but not the header of a further table
        if line not in found and not ((odd | named)[line] and np.isnan(values[line]).all()):
            break
        found.setdefault(line, "no rating, and labelled unlike the assessors")
    unexplained = _not_an_assessors(values, odd | named | (near_an_end(len(values), 3) & ~numbered))
    return dict.fromkeys(np.flatnonzero(unexplained).tolist(), "unlike any assessor's ratings") | found


def _not_an_assessors(values: Values, strangers: Mask) -> Mask:
    """Shares, limits and codes: lines labelled unlike the panel, whose values nobody in it comes near."""
    panel = values[~strangers]
    if len(panel) < 8:
        return strangers & False
    counts = np.isfinite(values).sum(axis=1)
    finer = ((values % 0.5 > 0).sum(axis=1) > counts / 2) & ~(panel % 0.5 > 0).any()
    codes = ~(values <= 2 * np.fmax.reduce(panel, axis=None)).any(axis=1) & off_range_lines(values)
    return (
        strangers
        & (counts > 1)
        & (finer | codes & (np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)))
    )


def true_to_their_names(values: Values, names: Sequence[str]) -> Mask:
    """A last Max who has the others' highest marks. With few products, a person may well have them."""
    values, named, found = thinned(values), named_as_statistics(names), np.zeros(len(names), bool)
    last = np.minimum.accumulate(named[::-1])[::-1]
    if last.any() and (~last).sum() > 2:
        for line, what in matching_lines(values, ~last[None], last, gaps=1).get(0, {}).items():
            found[line] = spells(names[line], what)
    return found


def _past(line: int, sure: list[int], base: Mask) -> bool:
    """On the far side of a summary from the panel."""
    return (line > min(sure) and not base[line:].any()) or (line < max(sure) and not base[:line].any())


def _adjoins(line: int, sure: list[int], base: Mask) -> bool:
    return any(not base[min(line, each) : max(line, each)].any() for each in sure)


def _beside(lines: Mask) -> Mask:
    return np.convolve(lines, np.ones(NEAR_AN_END + 1))[NEAR_AN_END // 2 :][: len(lines)] > 0


def _around(unlike: Mask) -> list[Mask]:
    """Without a stretch of lines that holds the few that are unlike ratings."""
    at, index = np.flatnonzero(unlike), np.arange(len(unlike))
    if len(at) == 0 or np.ptp(at) > NEAR_AN_END:
        return []
    return [(index < at[0] - before) | (index > at[-1] + after) for before in range(4) for after in range(5)]


def _trimmed(suspect: Mask, precise: bool) -> list[Mask]:
    count = len(suspect)
    index, cuts = np.arange(count), range(1, NEAR_AN_END)
    tail = [index < count - cut for cut in cuts if precise or suspect[-cut:].any()]
    return tail + [index >= cut for cut in cuts if precise or suspect[:cut].any()]
