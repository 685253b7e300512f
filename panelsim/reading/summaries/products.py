"""Would-be products that only summarise the others."""

from collections.abc import Sequence
from math import comb

import numpy as np
import pandas as pd

from panelsim.reading.headings import is_control
from panelsim.reading.series import Series
from panelsim.reading.summaries.lines import (
    FEW_LINES,
    Mask,
    Values,
    has_its_own_pattern,
    named_as_statistics,
    near_an_end,
    off_range_lines,
    runs_between,
    thinned,
    unique_bases,
    unlike_ratings,
)
from panelsim.reading.summaries.percentiles import luck_of_products
from panelsim.reading.summaries.statistics import chance, matching_lines, statistics_of
from panelsim.reading.vocabulary import is_summary, spells

EVERY_BASE = 9  # lines, or a few more if any is suspect
BY_CHANCE = 1e-3
TO_ASK = 20 * BY_CHANCE  # about an exact match
_DISTINCT = "count of different marks"
_SPREADS = ("variance", "standard deviation", "standard error")
_EXACT = ("maximum", "minimum", "median", "sum", "range", "difference", "count", _DISTINCT)  # never rounded


def among_products(values: Values, names: Sequence[str]) -> dict[int, str]:
    """A product's line is long, so its agreement with a statistic is proof enough."""
    values = thinned(values)
    named, unlike = named_as_statistics(names), unlike_ratings(values)
    suspect = named | unlike | _outermost(values, ~named & ~unlike)
    tried = suspect | near_an_end(len(values), 2 * FEW_LINES)
    bases = _bases(~off_range_lines(values), suspect, unlike)
    tries, pool = len(bases), values[~suspect] if (~suspect).any() else values
    first_cells = values[:, np.argsort(np.isnan(values).sum(axis=0), kind="stable")[:6]]
    hopeful = bases[list(matching_lines(first_cells, bases, tried, gaps=1))]
    bases = unique_bases([~suspect, *hopeful])

    def plainness(match: tuple[int, dict[int, str]]) -> tuple[int, ...]:
        """The sum of two products makes each of them a difference too, so the plainest base goes first."""
        base = bases[match[0]]
        oddities = (unlike[base], named[base], suspect[base], values[base] <= 0)
        return -len(match[1]), *(int(each.sum()) for each in oddities)

    def is_natural(base: Mask, explained: list[int]) -> bool:
        return bool(np.delete(base | unlike, explained).all() and base.sum() > 2)

    def is_likely(line: int, what: str, base: Mask, explained: list[int], proven: bool) -> bool:
        """Beside a proven summary, or under a statistic's name, less will do. But yes and no fit anything."""
        spelt = named[line] and spells(names[line], what)
        if unlike[line] or is_summary(names[line]):
            return bool(proven or named[line])
        luck = chance(values[line], values[base], pool, what)
        if proven:
            return bool(spelt or luck < TO_ASK)
        return bool(spelt and (is_natural(base, explained) or luck * tries < TO_ASK))

    def is_proof(line: int, what: str, base: Mask, explained: list[int]) -> bool:
        """Among so many bases, some will fit a product by luck. The one of all the others is no such luck."""
        natural = is_natural(base, explained)
        if what in _SPREADS and not (values[line] % 1 > 0).any() and np.nanmax(values[line]) <= 1:
            return False  # rounded to 0 or 1, it fits nearly any marks
        # A product that gets one mark, or two, fits some few of the others too easily.
        exact = what in _EXACT and len(np.unique(values[line])) > 2 + np.isnan(values[line]).any()
        if not (natural or unlike[line] or named[line] or exact or (values[line] % 1 > 0).any()):
            return False
        rare = chance(values[line], values[base], pool, what) * (10 if natural else tries) < BY_CHANCE
        return rare and (named[line] or has_its_own_pattern(values, line, base))

    found: dict[int, str] = {}
    in_use = np.zeros(len(values), bool)
    for base, lines in sorted(matching_lines(values, bases, tried).items(), key=plainness):
        lines = {line: what for line, what in lines.items() if not in_use[line] and line not in found}
        proven = any(is_proof(line, what, bases[base], list(lines)) for line, what in lines.items())
        lines = {
            line: what for line, what in lines.items() if is_likely(line, what, bases[base], [*lines], proven)
        }
        if lines and not bases[base][list(found)].any():
            found |= {line: f"the {what} of others" for line, what in lines.items()}
            in_use |= bases[base]
    return found


