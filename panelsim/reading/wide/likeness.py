"""Whether a line's values could be ratings like those beside it."""

import numpy as np

from panelsim.reading import headings
from panelsim.reading.scale import MISSING_CODES
from panelsim.reading.summaries.lines import FEW_LINES, Mask, Values, near_an_end
from panelsim.reading.wide.block import Block
from panelsim.reading.wide.odds import log_odds

BY_CHANCE = 1e-4
# About one clean table in 150 is stopped. Other questions mostly stand before or after the products.
ODDS_TO_ASK, AMONG_THE_PRODUCTS = np.log(200), np.log(5)
A_SIGN = np.log(60)


def is_confined(own: Values, pool: Values) -> bool:
    inside = np.mean((own.min(initial=np.inf) <= pool) & (pool <= own.max(initial=-np.inf)))
    return bool(inside < 0.8 and inside ** len(own) < BY_CHANCE)


def counts_round(own: Values) -> bool:
    """1, 2, 3, 1, 2, 3 down the sheet, as booths are given out."""
    steps = (np.diff(own) == 1) | (np.diff(own) == -np.ptp(own))
    return bool(len(own) >= 16 and np.ptp(own) > 1 and steps.mean() > 0.9)


def is_foreign(own: Values, pool: Values) -> bool:
    """Far outside the others' range, or in other steps."""
    outside = np.mean((own < min(pool.min(), 0)) | (own > max(pool.max(), 10))) > 0.2
    fine, others_fine = np.mean(own % 0.5 > 0), np.mean(pool % 0.5 > 0)
    return bool(
        outside
        or (fine > 0.3 and others_fine == 0)
        or (fine == 0 and (1 - others_fine) ** len(own) < BY_CHANCE)
    )


def unlike_its_neighbours(block: Block) -> Mask:
    """The more a line stands apart by its heading and its place, the less its marks need say against it."""
    values = np.where(np.isin(block.scores.values, MISSING_CODES), np.nan, block.scores.values)
    highs = np.fmax.reduce(values, axis=1)
    rated, doubtful = np.isfinite(highs), np.zeros(len(values), bool)
    if rated.sum() < 3:
        return doubtful
    two_codes = (highs <= 2) & (np.isfinite(values).sum(axis=1) >= 20) & (np.nanmedian(highs) > 5)
    open_to_doubt = rated & ~block.series.inside
    for line in np.flatnonzero(open_to_doubt).tolist():
        doubtful[line] = _breaks_the_pattern(values, line, np.delete(highs, line))
    weighed = rated & ~doubtful & near_an_end(len(values), FEW_LINES)
    if weighed.sum() > 2 and open_to_doubt[weighed].any():
        odds = log_odds(values[weighed]) + _standing_apart(block)[weighed]
        doubtful[weighed] = open_to_doubt[weighed] & (odds > ODDS_TO_ASK)
    return doubtful | two_codes


def _breaks_the_pattern(values: Values, line: int, tops: Values) -> bool:
    """Counts overshoot a scale that the others fill, and a key or a table of results fills only the top."""
    own, others = values[line][np.isfinite(values[line])], np.delete(values, line, axis=0)
    tops = np.sort(tops[np.isfinite(tops)])
    top, pool = tops[len(tops) // 2], others[np.isfinite(others)]
    filled_scale = top in (5, 7, 9, 10) and np.mean(tops == top) > 0.6 and np.mean(pool == top) > 0.05
    overshoots = filled_scale and np.mean(own > top) > 0.2 and np.sum(own > top) > 3 and own.max() > top + 2
    fractions = np.mean(own % 0.5 > 0) > 0.3 and np.mean((others % 0.5 > 0).any(axis=1)) < 0.5
    other_steps = top >= 50 and np.mean(own % 5 > 0) > 0.5 and len(own) >= 10 and not (pool[:5000] % 5).any()
    only_at_the_top = 4 * len(own) <= values.shape[1] and np.isfinite(values[line, : len(own)]).all()
    aside = only_at_the_top and np.isfinite(others).mean() > 0.9
    return bool(
        aside or overshoots or fractions or other_steps or counts_round(own) or top <= 15 < np.median(own)
    )


def headed_apart(block: Block) -> Mask:
    return block.series.outside & ~_controls(block) & ~block.vouched_for


def _controls(block: Block) -> Mask:
    return np.array([headings.is_control(name) for name in block.names], bool)


def _standing_apart(block: Block) -> Values:
    """Log odds from a line's heading, from its place, and from who answered it."""
    filled = np.isfinite(block.scores.values)
    shares, steps = filled.mean(axis=1), np.diff(block.lines)
    everyones = (shares > 0.95) & (np.sort(shares)[-2] < 0.85)  # while each person had only some products
    cut_off = np.zeros(len(shares), bool)
    if (steps > 1).sum() == 1 and len(steps) > 2:  # by other columns
        cut_off[[0, -1]] = steps[[0, -1]] > 1
    # Products go under codes or letters all together or not at all, while a brand may join P1 and P2.
    blind = not any(len(form) > 1 for form in block.series.forms[block.series.inside])
    among = ~near_an_end(len(shares), 1) | _controls(block)
    inside = AMONG_THE_PRODUCTS + np.log(max(len(shares) - 2, 1))  # that chance is shared by all the places
    return A_SIGN * (headed_apart(block) * (1 + blind) + everyones + cut_off) - inside * among
