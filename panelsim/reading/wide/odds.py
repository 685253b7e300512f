"""The odds that a line of marks answers another question, and is no product like those beside it.

A product's marks have a bell's shape, cut off at the scale's ends, near the other products' and as wide. They
also follow each person's level. Codes, ages and other answers have any shape, and follow nothing.
"""

import numpy as np
from scipy.special import gammaln, logsumexp, ndtr, softmax

from panelsim.reading.summaries.lines import Values

MOST_STEPS = 20  # into which a finer scale is cut
SMOOTHNESS = 80  # real marks stray from a smooth shape as much as those of so many people do by chance
UNEVEN_GROUPS = 12  # the same for the sizes of groups
FACTS_TO_QUESTIONS = 20  # beside the products, an age or a group is so much commoner than another rating
# How far products of one study differ. The first is a share of the scale; real studies have 0.05 to 0.13.
IN_MEAN, IN_LOG_SPREAD, IN_CORRELATION = 0.13, 0.18, 0.1
_MEANS, _LOG_SPREADS = (
    each.ravel() for each in np.meshgrid(np.linspace(-0.3, 1.3, 41), np.log(np.geomspace(0.03, 0.8, 21)))
)


def log_odds(values: Values) -> Values:
    """For each of at least three lines, none empty. What is odd about most of them counts against none."""
    odds = _from_shapes(values) + [_from_levels(values, line) for line in range(len(values))]
    return odds - [max(np.median(np.delete(odds, line)), 0) for line in range(len(odds))]


def _from_shapes(values: Values) -> Values:
    low, span = np.nanmin(values), np.nanmax(values) - np.nanmin(values) or 1
    steps = int(min(np.ceil(span), MOST_STEPS))
    points = np.floor((values - low) / span * steps + 0.5)
    counts = np.array(
        [np.bincount(each[each >= 0].astype(int), minlength=steps + 1) for each in points], float
    )
    edges = np.r_[-np.inf, (np.arange(steps) + 0.5) / steps, np.inf]
    as_bell = _fits(counts, np.diff(ndtr((edges - _MEANS[:, None]) / np.exp(_LOG_SPREADS)[:, None])))
    on_the_scale = (_MEANS > 0) & (_MEANS < 1) & (np.log(0.4) > _LOG_SPREADS)
    kinds = as_bell[:, on_the_scale], *_other_kinds(counts, low + span * edges)
    averages = np.array([logsumexp(each, axis=1, b=1 / each.shape[1]) for each in kinds])
    as_other = logsumexp(averages.T, axis=1, b=np.array([0.5, 0.5, FACTS_TO_QUESTIONS]))
    weights = softmax(as_bell, axis=1)
    means, spreads = weights @ _MEANS, weights @ _LOG_SPREADS
    near = np.array(
        [
            _density(_MEANS, np.delete(means, line), IN_MEAN)
            * _density(_LOG_SPREADS, np.delete(spreads, line), IN_LOG_SPREAD)
            for line in range(len(values))
        ]
    )
    as_near = logsumexp(as_bell, axis=1, b=near / near.sum(axis=1, keepdims=True))
    as_the_rest = _fits(counts, counts.sum(axis=0) - counts + 0.5).diagonal()  # which may be no bell at all
    return as_other - np.logaddexp(as_near, as_the_rest) + np.log(2)


def _other_kinds(counts: Values, edges: Values) -> list[Values]:
    """Fits to answers that are spread evenly, and to what the scale could hide: adults' ages, or codes."""
    steps = np.arange(counts.shape[1])
    evenly = _fits(counts, np.array([steps >= 0, steps > 0], float))
    if edges[-2] > 50:
        usual, spread = (
            each.reshape(-1, 1) for each in np.meshgrid(np.arange(15, 60, 5), (4, 8, 12, 16, 30))
        )
        return [evenly, _fits(counts, np.diff(ndtr((edges.clip(17.5, 75) - usual) / spread)))]
    marks = np.floor(edges[1:].round(6))
    codes = [(first <= marks) & (marks <= last) for first in (0, 1) for last in range(first + 1, 6)]
    codes = [each for each in codes if each.any() and not each[-2:].any()]
    return [evenly, _fits(counts, np.array(codes, float), UNEVEN_GROUPS) if codes else evenly - np.inf]


def _fits(counts: Values, shapes: Values, smoothness: float = SMOOTHNESS) -> Values:
    """Dirichlet-multinomial log-likelihoods, lines by shapes."""
    shapes = shapes / shapes.sum(axis=1, keepdims=True).clip(1e-300)
    expected = smoothness * (0.995 * shapes + 0.005 / shapes.shape[1])
    fits = [gammaln(expected + each).sum(axis=1) - gammaln(smoothness + each.sum()) for each in counts]
    return np.array(fits) - gammaln(expected).sum(axis=1) + gammaln(smoothness)


def _density(at: Values, others: Values, least_width: float, noise: float = 0) -> Values:
    """Student's t with 6 degrees of freedom about the others, since a study often has one odd product."""
    width = np.sqrt(max(least_width**2 + noise**2, float(np.var(others))) * (1 + 1 / len(others)))
    return 0.383 / width * (1 + ((at - np.median(others)) / width) ** 2 / 6) ** -3.5


def _from_levels(values: Values, line: int) -> float:
    """Generous raters are kinder to every product, as far as they are so to the others."""
    centred = values - np.nanmean(values, axis=1, keepdims=True)
    others = np.delete(centred, line, axis=0)
    total, count = np.nansum(others, axis=0), np.isfinite(others).sum(axis=0)
    own, noise = _following(centred[line], total, count)
    usual = np.array([_following(each, total - each, count - 1)[0] for each in others])
    as_product = _density(np.array(own), usual, IN_CORRELATION, noise)
    width = np.hypot(IN_CORRELATION / 2, noise)
    return float(-((own / width) ** 2) / 2 - np.log(np.sqrt(2 * np.pi) * width * as_product))


def _following(line: Values, total: Values, count: Values) -> tuple[float, float]:
    """Fisher's z between a line and the mean of some others, and its standard error."""
    both = np.isfinite(line) & (count > 0)
    own, level = line[both], total[both] / count[both]
    if len(own) < 5 or np.ptp(own) * np.ptp(level) < 1e-9:
        return 0, 10
    return float(np.arctanh(0.999 * np.corrcoef(own, level)[0, 1])), (len(own) - 3) ** -0.5
