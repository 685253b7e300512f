"""How many assessors a study needs, how sure that is, and what would reach a missed goal."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from panelsim.planning.candidates import EACH, SIZE, Values
from panelsim.planning.estimates import Goal, Option, cheapest
from panelsim.planning.replicator import Replicator
from panelsim.runtime.errors import InputError
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.plan import USUAL_SEARCH
from panelsim.scoring import doubt
from panelsim.scoring.replicate import is_standard

RESOLUTION = 1.1  # a search ends when a sufficient size is within this factor of an insufficient one
FINE_RESOLUTION = 1.025  # the same, for a goal whose chance follows a known curve
LESSER = 0.7  # a search also shows what about this share of the people would achieve
CRITICAL = 2.0  # about that of any t test, which is near enough to steer by
LEVEL, ERRORS = 0.9, 1.645  # of the range of sizes
PROBE_REPLICATES = 30
GROWTHS = (1, 2, 4, 8)
LARGEST_PROBE = 5000


@dataclass(frozen=True)
class Needed:
    """The size needed and its 90% range. None is beyond the sizes that were tried."""

    size: int | None = None
    low: int | None = None
    high: int | None = None


def search_sizes(
    replicator: Replicator, choice: Values, goal: Goal, fewest: int, most: int, also: Iterable[str] = ()
) -> list[Option]:
    """Every size tried on the way to the smallest that will do, taking it that more never do worse."""
    tried: dict[int, Option] = {}

    def is_enough(size: int) -> bool:
        try:
            (option,) = replicator.options([{**choice, SIZE: size}])
        except InputError:  # too few assessors to connect the products
            if size == most:
                raise
            return False
        replicator.settle([option], goal, f"Simulating studies of {size:,} assessors", also)
        tried[size] = option
        return option.lead(goal) >= 0

    short, enough, curve = fewest, most, None
    while enough - short > 1:
        curve = _on_curve(tried.values(), goal)
        guess = None if curve is None else curve[0]
        if enough <= (RESOLUTION * short if guess is None else FINE_RESOLUTION * max(short, guess)):
            break
        if guess is not None and 1.01 * guess <= short == fewest:
            break
        aim = float(f"{math.sqrt(short * enough):.2g}") if guess is None else 1.01 * max(guess, short)
        size = min(max(math.ceil(aim), short + 1), enough - 1)
        short, enough = (short, size) if is_enough(size) else (size, enough)
    if enough == most:
        is_enough(most)
    if short == fewest and (enough <= RESOLUTION * fewest + 1 or (curve and 1.01 * curve[0] <= fewest)):
        is_enough(fewest)
    elif min(tried, default=0) > (lesser := round(LESSER * enough)) >= fewest:
        is_enough(lesser)
    return [tried[size] for size in sorted(tried)]


def _follows_curve(option: Option, goal: Goal) -> bool:
    """The chance that a test of a pair succeeds is a normal curve in the square root of the size."""
    pairs = all(MEASURES[name].analysis.endswith("_pair") and 0.1 < goal[name] < 0.999 for name in goal)
    return pairs and all(
        is_standard(each.candidate.scenario, each.candidate.own) for each in option.estimates
    )


def _on_curve(options: Iterable[Option], goal: Goal) -> tuple[float, ...] | None:
    """The size needed and its Monte Carlo range, from the nearest option that is on the slope."""
    for option in sorted(options, key=lambda each: abs(each.lead(goal))):
        chances = np.array(
            [(goal[name], *found.estimate(name, LEVEL)) for found, name in option.scored(goal)]
        )
        if (
            _follows_curve(option, goal)
            and math.isfinite(option.lead(goal))
            and 0.06 < chances[:, 1].min() < 0.9999
        ):
            signals = CRITICAL + ndtri(chances.clip(0.04, 0.9999))
            size, high, low = option.size * np.max(signals[:, :1] / signals[:, 1:], axis=0) ** 2
            return size, low, high
    return None


def size_needed(replicator: Replicator, chosen: Option, options: Sequence[Option], goal: Goal) -> Needed:
    """For studies like the chosen one, allowing for Monte Carlo error and for the pilot's."""
    scenario, choice = (
        replicator.scenario,
        {key: each for key, each in chosen.candidate.choice.items() if key != SIZE},
    )
    alike = [each for each in options if {**each.candidate.choice, SIZE: 0} == {**choice, SIZE: 0}]
    fewest, most = scenario.plan.search or (
        min(USUAL_SEARCH[0], chosen.size),
        max(USUAL_SEARCH[1], 2 * chosen.size),
    )
    if scenario.design.file is not None:
        return Needed()
    if _follows_curve(chosen, goal):
        if not scenario.plan.search:
            alike = search_sizes(replicator, choice, goal, fewest, most)
        if (curve := _on_curve(alike, goal)) is None:  # every size tried is all but sure to do
            return Needed(high=min(each.size for each in [chosen, *alike] if each.lead(goal) >= 0))
        size, low, high = curve
        reach = math.hypot(math.log(high / low) / 2, ERRORS * 2 * doubt.spread_error(scenario))
        least = (cheapest(alike, goal) or chosen).size
        if least > RESOLUTION * size:  # the search began above it
            return Needed(high=least if size * math.exp(reach) < least else math.ceil(size * math.exp(reach)))
        return Needed(
            least,
            min(least, math.floor(size * math.exp(-reach))),
            max(least, math.ceil(size * math.exp(reach))),
        )
    searched = chosen.size if scenario.plan.search else None
    if scenario.pilot is None:
        return Needed(searched, _too_few(alike, goal, chosen.size), _enough(alike, goal, chosen.size))
    return Needed(searched, *_at_the_extremes(replicator, choice, goal, fewest, chosen.size, most))


