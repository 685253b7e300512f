"""Looking beyond the listed candidates: the smallest sufficient panel, and what would reach a missed goal."""

import math
from collections.abc import Iterator

from panelsim.planning.candidates import EACH, SIZE, Values
from panelsim.planning.estimates import Goal, Option
from panelsim.planning.replicator import Replicator
from panelsim.runtime.errors import InputError

RESOLUTION = 1.1  # the search ends when a sufficient size is within this factor of an insufficient one
PROBE_REPLICATES = 30
GROWTHS = (1, 2, 4, 8)
LARGEST_PROBE = 5000


def search_sizes(replicator: Replicator, choice: Values, goal: Goal, fewest: int, most: int) -> list[Option]:
    """Bisection on a log scale, which takes it that more assessors never do worse. Gives all sizes tried."""
    replicates = replicator.scenario.plan.replicates
    replicator.options([{**choice, SIZE: most}], replicates)  # a fault that no size would cure is an error
    tried: dict[int, Option] = {}

    def is_enough(size: int) -> bool:
        try:
            (option,) = replicator.options([{**choice, SIZE: size}], replicates)
        except InputError:  # too few assessors to connect the products
            return False
        replicator.run([option], replicates, f"Trying {size:,} assessors")
        tried[size] = option
        return option.lead(goal) >= 0

    short, enough = fewest, most
    while enough > RESOLUTION * short and short < (size := _rounded(math.sqrt(short * enough))) < enough:
        short, enough = (short, size) if is_enough(size) else (size, enough)
    for end in {fewest, most} & {short, enough}:
        is_enough(end)
    return [tried[size] for size in sorted(tried)]


def _rounded(size: float) -> int:
    return round(float(f"{size:.2g}"))


def probe(replicator: Replicator, nearest: Option, goal: Goal) -> Option | None:
    """The first larger study that reaches the goal on a few replicates, or else the last one tried."""
    replicates, tried = min(PROBE_REPLICATES, replicator.scenario.plan.replicates), None
    larger = list(_larger(replicator, nearest, goal, replicates))
    for tried in sorted(larger, key=lambda option: option.cost):
        replicator.run([tried], replicates, f"No candidate reaches the goal, so trying {tried}")
        if tried.lead(goal) >= 0:
            break
    return tried


def beyond_ceiling(option: Option, goal: Goal) -> bool:
    """Whether the goal asks for more than any number of assessors could give."""
    ceilings = option.weakest(goal).ceilings
    return any(value > ceilings.get(f"{name}_ceiling", math.inf) for name, value in goal.items())


def _larger(replicator: Replicator, nearest: Option, goal: Goal, replicates: int) -> Iterator[Option]:
    scenario = nearest.candidate.scenario
    size, each = scenario.panel.assessors, scenario.design.per_assessor
    more = min(2 * each, scenario.products.count)
    if scenario.design.file is not None:
        return
    for products in dict.fromkeys([more] if beyond_ceiling(nearest, goal) else [each, more]):
        for growth in GROWTHS:
            if (growth, products) != (1, each) and size * growth <= LARGEST_PROBE:
                choice = {**nearest.candidate.choice, SIZE: size * growth, EACH: products}
                yield from replicator.options([choice], replicates)