def echoes(values: Values, names: Sequence[str]) -> dict[int, str]:
    """Lines that follow the others too closely to trust, though not closely enough for proof, and how.

    A pasted maximum goes stale when ratings are corrected, and a small panel proves little.
    """
    found = dict.fromkeys(np.flatnonzero(luck_of_products(values) < TO_ASK).tolist(), "percentile")
    found |= _any_or_all(values, names)
    values = thinned(values)
    for line in range(len(values)) if 2 < len(values) <= 2 * FEW_LINES else ():
        own, others = values[line], np.delete(values, line, axis=0)
        for what, agree in _agreements(own, others, line).items():
            known = np.count_nonzero(~np.isnan(own))
            slips = known - np.count_nonzero(agree)
            if known > 5 and slips <= known / 5:
                luck = comb(known, slips) * chance(own[agree], others[:, agree], others, what)
                if luck < (BY_CHANCE / 10 if slips or what not in _EXACT else TO_ASK):
                    found[line] = what
        if len(own) >= 20 and (own == len(others)).all() and np.nanmean(others == own) < 0.4:
            found[line] = "count"
    return found


def _any_or_all(values: Values, names: Sequence[str]) -> dict[int, str]:
    """Beside yes and no, "any" is nearly always yes, which proves little. But products seldom are."""
    found: dict[int, str] = {}
    if len(marks := np.unique(values[np.isfinite(values)])) != 2 or len(values) > 2 * FEW_LINES:
        return found
    series, last = Series(names), len(values) - 1
    for line in np.flatnonzero(~series.inside).tolist():
        own, others = values[line], np.delete(values, line, axis=0)
        nearest = np.max((others == own).sum(axis=1) / np.isfinite(others).sum(axis=1).clip(1))
        luck = ((1 + nearest) / 2) ** np.isfinite(own).sum()
        placed_so = (line == last or series.outside[line]) and not is_control(names[line])
        any_, all_ = np.fmax.reduce(others), np.fmin.reduce(others)
        for what, expected in (("any", any_), ("all", all_), ("none", marks.sum() - any_)):
            if np.array_equal(own, expected, equal_nan=True) and (
                placed_so or luck < (0.01 if line else 0.25)
            ):
                found[line] = f'"{what}"'
    return found


def _agreements(own: Values, others: Values, before: int) -> dict[str, Mask]:
    of_all = {what: each[0] for what, each in statistics_of(others, np.ones((1, len(others)), bool))}
    found = {what: own == of_all[what] for what in ("maximum", "minimum", "median")}
    found["mean"] = own == np.floor(of_all["mean"] + 0.5)
    found["mean, rounded down"] = own == np.floor(of_all["mean"])
    found["mode"] = (others == own).sum(axis=0) == np.maximum((others == of_all["mode"]).sum(axis=0), 1)
    if len(others) > 3:
        lower, upper = pd.DataFrame(others).quantile([0.25, 0.75]).to_numpy()
        found |= {"lower quartile": own == lower, "upper quartile": own == upper}
    earlier = others[:before]
    turned_round = (np.ptp(earlier + own, axis=1) == 0) & (np.ptp(own) > 2)
    found["copy"] = np.isfinite(own) & ((earlier == own).all(axis=1) | turned_round).any()
    if not np.fmax.reduce(own) <= len(others):
        return found
    places = np.arange(len(others))[:, None] + 1
    found["favourite"] = ((others == of_all["maximum"]) & (places == own)).any(axis=0)
    marks = np.unique(others[np.isfinite(others)])[:101, None, None]
    found[_DISTINCT] = own == (np.diff(np.sort(others, axis=0), axis=0) > 0).sum(axis=0) + 1
    counts = np.concatenate([others >= marks, others <= marks, others == marks]).sum(axis=1) == own
    return (
        found | {"count of high or low marks": counts[counts.sum(axis=1).argmax()]} if len(marks) else found
    )


def _outermost(values: Values, among: Mask) -> Mask:
    """Lines that are nowhere below, or nowhere above, the others."""
    if among.sum() < 3:
        return among & False
    ends = (each.reduce(values[among]) for each in (np.fmin, np.fmax))
    return among & np.any([((values == end) | np.isnan(end)).all(axis=1) for end in ends], axis=0)


def _bases(in_range: Mask, suspect: Mask, unlike: Mask) -> Mask:
    """Every set of a few lines. Of more: runs and all but one, with the suspects and without them."""
    count = len(in_range)
    for among in (in_range, ~unlike):
        if among.sum() <= EVERY_BASE + 3 * suspect.any():
            every = np.zeros((2 ** among.sum(), count), bool)
            every[:, among] = np.arange(len(every))[:, None] >> np.arange(among.sum()) & 1
            return every
    index = np.arange(count)
    reach = count if count <= FEW_LINES else 4
    runs = [(start <= index) & (index < count - cut) for start in range(reach) for cut in range(reach + 4)]
    runs += [index != line for line in range(count if count <= 2 * FEW_LINES else 0)]
    return unique_bases([*(run & ~out for out in (unlike, suspect) for run in runs), *runs_between(suspect)])
