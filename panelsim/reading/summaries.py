"""Rows and columns that are worked out from the others, whatever they are called and wherever they stand.

A line is a row or a column. Its base is the set of lines that it is a statistic of.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from panelsim.reading.vocabulary import is_summary, names_statistic

Values = NDArray[np.float64]  # lines by cells
Mask = NDArray[np.bool_]

MOST_CELLS = 48  # of a line: so many never agree by chance
FEW_LINES = 16  # up to which every run of lines is tried as a base
EVERY_BASE = 9  # lines, or a few more if any is suspect
NEAR_AN_END = 10
BY_CHANCE = 1e-3
_EXACT = ("maximum", "minimum", "median", "sum", "range", "difference", "count")  # never rounded


def summaries(values: Values, products: Sequence[str], people: Sequence[str]) -> list[dict[int, str]]:
    """The products, then the people, that are only summaries, each with the reason to leave it out."""
    if min(values.shape) < 2:
        return [{}, {}]
    plain = ~_unlike_ratings(values)
    ordinary = ~(_named(people) | _oddly_named(people) | _unlike_ratings(values[plain].T))
    among_products = _among_products(values[:, ordinary], products) if ordinary.sum() > 2 else {}
    kept = ~_off_range(values)
    kept[list(among_products)] = False
    return [among_products, _among_people(values[kept].T, people) if kept.sum() > 1 else {}]


def _among_products(values: Values, names: Sequence[str]) -> dict[int, str]:
    """A product's line is long, so its agreement with a statistic is proof enough."""
    values = _thinned(values)
    named, unlike = _named(names), _unlike_ratings(values)
    suspect = named | unlike | _outermost(values, ~named & ~unlike)
    tried = suspect | _near_an_end(len(values), 2 * FEW_LINES)
    bases = _bases(~_off_range(values), suspect, unlike)
    tries, pool = len(bases), values[~suspect] if (~suspect).any() else values
    first_cells = values[:, np.argsort(np.isnan(values).sum(axis=0), kind="stable")[:6]]
    hopeful = bases[list(_matches(first_cells, bases, tried, gaps=1))]
    bases = _unique([~suspect, *hopeful])

    def plainness(match: tuple[int, dict[int, str]]) -> tuple[int, ...]:
        """The sum of two products makes each of them a difference too, so the plainest base goes first."""
        base = bases[match[0]]
        oddities = (unlike[base], named[base], suspect[base], values[base] <= 0)
        return -len(match[1]), *(int(each.sum()) for each in oddities)

    def is_proof(line: int, what: str, base: Mask, explained: list[int]) -> bool:
        """Among so many bases, some will fit a product by luck. The one of all the others is no such luck."""
        natural = (base | unlike)[np.delete(np.arange(len(base)), explained)].all() and base.sum() > 2
        if not (natural or unlike[line] or named[line] or what in _EXACT or (values[line] % 1 > 0).any()):
            return False
        rare = _chance(values[line], values[base], pool, what) * (10 if natural else tries) < BY_CHANCE
        return rare and (named[line] or _has_its_own_pattern(values, line, base))

    found: dict[int, str] = {}
    in_use = np.zeros(len(values), bool)
    for base, lines in sorted(_matches(values, bases, tried).items(), key=plainness):
        lines = {line: what for line, what in lines.items() if not in_use[line] and line not in found}
        proven = any(is_proof(line, what, bases[base], list(lines)) for line, what in lines.items())
        lines = {line: what for line, what in lines.items() if proven or named[line]}
        if lines and not bases[base][list(found)].any():
            found |= {line: f"the {what} of others" for line, what in lines.items()}
            in_use |= bases[base]
    return found


