"""The report on a plan."""

import pandas as pd

from panelsim.panel.report import ASSUMPTION
from panelsim.planning.plan import StudyPlan
from panelsim.planning.plots import plot_against_cost
from panelsim.report.findings import Findings, Section
from panelsim.scenario.measures import MEASURES
from panelsim.scoring.pair import difference_of

MOST_COLUMNS = 5

_CALIBRATED = (
    "The simulated people rate as the pilot's did. The answer holds for a study of people like them."
)
_CEILINGS = " Dotted lines show what knowing the true tastes would allow, which more assessors cannot raise."


def findings(plan: StudyPlan) -> Findings:
    table = plan.table
    main = next(iter(plan.goal))
    sections = [
        Section(
            "What each study would achieve",
            "Bars are 95% Monte Carlo intervals." + _CEILINGS * ("ari" in plan.computed),
            plan.plot(),
        ),
        Section(
            "What it costs",
            "Cost is in servings unless the scenario states costs.",
            plot_against_cost(table, plan.series, main, MEASURES[main].title, plan.goal),
        ),
        Section("The candidates", "plan.csv has every measure with its interval.", table=_candidates(plan)),
    ]
    if table["failed"].any():
        errors = plan.replicates["error"].value_counts().rename("replicates").reset_index()
        sections.append(Section("Failed fits", "replicates.csv shows which they were.", table=errors))
    return Findings.of(plan, "Study plan", sections, _method(plan))


def _candidates(plan: StudyPlan) -> pd.DataFrame:
    table = plan.table
    shown = table[
        ["assessors", *(key for key in plan.options[0].estimates[0].labels() if key != "panel.assessors")]
    ]
    shown = shown.rename(columns=lambda key: key.split(".")[-1].replace("_", " "))
    shown = shown.assign(cost=table["cost"].round().astype(int))
    for name in plan.computed[:MOST_COLUMNS]:
        title = MEASURES[name].title
        shown[title[0].lower() + title[1:]] = table[name].map(MEASURES[name].text, na_action="ignore")
    return shown.assign(
        replicates=table["replicates"], failed=table["failed"], **{"meets goal": table["meets_goal"]}
    )


def _method(plan: StudyPlan) -> list[str]:
    scenario = plan.scenario
    tastes = "drawn anew each time" if scenario.plan.redraw else "kept fixed"
    level = f"{100 * scenario.analysis.alpha:g}%"
    by_measure = {
        "false_segments": "False segments are counted on a panel with no segments but the same product "
        "means, variances and correlations.",
        "power": f"Power is the chance that a planned two-sided test at {level} parts two products whose "
        f"expected marks, in the scenario's own design, are {difference_of(scenario):.3g} apart.",
        "parity": f"Parity is shown by a one-sided test at {level}, as compare --control makes it.",
    }
    return [
        f"Each candidate was simulated up to {scenario.plan.replicates:,} times, and less once it was "
        f"clearly above or below the goal. The products and the segments' tastes were {tastes}. Every "
        "replicate has new assessors and noise, the same ones for all candidates, and is analysed as real "
        "ratings would be.",
        *(text for name, text in by_measure.items() if name in plan.computed),
        _CALIBRATED if scenario.pilot else ASSUMPTION,
    ]