def _at_the_extremes(
    replicator: Replicator, choice: Values, goal: Goal, fewest: int, size: int, most: int
) -> tuple[int | None, int | None]:
    """What is too few for the easiest people that the pilot allows, and enough for the hardest."""
    easy, hard = (replace(replicator, errors=errors) for errors in (-ERRORS, ERRORS))
    low = high = None
    with suppress(InputError):  # as when a population has nothing to find
        tried = search_sizes(easy, choice, goal, fewest, max(size, fewest + 1))
        while not (low := _too_few(tried, goal, size)) and tried[0].size > fewest:
            tried.insert(0, _tried(easy, choice, goal, max(round(LESSER * tried[0].size), fewest)))
    with suppress(InputError):
        tried = search_sizes(hard, choice, goal, min(size, most - 1), most)
        while not (high := _enough(tried, goal, size)) and tried[-1].size < most:
            tried.append(_tried(hard, choice, goal, min(round(tried[-1].size / LESSER), most)))
    return low, high


def _too_few(options: Iterable[Option], goal: Goal, below: int) -> int | None:
    """The largest size that clearly falls short."""
    return max(
        (each.size for each in options if each.leads(goal, LEVEL)[2] < 0 and each.size < below), default=None
    )


def _enough(options: Iterable[Option], goal: Goal, least: int) -> int | None:
    """The smallest size that will clearly do."""
    return min(
        (each.size for each in options if each.leads(goal, LEVEL)[1] >= 0 and each.size >= least),
        default=None,
    )


def _tried(replicator: Replicator, choice: Values, goal: Goal, size: int) -> Option:
    (option,) = replicator.options([{**choice, SIZE: size}])
    replicator.settle([option], goal, f"Simulating studies of {size:,} assessors")
    return option


def probe(replicator: Replicator, nearest: Option, goal: Goal) -> Option | None:
    """The first larger study that reaches the goal on a few replicates, or else the last one tried."""
    replicates, tried = min(PROBE_REPLICATES, replicator.scenario.plan.replicates), None
    for tried in sorted(_larger(replicator, nearest, goal), key=lambda option: option.cost):
        replicator.settle([tried], goal, f"No candidate reaches the goal, so trying {tried}", most=replicates)
        if tried.lead(goal) >= 0:
            break
    return tried


def beyond_ceiling(option: Option, goal: Goal) -> bool:
    """Whether the goal asks for more than any number of assessors could give."""
    ceilings = option.weakest(goal).ceilings
    return any(value > ceilings.get(name, math.inf) for name, value in goal.items())


def _larger(replicator: Replicator, nearest: Option, goal: Goal) -> Iterator[Option]:
    scenario = nearest.candidate.scenario
    size, each = scenario.panel.assessors, scenario.design.per_assessor
    more = min(2 * each, scenario.products.count)
    if scenario.design.file is not None:
        return
    for products in dict.fromkeys([more] if beyond_ceiling(nearest, goal) else [each, more]):
        for growth in GROWTHS:
            if (growth, products) != (1, each) and size * growth <= LARGEST_PROBE:
                choice = {**nearest.candidate.choice, SIZE: size * growth, EACH: products}
                yield from replicator.options([choice])
