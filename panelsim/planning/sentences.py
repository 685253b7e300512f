"""A plan's answer in words."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from panelsim.planning.candidates import described
from panelsim.planning.estimates import MOST_FAILED, Estimates, Goal, Option, cheapest, closest
from panelsim.planning.sizing import beyond_ceiling
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.plan import Costs
from panelsim.scoring.replicate import difference_of

ALWAYS_TOLD = ("false_segments", "power")
TOO_MANY_FALSE = 0.1


def answer(options: Sequence[Option], goal: Goal, probed: Option | None) -> list[str]:
    chosen = cheapest(options, goal)
    told = chosen or closest(options, goal)
    found = told.weakest(goal)
    if chosen:
        said = [
            f"The cheapest study that {_goal(goal, found)} has {chosen}, {_price(chosen)}.",
            _achieved(chosen, goal),
            _sureness(options, chosen, goal),
        ]
    else:
        said = [
            f"No candidate {_goal(goal, found)}. The closest has {told}.",
            _achieved(told, goal),
            _what_would(told, goal, probed),
        ]
    named = [told, cheapest(options, goal, surely=True), probed]
    return [sentence for sentence in (*said, _false_alarms(named), _failures(options)) if sentence]


def first_look(options: Sequence[Option], goal: Goal) -> str:
    chosen = cheapest(options, goal)
    verdict = f"{chosen} may be enough" if chosen else f"none is enough; closest is {closest(options, goal)}"
    return f"Rough answer from {options[0].estimates[0].done} replicates each: {verdict}."


def _goal(goal: Goal, found: Estimates) -> str:
    bounds = {name: "at most" if MEASURES[name].lower_is_better else "at least" for name in goal}
    return _joined(_phrase(name, f"{bounds[name]} {MEASURES[name].text(goal[name])}", found) for name in goal)


def _phrase(name: str, value: str, found: Estimates) -> str:
    difference = f"a difference of {difference_of(found.candidate.scenario):.3g}"
    return MEASURES[name].phrase.format(value).replace("the stated difference", difference)


def _joined(phrases: Iterable[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def _price(option: Option) -> str:
    if option.candidate.scenario.plan.costs == Costs():
        return f"or {option.cost:,.0f} servings"
    return f"at a cost of {option.cost:,.2f}".removesuffix(".00")


def _achieved(option: Option, goal: Goal) -> str:
    found, phrases = option.weakest(goal), []
    for name in dict.fromkeys([*goal, *ALWAYS_TOLD]):
        if not np.isnan(estimate := found.estimate(name)).any():
            mean, low, high = map(MEASURES[name].text, estimate)
            phrases.append(_phrase(name, f"{mean} ({low} to {high})", found))
    if not phrases:
        return ""
    under = ""
    if len(option.estimates) > 1:
        under = f" under the hardest assumption ({described(found.candidate.assumption)})"
    return f"In {found.done:,} simulated studies{under}, it {_joined(phrases)}."


def _sureness(options: Sequence[Option], chosen: Option, goal: Goal) -> str:
    if chosen.lead(goal, surely=True) >= 0:
        return ""
    doubt = "That is too close to the goal to be sure"
    if safe := cheapest(options, goal, surely=True):
        return f"{doubt}; the cheapest study that is clearly enough has {safe}, {_price(safe)}."
    return f"{doubt}, and no candidate is clearly enough. Raise plan.replicates to settle it."


def _what_would(nearest: Option, goal: Goal, probed: Option | None) -> str:
    limit = ""
    if beyond_ceiling(nearest, goal):
        limit = "More assessors alone cannot help: even knowing the true tastes would fall short. "
    if probed is None:
        return f"{limit}Try more assessors, more ratings from each, or an easier goal."
    rough = f"on a rough check of {probed.estimates[0].done} replicates"
    if probed.lead(goal) >= 0:
        return f"{limit}{probed} would reach it {rough}, {_price(probed)}; add that to the plan to confirm."
    return f"{limit}Even {probed} fell short {rough}, so ease the goal or have products rated twice."


def _false_alarms(named: Iterable[Option | None]) -> str:
    """For any study that the answer names, under any assumption."""
    for option in filter(None, named):
        for rate, least, _ in (found.estimate("false_segments") for found in option.estimates):
            if least > TOO_MANY_FALSE:
                return (
                    f"With {option}, this analysis reports false segments too often ({rate:.0%}) for the "
                    "segments that it finds to be trusted."
                )
    return ""


def _failures(options: Sequence[Option]) -> str:
    estimates = [found for option in options for found in option.estimates]
    errors = Counter(error for found in estimates for error in found.errors.values())
    if not errors:
        return ""
    return (
        f"An analysis failed in {errors.total():,} of {sum(found.done for found in estimates):,} replicates, "
        f"most often with “{errors.most_common(1)[0][0]}” Measures are over the fits that worked, and none "
        f"counts towards the goal if more than {MOST_FAILED:.0%} failed."
    )
