"""The studies that a plan compares."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from panelsim.designs.counting import NOTHING
from panelsim.designs.design import Design
from panelsim.panel.study import simulate
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_CANDIDATES, MAX_REPLICATES, check_limit
from panelsim.runtime.own_code import code_of
from panelsim.scenario.plan import QUESTIONS, Costs
from panelsim.scenario.scenario import Scenario
from panelsim.scoring import doubt
from panelsim.scoring.pair import difference_of, with_difference

Values = Mapping[str, Any]  # by dotted key

SIZE, EACH, SEPARATION = "panel.assessors", "design.per_assessor", "panel.separation"
WAVES = "design.waves"
FOLLOWS = 0.1  # points of the 9-point scale
_NOT_IN_A_REPLICATE = ("replicates", "vary", "goal", "costs", "search", "measures", "models")
_SITTING_KEYS = {EACH, "design.sessions", "design.replicates"}


def is_assumption(key: str) -> bool:
    """True of what a scientist guesses about people, as opposed to what they choose about the study."""
    return key in ("seed", *QUESTIONS) or (key.split(".")[0] == "panel" and key != SIZE)


def combinations(scenario: Scenario, assumptions: bool) -> list[Values]:
    """Every combination of the varied assumptions, or else of the varied choices."""
    plan, vary = scenario.plan, dict(scenario.plan.vary)
    if scenario.design.waves > 1:  # always priced beside a fixed design
        vary.setdefault(WAVES, (1, scenario.design.waves))
    count = math.prod(map(len, vary.values()))
    check_limit(count, MAX_CANDIDATES, "candidate studies")
    check_limit(count * plan.replicates, MAX_REPLICATES, "replicates")
    varied = {key: values for key, values in vary.items() if is_assumption(key) == assumptions}
    return [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]


def shown(value: Any) -> Any:
    """A varied value as it stands in a table's cell."""
    return json.dumps(value, default=repr) if not isinstance(value, int | float | str) else value


def described(values: Values) -> str:
    return ", ".join(f"{key} = {shown(value)}" for key, value in values.items())


@contextmanager
def _naming(values: Values) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In plan.vary, with {described(values)}: {error}" if values else error) from None


def varied(base: Scenario, values: Values) -> Scenario:
    """Stated marks belong to the scenario's own sitting. Meeting them anew in each would hide fatigue."""
    pinned = base.panel.sitting is None and _SITTING_KEYS & values.keys()
    with _naming(values):
        scenario = base.with_values(
            {"panel.sitting": max(base.ballot.protocol.sittings), **values} if pinned else values
        )
        if scenario.population and (scenario.plan.pair or scenario.plan.difference is not None):
            with_difference(scenario, difference_of(scenario))
    return scenario


@dataclass(frozen=True, eq=False)
class Candidate:
    choice: Values
    assumption: Values
    scenario: Scenario
    design: Design
    own: Mapping[str, Any]  # a user's own assessors or scheduler

    @classmethod
    def of(
        cls, base: Scenario, choice: Values, assumption: Values, own: Mapping[str, Any], errors: float = 0
    ) -> Candidate:
        """Whatever cannot work is refused here, before any replicate runs.

        `errors` makes the people harder to study than the pilot showed, by so many standard errors.
        """
        scenario = varied(base, values := {**choice, **assumption})
        scenario = doubt.extreme(scenario, errors) if errors else scenario
        with _naming(values):
            return cls(choice, assumption, scenario, scenario.serving_plan(), own)

    @property
    def fixed_design(self) -> Design | None:
        """None where each replicate has a design of its own."""
        design = self.scenario.design
        redrawn = (
            design.redrawn or "scheduler" in self.own or (design.needs_profile and self.scenario.plan.redraw)
        )
        return None if redrawn else self.design

    @cached_property
    def sizes(self) -> dict[str, float]:
        """With no costs stated, a study costs its servings."""
        scenario, servings = self.scenario, int((self.design.order != NOTHING).sum())
        costs = scenario.plan.costs if scenario.plan.costs != Costs() else Costs(serving=1)
        people = scenario.panel.assessors
        cost = people * (costs.assessor + scenario.design.sessions * costs.sitting) + servings * costs.serving
        each = scenario.design.per_assessor
        return {"assessors": people, "per_assessor": each, "servings": servings, "cost": cost}

    def gap_for_own_assessors(self, difference: float) -> float | None:
        """How far apart the pair is for a user's own tastes, if they do not follow the scenario's means."""
        if "assessors" not in self.own:
            return None
        moved, pair = with_difference(self.scenario, difference)
        means = simulate(moved, 0, design=self.fixed_design, **self.own).product_means
        first, second = (means - moved.product_means)[pair]
        return difference + first - second if abs(first - second) > FOLLOWS * moved.scale.unit else None

    @cached_property
    def digest(self) -> str:
        """Of everything that a replicate depends on, the contents of files included."""
        settings, design = self.scenario.settings(), self.design
        for key in _NOT_IN_A_REPLICATE:
            del settings["plan"][key]
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
        for part in (design.order, design.session, design.position):
            digest.update(part.tobytes())
        if self.own:  # their ratings also answer to any helpers, settings and files that the code uses
            digest.update(repr([list(code_of(each)) for each in self.own.values()]).encode())
            ratings = simulate(self.scenario, 0, design=self.fixed_design, **self.own).responses
            digest.update(ratings["rating"].to_numpy().tobytes())
        return digest.hexdigest()[:32]
