"""Whether a line's values could be ratings like those beside it."""

import re

import numpy as np
import pandas as pd

from panelsim.reading.scale import MISSING_CODES
from panelsim.reading.summaries.lines import Mask, Values
from panelsim.reading.wide.block import Block

BY_CHANCE = 1e-4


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
    """Codes for categories start at 0 or 1 and stop early. Counts overshoot a scale that the others fill."""
    values, forms = block.scores.values, [re.sub(r"\d+|\b[A-Z]$", "#", name) for name in block.names]
    highs = np.fmax.reduce(np.where(np.isin(values, MISSING_CODES), np.nan, values), axis=1)
    doubtful = np.zeros(len(values), bool)
    usual = max(set(forms), key=forms.count, default="")
    for line in np.flatnonzero(np.isfinite(highs)) if len(values) > 2 else ():
        own = values[line][np.isfinite(values[line])]
        two_codes = highs[line] <= 2 and len(own) >= 20 and np.nanmedian(highs) > 5
        if forms[line] == usual and forms.count(usual) > 1 and not two_codes:
            continue  # named in one series with the other products
        others, tops = np.delete(values, line, axis=0), np.delete(highs, line)
        pool, tops = others[np.isfinite(others)], np.sort(tops[np.isfinite(tops)])
        if len(tops) < 2:
            continue
        top = tops[len(tops) // 2]
        filled_scale = top in (5, 7, 9, 10) and np.mean(tops == top) > 0.6 and np.mean(pool == top) > 0.05
        above = (own > top) & ~np.isin(own, MISSING_CODES)
        overshoots = filled_scale and above.mean() > 0.2 and above.sum() > 3 and highs[line] > top + 2
        fractions = np.mean(own % 0.5 > 0) > 0.3 and np.mean((others % 0.5 > 0).any(axis=1)) < 0.5
        only_at_the_top = 4 * len(own) <= values.shape[1] and np.isfinite(values[line, : len(own)]).all()
        aside = only_at_the_top and np.isfinite(others).mean() > 0.9  # a key or a small table of results
        doubtful[line] = aside or (
            _is_coded(values[line], highs[line], others, top)
            or overshoots
            or fractions
            or counts_round(own)
            or (top <= 15 < np.median(own) <= highs[line])
        )
    return doubtful


def _is_coded(line: Values, high: float, others: Values, top: float) -> bool:
    """A disliked product stops early too, but its marks tail off, and follow each person's level."""
    own, pool = line[np.isfinite(line)], others[np.isfinite(others)]
    early = 0 <= own.min() <= 1 and high <= top - max(2, top / 3) and pool.min() >= 0
    if (
        not early
        or (own % 1).any()
        or len(own) < 10
        or np.mean(pool > high) <= 0.25
        or not is_confined(own, pool)
    ):
        return False
    abrupt = np.mean(own == high) >= 0.12 or own.min() < pool.min()
    if high <= 2 and len(own) >= 20 and top > 5:
        return True
    return _following(line, others) < (np.inf if abrupt and high <= 3 else 3 if abrupt else 1)


def _following(line: Values, others: Values) -> float:
    """How surely generous raters are kinder to this line too, in standard errors."""
    table = pd.DataFrame(others.T)
    level = (table - table.mean()).mean(axis=1).to_numpy()
    both = np.isfinite(line + level)
    if both.sum() < 10 or np.ptp(line[both]) * np.ptp(level[both]) == 0:
        return 0
    return float(np.corrcoef(line[both], level[both])[0, 1] * np.sqrt(both.sum()))
