"""The report on a plan."""

import pandas as pd

from panelsim.panel.report import ASSUMPTION
from panelsim.planning.plan import StudyPlan
from panelsim.planning.plots import plot_against_cost
from panelsim.report.findings import Findings, Section
from panelsim.scenario.measures import MEASURES
from panelsim.scenario.plan import Costs
from panelsim.scoring.pair import difference_of

MOST_COLUMNS = 5

_CALIBRATED = (
    "The simulated people rate as the pilot's did. The answer holds for a study of people like them."
)
_CEILINGS = " Dotted lines show what knowing the true tastes would allow, which more assessors cannot raise."


def findings(plan: StudyPlan) -> Findings:
    table = plan.table
    main = next(iter(plan.goal))
    bars = "Each bar is a 95% interval, for the luck of the simulation."
    sections = [
        Section("What each study would achieve", bars + _CEILINGS * ("ari" in plan.computed), plan.plot())
    ]
    if len(set(plan.series)) > 1:  # otherwise it is the same curve again
        cost = "Cost is counted in servings." * (plan.scenario.plan.costs == Costs())
        sections.append(
            Section("What it costs", cost, plot_against_cost(table, plan.series, main, plan.goal))
        )
    sections.append(
        Section("The studies tried", "plan.csv has every measure with its interval.", table=_candidates(plan))
    )
    if table["failed"].any():
        errors = plan.replicates["error"].value_counts().rename("replicates").reset_index()
        sections.append(Section("Failed fits", "replicates.csv shows which they were.", table=errors))
    found = Findings.of(plan, "Study plan", sections, _method(plan))
    return found if plan.scenario.pilot else found.adding(ASSUMPTION)


def _candidates(plan: StudyPlan) -> pd.DataFrame:
    table = plan.table
    shown = table[
        ["assessors", *(key for key in plan.options[0].estimates[0].labels() if key != "panel.assessors")]
    ]
    shown = shown.rename(columns=lambda key: key.split(".")[-1].replace("_", " "))
    shown["servings" if plan.scenario.plan.costs == Costs() else "cost"] = table["cost"].round().astype(int)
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
        "power": f"Power is the chance that a planned two-sided test at {level} finds a difference between "
        f"two products whose expected marks, in this design, are {difference_of(scenario):.3g} apart.",
        "power_letters": "Power by letters is that chance when all pairs of products are tested at once, as "
        "the letters in a table of means do. Go by it if you cannot name the pair before the study.",
        "parity": f"Parity is shown by a one-sided test at {level}, as in a comparison with a control.",
    }
    return [
        f"Each candidate was simulated up to {scenario.plan.replicates:,} times, and fewer once it was "
        f"clearly above or below the goal. The products and the segments' tastes were {tastes}. Every "
        "replicate has new assessors and noise, the same ones for all candidates, and is analysed as real "
        "ratings would be.",
        *(text for name, text in by_measure.items() if name in plan.computed),
        *[_CALIBRATED] * bool(scenario.pilot),
    ]
