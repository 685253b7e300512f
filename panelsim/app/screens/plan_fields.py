"""What the fields of the Plan screen ask for."""

from typing import Any

from panelsim.app.folder import File
from panelsim.app.jobs import Job, Request
from panelsim.app.parts import ratings, scenarios
from panelsim.app.parts.tab import Tab
from panelsim.app.work.commands import OUT, SCENARIO, command_line
from panelsim.app.work.planning import run_plan
from panelsim.app.work.scenarios import Source
from panelsim.runtime.errors import InputError

SEEKING_SEGMENTS = "find_segments.toml"  # calibrate writes it for a pilot that shows none
QUESTIONS = {
    "power": "Do two products differ?",
    "parity": "Is a new product no worse?",
    "right_count": "Which segments are there?",
    "launch_loss": "What should we launch?",
    "own": "The scenario's own question",
}
COSTS = {"assessor": "An assessor", "sitting": "A sitting", "serving": "A serving"}
_FIELDS = {
    **{f"plan.costs.{key}": f"plan_{key}_cost" for key in COSTS},
    "plan.replicates": "plan_replicates",
}
_QUESTION_FIELDS = {
    **{f"plan.{key}": f"plan_{key}" for key in ("difference", "margin", "line_size")},
    "plan.goal.launch_loss": "plan_loss",
    "design.per_assessor": "plan_per_assessor",
}
_FACT_FIELDS = {
    "products.count": "plan_products",
    "scale.high": "plan_points",
    "panel.segments": "plan_segments",
    "panel.separation": "plan_separation",
}


def fields(tab: Tab) -> dict[str, str]:
    """The field behind each scenario key that the screen sets."""
    asked = {} if tab["plan_question"] == "own" else _QUESTION_FIELDS
    return _FIELDS | asked | (_FACT_FIELDS if tab["plan_source"] == "fields" else {})


def calibration(tab: Tab, pilot: ratings.Ratings) -> Job | None:
    """It starts as soon as the pilot has been read."""
    if not ((sheet := pilot.sheet()) and sheet.read_as):
        return None
    return tab.desk.jobs.of(pilot.calibration())


def recommended(job: Job | None) -> dict[str, Any] | None:
    """The Design screen's fields for the study that a finished plan recommends, if they can describe it."""
    if not (job and job.state() == "done" and (row := job.outcome.summary["recommended"])):
        return None
    inputs = job.outcome.summary["inputs"]
    varied = {key.removeprefix("design."): value for key, value in row.items() if key.startswith("design.")}
    served = inputs["design"] | varied
    if served["waves"] > 1 or served["file"] or served["kind"] not in ("balanced", "complete"):
        return None
    if any(key.startswith("products") for key in row):
        return None
    study = {key: served[key] or "" for key in ("sessions", "replicates", "reference", "warm_up")}
    study |= {key: row[key] for key in ("assessors", "per_assessor")}
    return study | {"products": "\n".join(inputs["products"]["names"])}


def ask(tab: Tab, pilot: ratings.Ratings) -> Request:
    goal = tab["plan_question"]
    question = None if goal == "own" else _question(tab, goal)
    source: Source
    if tab["plan_source"] == "fields":
        source, files = _facts(tab, goal), tuple[File, ...]()
    else:
        files = (
            (_fitted(tab, pilot, goal),) if tab["plan_source"] == "pilot" else scenarios.chosen(tab, "plan")
        )
        source = files[0].name
        if source == SEEKING_SEGMENTS and tab["plan_source"] == "pilot":
            question = None
    values = {key: tab[field] for key, field in _FIELDS.items()}
    if tab["plan_source"] == "fields" and goal in ("right_count", "launch_loss"):
        values["plan.redraw"] = True  # the facts do not say how close the best products are
    if question is None and goal == "right_count":
        values["plan.goal"] = _question(tab, goal)["goal"]
    if goal != "own":
        values["design.per_assessor"] = tab["plan_per_assessor"]
    typed = {key: value for key, value in values.items() if value is not None}
    arguments = (command_line("plan", SCENARIO), source, question, typed, tab.desk.keep_in)
    return Request(run_plan, arguments, files, title=QUESTIONS[goal])


def _needed(tab: Tab, field: str) -> Any:
    if (value := tab[f"plan_{field}"]) is None:
        raise InputError(f"Fill in “{tab.desk.labels[f'plan_{field}']}”.")
    return value


def _question(tab: Tab, goal: str) -> dict[str, Any]:
    if goal == "launch_loss":
        return {"line_size": _needed(tab, "line_size"), "goal": {goal: _needed(tab, "loss")}}
    if not 1 < (chance := _needed(tab, "chance")) < 100:
        raise InputError("The chance wanted is a percentage below 100, such as 80.")
    keys = {"power": ["difference"], "parity": ["margin"]}.get(goal, [])
    return {key: _needed(tab, key) for key in keys} | {"goal": {goal: chance / 100}}


def _facts(tab: Tab, goal: str) -> dict[str, Any]:
    if goal == "own":
        raise InputError("A few facts bring no question of their own. Choose one of the others.")
    panel = {"assessors": 100}
    if goal in ("right_count", "launch_loss") and _needed(tab, "segments") != 1:
        panel |= {key: _needed(tab, key) for key in ("segments", "separation")}
    scale = {"low": 1, "high": _needed(tab, "points")}
    return {"products": {"count": _needed(tab, "products")}, "panel": panel, "scale": scale}


def _fitted(tab: Tab, pilot: ratings.Ratings, goal: str) -> File:
    pilot.calibration()  # which says what is lacking
    if not ((job := calibration(tab, pilot)) and job.state() == "done"):
        raise InputError("The simulated people have not been fitted to the pilot yet.")
    name = SEEKING_SEGMENTS if goal == "right_count" and SEEKING_SEGMENTS in job.outcome.files else SCENARIO
    return File(name, job.folder / OUT / name)
