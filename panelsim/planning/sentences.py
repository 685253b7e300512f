"""A plan's answer in words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from panelsim.planning.candidates import SEPARATION, WAVES, described
from panelsim.planning.estimates import (
    MOST_FAILED,
    TOO_MANY_FALSE,
    Estimates,
    Goal,
    Option,
    cheapest,
    closest,
)
from panelsim.planning.sizing import Needed, beyond_ceiling
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.plan import Costs
from panelsim.scenario.scenario import Scenario
from panelsim.scenario.sentences import out_of_reach
from panelsim.scoring.pair import difference_of

NEAR_ENOUGH = 0.015  # of a chance
REST_ON_THE_MEANS = {"launch_loss", "best_product", "any_difference"}


def answer(options: Sequence[Option], goal: Goal, needed: Needed, probed: Option | None) -> list[str]:
    chosen, separations = cheapest(options, goal), _separations(options, goal)
    told = chosen or closest(options, goal)
    found = told.weakest(goal)
    if chosen:
        said = [
            f"The cheapest study that {_goal(goal, found)} has {chosen}, {_price(chosen)}.",
            _achieved(chosen, goal),
            _sureness(options, chosen, goal),
            *_size(needed, chosen),
            _waves(options, goal),
            separations,
        ]
    elif separations:
        said = [separations]
    else:
        said = [
            f"No candidate {_goal(goal, found)}. The closest has {told}.",
            _achieved(told, goal),
            _what_would(told, goal, probed),
        ]
    if list(goal) == ["false_segments"]:
        said.append("A study that is too small to find any segments meets this goal too.")
    said.append(_one_draw(found.candidate.scenario, goal))
    said += out_of_reach(*(each.candidate.scenario for each in told.estimates))
    named = [told, cheapest(options, goal, surely=True)]
    said = [*_other_gaps(found), *said]
    return [sentence for sentence in (*said, _false_alarms(named), _failures(options)) if sentence]


def first_look(options: Sequence[Option], goal: Goal) -> str:
    chosen = cheapest(options, goal)
    verdict = f"{chosen} may be enough" if chosen else f"none is enough; closest is {closest(options, goal)}"
    return f"Rough answer so far: {verdict}."


def _other_gaps(found: Estimates) -> Iterator[str]:
    candidate = found.candidate
    for analysis, asked in (("unequal_pair", difference_of(candidate.scenario)), ("equal_pair", 0.0)):
        if found.done[analysis] and (gap := candidate.gap_for_own_assessors(asked)) is not None:
            yield (
                "This is not the question that was asked. Your assessors' tastes do not follow the "
                f"scenario's means, so for them the pair differs by {gap:.2f} and not by {asked:.3g}, "
                "and the chances below are for that. To plan for a stated difference, build their taste "
                "on super().taste()."
            )


def _one_draw(scenario: Scenario, goal: Goal) -> str:
    panel = scenario.panel
    is_stated = panel.means is not None or panel.map is not None or panel.segment_tables[0].is_stated
    if scenario.plan.redraw or is_stated or not goal.keys() & REST_ON_THE_MEANS:
        return ""
    return (
        "The size needed depends on how close the products are, and their liking was drawn just once, at "
        "random. State panel.means, or set plan.redraw = true to average over many draws."
    )


def _size(needed: Needed, chosen: Option) -> list[str]:
    pilot, low, high = chosen.candidate.scenario.pilot, needed.low, needed.high
    said = []
    if needed.size and needed.size < 0.95 * chosen.size:
        said.append(f"About {needed.size:,} would do, which is not among the sizes listed.")
    if pilot is None or chosen.candidate.scenario.design.file is not None:
        return said
    if not (low or high):
        return [
            *said,
            f"The chances allow for the luck in a pilot of {pilot.assessors:,} people, which leaves the size "
            "needed open at both ends. A larger pilot is the better buy.",
        ]
    span = (
        f"{low:,} to {high:,}"
        if low and high
        else f"at most {high:,}"
        if high
        else f"{low:,} or more, and perhaps more than any size tried,"
    )
    said.append(
        f"The chances allow for the luck in a pilot of {pilot.assessors:,} people. The size needed "
        f"could be {span} assessors (90% range).".replace(", assessors", "")
    )
    if not high:
        return [*said, "A larger pilot is the better buy, since this one leaves the size so open."]
    # Insuring against the doubt costs `spare` people, and that falls with the root of the pilot's size.
    spare = high - (needed.size or chosen.size)
    best = round((max(spare, 0) * np.sqrt(pilot.assessors) / 2) ** (2 / 3))
    saved = round(spare * (1 - np.sqrt(pilot.assessors / max(best, 1))))
    if best < 1.25 * pilot.assessors:
        return [*said, "A larger pilot would cost more people than it is likely to save."]
    return [
        *said,
        f"If you would recruit for the top of that range, a larger pilot is the better buy: about "
        f"{best - pilot.assessors:,} more people in it should save about {saved:,} in the study.",
    ]


def _waves(options: Sequence[Option], goal: Goal) -> str:
    in_waves = [each for each in options if each.candidate.choice.get(WAVES, 1) > 1]
    if not in_waves or len(in_waves) == len(options):
        return ""
    waves, fixed = (
        cheapest(in_waves, goal),
        cheapest([each for each in options if each not in in_waves], goal),
    )
    if waves is None or fixed is None:
        return f"No candidate {'in waves' if fixed else 'with one fixed design'} reaches the goal."
    if waves.cost < fixed.cost:
        saved = f"Waves save {1 - waves.cost / fixed.cost:.0%}"
        return f"{saved}: one fixed design would need {fixed.size:,} assessors, {_price(fixed)}."
    return f"Waves save nothing here: in waves it takes {waves.size:,} assessors, {_price(waves)}."


def _separations(options: Sequence[Option], goal: Goal) -> str:
    """How far apart segments must be for each study, where the plan varies that and asks about them."""
    if SEPARATION not in options[0].candidate.assumption or any(
        not MEASURES[name].finds_segments for name in goal
    ):
        return ""
    parts, aim = [], _goal(goal, options[0].estimates[0])
    alike = len({each.size for each in options}) == len(options)
    for option in sorted(options, key=lambda each: each.cost):
        rows = pd.DataFrame([found.row(goal) for found in option.estimates]).dropna(subset="meets_goal")
        met = rows.groupby(SEPARATION)["meets_goal"].all()  # under every other assumption
        apart = f"{met.idxmax():g}" if met.any() else f"more than {met.index.max():g}"
        parts.append(f"{apart} points for {f'{option.size:,} assessors' if alike else option}")
    return f"For a study that {aim}, segments must differ by {_joined(parts)}."


def _goal(goal: Goal, found: Estimates) -> str:
    bounds = {name: "at most" if MEASURES[name].lower_is_better else "at least" for name in goal}
    return _joined(_phrase(name, f"{bounds[name]} {MEASURES[name].text(goal[name])}", found) for name in goal)


def _phrase(name: str, value: str, found: Estimates) -> str:
    scenario = found.candidate.scenario
    plan = scenario.plan
    return MEASURES[name].phrase.format(
        value, difference=difference_of(scenario), margin=plan.margin, line_size=plan.launched
    )


def _joined(phrases: Iterable[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def _price(option: Option) -> str:
    if option.candidate.scenario.plan.costs == Costs():
        return f"or {option.cost:,.0f} servings"
    return f"at a cost of {option.cost:,.2f}".removesuffix(".00")


def _achieved(option: Option, goal: Goal) -> str:
    found, phrases, counts = option.weakest(goal), [], set()
    for name in dict.fromkeys([*goal, *found.candidate.scenario.plan.measures, "false_segments"]):
        if not np.isnan(estimate := found.estimate(name)).any():
            mean, low, high = map(MEASURES[name].text, estimate)
            phrases.append(_phrase(name, f"{mean} ({low} to {high})", found))
            counts.add(found.count(name))
    if not phrases:
        return ""
    under = ""
    if len(option.estimates) > 1:
        under = f" under the hardest assumption ({described(found.candidate.assumption)})"
    count = " to ".join(f"{each:,}" for each in sorted({min(counts), max(counts)}))
    return f"In {count} simulated studies{under}, it {_joined(phrases)}."


def _sureness(options: Sequence[Option], chosen: Option, goal: Goal) -> str:
    chances = all(MEASURES[name].kind == "chance" for name in goal)
    if chosen.lead(goal, surely=True) >= -NEAR_ENOUGH * chances:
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
    rough = f"on a rough check of {probed.estimates[0].replicates} replicates"
    if probed.lead(goal) >= 0:
        return f"{limit}{probed}, {_price(probed)}, would reach it {rough}. Add that to the plan to confirm."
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
    replicates = sum(found.replicates for found in estimates)
    return (
        f"An analysis failed in {errors.total():,} of {replicates:,} replicates, "
        f"most often with “{errors.most_common(1)[0][0]}” Measures are over the fits that worked, and none "
        f"counts towards the goal if more than {MOST_FAILED:.0%} failed."
    )