def _among_people(values: Values, names: Sequence[str]) -> dict[int, str]:
    """A person may well give every product its highest or its median rating, so more evidence is needed."""
    values = _thinned(values)
    named, odd, unlike = _named(names), _oddly_named(names), _unlike_ratings(values)
    precise = bool(np.mean(values % 0.5 > 0) > 0.3) and values.shape[1] > 2
    suspect = named | odd | unlike
    if not (suspect.any() or precise):
        return {}
    labelled = np.array([is_summary(name) for name in names]) | (named & unlike)
    anchors = unlike | labelled
    stretches = [*_runs_between(anchors), *_trimmed(suspect, precise), *_around(anchors)]
    bases = _unique([~suspect, ~anchors, *stretches])
    tried = suspect | _near_an_end(len(values), NEAR_AN_END) | _beside(anchors)
    numbered = np.array([any(map(str.isdigit, name)) for name in names]) & ~named
    found = dict.fromkeys(np.flatnonzero(labelled).tolist(), "labelled as a summary")
    matched = sorted(_matches(values, bases, tried, gaps=1).items(), key=lambda each: -len(each[1]))
    proven: set[int] = set()
    for base, lines in matched:
        whole_panel = bases[base].mean() > 0.5
        sure = [
            line for line in lines if anchors[line] or (precise and whole_panel and lines[line] == "mean")
        ]
        sure += [line for line in lines if whole_panel and _closes(line, bases[base]) and (named | odd)[line]]
        if proven.isdisjoint(sure) and bases[base].sum() > 2:
            proven.update(sure)
            beside = [line for line in lines if not numbered[line] and _adjoins(line, sure, bases[base])]
            found |= {line: f"the {lines[line]} of others" for line in (*sure, *beside)}
        found |= {line: f"the {what} of others" for line, what in lines.items() if odd[line] and not base}
    foreign = suspect | np.isnan(values).all(axis=1)
    for line in range(max(len(values) - 2 * NEAR_AN_END, 1), len(values)):  # such as "Top two box"
        if line - 1 in found and (foreign[line:].all() or unlike[line]):
            found.setdefault(line, "among the summaries")
    return found


def _closes(line: int, base: Mask) -> bool:
    return not base[line:].any()


def _adjoins(line: int, sure: list[int], base: Mask) -> bool:
    return any(not base[min(line, each) : max(line, each)].any() for each in sure)


