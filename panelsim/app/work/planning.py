"""A plan for the question on the screen, with its curves as they fill in."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from panelsim.app.work.commands import Finished, run_command
from panelsim.app.work.keeping import keep, kept_folder
from panelsim.app.work.scenarios import Source, open_scenario, write_scenario
from panelsim.app.workers import tell_page
from panelsim.report.command_options import SAVED


@dataclass(frozen=True)
class Curves:
    title: str
    goal: float
    is_share: bool
    series: dict[str, list[tuple[float, float, float, float]]]  # assessors, estimate, low, high


def run_plan(
    command: str, source: Source, question: dict[str, Any] | None, values: dict[str, Any], keep_in: Path
) -> Finished:
    """`question` takes the place of the scenario's own `[plan]`, and `values` are then set by dotted key."""
    from panelsim.planning.command import resume_from, watcher
    from panelsim.scenario.plan import USUAL_SEARCH

    scenario = open_scenario(source)
    if question is not None:
        fewest = max(scenario.products.count, USUAL_SEARCH[0])  # so that any block size connects them
        costs = {"costs": scenario.plan.costs} if scenario.plan.states("costs") else {}
        values = {"plan": question | {"search": [fewest, USUAL_SEARCH[1]]} | costs} | values
    if "design.per_assessor" in values and scenario.design.kind == "complete":
        values["design.kind"] = "balanced"
    scenario = scenario.with_values(values)
    text = write_scenario(scenario)
    watcher.set(lambda table: tell_page("curves", _curves(table, scenario)))
    resume_from.set(kept_folder(SAVED, keep_in))
    return keep(replace(run_command(command), scenario=text), "plan", keep_in)


def _curves(table: Any, scenario: Any) -> list[Curves]:
    from panelsim.planning.candidates import described
    from panelsim.planning.goals import goal_of
    from panelsim.scenario.measures import MEASURES

    varied = [key for key in scenario.plan.vary if key != "panel.assessors"]
    found = []
    for name, goal in goal_of([scenario]).items():
        curves = Curves(MEASURES[name].title, goal, MEASURES[name].kind != "amount", {})
        for row in table.dropna(subset=f"{name}_low").sort_values("assessors").to_dict("records"):
            label = described({key.split(".")[-1]: row[key] for key in varied})
            point = (row["assessors"], row[name], row[f"{name}_low"], row[f"{name}_high"])
            curves.series.setdefault(label, []).append(point)
        found += [curves] * bool(curves.series)
    return found
