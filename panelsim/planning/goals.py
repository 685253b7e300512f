"""What a plan asks for, and the refusal of a question that has no answer."""

from collections.abc import Sequence

from panelsim.planning.estimates import Goal
from panelsim.runtime.errors import InputError
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.scenario import Scenario

USUAL_GOAL = 0.8


def goal_of(candidates: Sequence[Scenario]) -> Goal:
    """The stated one, or else the first usual one that applies."""
    usual = (
        name
        for name in ("parity", "right_count", "power")
        for each in candidates
        if not MEASURES[name].lacks(each)
    )
    return dict(candidates[0].plan.goal) or {next(usual): USUAL_GOAL}


def asked_for(scenario: Scenario) -> list[str]:
    """The measures to compute beyond those of the goal."""
    return [*scenario.plan.measures, *["model_rmse"] * scenario.plan.models]


def check_goal(goal: Goal, candidates: Sequence[Scenario]) -> None:
    plan = candidates[0].plan
    keys = {"model_rmse": "plan.models"} if plan.models else {}
    for name, key in (keys | {name: f"plan.goal.{name}" for name in goal}).items():
        lacks = [MEASURES[name].lacks(each) for each in candidates]
        if all(lacks):
            raise InputError(f"{key} {lacks[0]}.")
        if name in plan.goal or (plan.search and name in goal):
            empty = [
                lack or MEASURES[name].why_empty(each, goal[name])
                for lack, each in zip(lacks, candidates, strict=True)
            ]
            if all(empty):
                raise InputError(f"{key} {empty[lacks.index(None)]}.")
        if not MEASURES[name].can_be_a_goal:
            raise InputError(
                f"{key} cannot be a goal, since it does not say how good a study is. Put it in plan.measures."
            )
    if plan.search and list(goal) == ["false_segments"]:
        raise InputError(
            "A search for false_segments alone would pick the smallest panel, which is too small to find "
            "anything. Add a goal such as right_count or power."
        )
    if plan.search and candidates[0].design.file:
        raise InputError("plan.search cannot resize the design in design.file. Remove one of the two.")