def _thinned(values: Values) -> Values:
    return values[:, :: (values.shape[1] - 1) // MOST_CELLS + 1]


def _named(names: Sequence[str]) -> Mask:
    return np.array([names_statistic(name) for name in names], bool)


def _oddly_named(names: Sequence[str]) -> Mask:
    """A word, or nothing, among labels that are numbered."""
    numbered = np.array([any(map(str.isdigit, name)) for name in names], bool)
    return ~numbered & (numbered.mean() > 0.5)


def _unlike_ratings(values: Values) -> Mask:
    """Values beyond nearly all the others, or finer fractions than most lines have."""
    counts, off_range = np.isfinite(values).sum(axis=1), _off_range(values)
    judged = ~off_range & (counts > 0)
    for step in (1, 0.5, 0.1):
        finer = (np.abs(values / step - np.rint(values / step)) > 1e-6).sum(axis=1) > 0.3 * counts
        if (judged & ~finer).sum() >= max(2, judged.sum() / 2):
            return off_range | finer & (finer.sum() <= 4 * FEW_LINES)
    return off_range


def _off_range(values: Values) -> Mask:
    counts = np.isfinite(values).sum(axis=1)
    if (counts > 0).sum() < 3:
        return counts < 0
    lows, highs = (np.sort(each.reduce(values[counts > 0], axis=1)) for each in (np.fmin, np.fmax))
    spare = min(4, (len(lows) - 1) // 2)
    beyond = (values > max(highs[-1 - spare], 10)) | (values < min(lows[spare], -10))
    return beyond.sum(axis=1) > 0.3 * counts


def _outermost(values: Values, among: Mask) -> Mask:
    """Lines that are nowhere below, or nowhere above, the others."""
    if among.sum() < 3:
        return among & False
    ends = (each.reduce(values[among]) for each in (np.fmin, np.fmax))
    return among & np.any([((values == end) | np.isnan(end)).all(axis=1) for end in ends], axis=0)


def _beside(lines: Mask) -> Mask:
    return np.convolve(lines, np.ones(NEAR_AN_END + 1))[NEAR_AN_END // 2 :][: len(lines)] > 0


def _near_an_end(count: int, reach: int) -> Mask:
    return np.minimum(np.arange(count), np.arange(count)[::-1]) < reach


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
    return _unique([*(run & ~out for out in (unlike, suspect) for run in runs), *_runs_between(suspect)])


def _runs_between(suspect: Mask) -> list[Mask]:
    run = np.cumsum(suspect)
    return [(run == each) & ~suspect for each in np.unique(run[~suspect])[: 2 * FEW_LINES]]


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


def _unique(bases: Iterable[Mask]) -> Mask:
    first, *others = {base.tobytes(): base for base in bases}.values()
    return np.array([first, *(base for base in others if base.sum() > 1)])


def _matches(values: Values, bases: Mask, tried: Mask, gaps: float = 0.25) -> dict[int, dict[int, str]]:
    """For each base, the lines outside it that are one of its statistics, but for that share of gaps."""
    base, line = np.nonzero(
        ~bases & tried & (~np.isnan(values)).any(axis=1) & (bases.sum(axis=1) > 1)[:, None]
    )
    used, base = np.unique(base, return_inverse=True)
    forgiven = _unlike_ratings(values)[line]  # a rating may have been corrected since
    typed, tolerance = values[line], _rounding(values)[line, None]
    found: dict[int, dict[int, str]] = {}
    for what, statistic in _statistics(values, bases[used]) if len(used) else ():
        expected = statistic[base]
        agree, known = np.abs(typed - expected) <= tolerance, ~np.isnan(expected)
        blank = (known & np.isnan(typed)).sum(axis=1)
        slips = (known & ~agree).sum(axis=1) - blank * (blank <= gaps * known.sum(axis=1))
        for pair in np.flatnonzero((slips <= forgiven * (agree.sum(axis=1) // 20)) & (agree.sum(axis=1) > 1)):
            found.setdefault(int(used[base[pair]]), {}).setdefault(int(line[pair]), what)
    return found


def _rounding(values: Values) -> NDArray[np.float64]:
    """Half of the last decimal place that each line shows."""
    units = 10.0 ** -np.arange(6)[:, None, None]
    shown = (np.abs(values / units - np.rint(values / units)) > 1e-6).any(axis=2).sum(axis=0)
    return 0.5 * 10.0**-shown + 1e-9


def _statistics(values: Values, bases: Mask) -> list[tuple[str, Values]]:
    """Each is bases by cells."""
    ordered = np.sort(np.where(bases[:, None], values.T, np.nan))
    weights, zeroed = bases.astype(float), np.nan_to_num(values)
    count = weights @ ~np.isnan(values)

    def nth(place: Values) -> Values:
        return np.take_along_axis(ordered, np.maximum(place, 0).astype(int)[..., None], axis=2)[..., 0]

    some, several = np.where(count > 0, count, np.nan), np.where(count > 1, count - 1, np.nan)
    mean, lowest, highest = weights @ zeroed / some, ordered[..., 0], nth(count - 1)
    squares = np.maximum(weights @ zeroed**2 - some * mean**2, 0)
    above = (mean[:, None] > mean[:, :, None] + 1e-9).sum(axis=2)
    below = (mean[:, None] < mean[:, :, None] - 1e-9).sum(axis=2)
    middle = (above - below + mean.shape[1] + 1) / 2
    first, last = values[bases.argmax(axis=1)], values[::-1][bases[:, ::-1].argmax(axis=1)]
    difference = np.where((bases.sum(axis=1) == 2)[:, None], last - first, np.nan)
    return [
        ("maximum", highest), ("minimum", lowest), ("count", some), ("mean", mean), ("sum", mean * some),
        ("median", (nth((count - 1) // 2) + nth(count // 2)) / 2), ("range", highest - lowest),
        ("difference", difference), ("difference", -difference), ("variance", squares / several),
        ("standard deviation", np.sqrt(squares / several)), ("standard deviation", np.sqrt(squares / some)),
        ("standard error", np.sqrt(squares / several / some)),
        *(("rank", rank + 0 * mean) for rank in (above + 1, below + 1, middle, mean.shape[1] + 1 - middle)),
    ]  # fmt: skip


def _chance(line: Values, base: Values, pool: Values, what: str) -> float:
    """How likely a real product is to hit those values: as others do, as each person does, or as it does."""
    known = ~np.isnan(line)
    line, base, pool = line[known], base[:, known], pool[~np.isnan(pool)]
    shares = [np.mean(pool[:2000, None] == line, axis=0), np.mean(base == line, axis=0)]
    if what != "count" or len(np.unique(pool)) < 7:
        shares.append(np.mean(line[:, None] == line, axis=0))
    return float(np.clip(1.2 * np.max(shares, axis=0), 0.02, 1).prod())


def _has_its_own_pattern(values: Values, line: int, base: Mask) -> bool:
    """Not merely a fixed step from the others, as in a study without noise. Nor always yes."""
    steps = [len(np.unique(each[~np.isnan(each)].round(6))) for each in values[base][:8] - values[line]]
    return max(steps) > 2 and (min(steps) > 1 or not np.isin(values[line], values[base]).all())
