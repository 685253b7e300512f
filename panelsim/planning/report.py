"""The report on a plan."""

import pandas as pd

from panelsim.panel.report import ASSUMPTION
from panelsim.planning.plan import StudyPlan
from panelsim.planning.plots import plot_against_cost
from panelsim.report.findings import Findings, Section
from panelsim.scenario.measures import MEASURES
from panelsim.scoring.replicate import difference_of


def findings(plan: StudyPlan) -> Findings:
    table = plan.table
    main = next(iter(plan.goal))
    sections = [
        Section(
            "What each study would achieve",
            "Bars are 95% Monte Carlo intervals. Dotted lines show the recovery that knowing the true tastes "
            "would allow, which more assessors cannot raise.",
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
    return Findings.of(plan, "Study plan", sections, [*_method(plan), ASSUMPTION])


def _candidates(plan: StudyPlan) -> pd.DataFrame:
    table = plan.table
    shown = table[["assessors", *(key for key in plan.scenario.plan.vary if key != "panel.assessors")]]
    shown = shown.rename(columns=lambda key: key.split(".")[-1].replace("_", " "))
    shown = shown.assign(cost=table["cost"].round().astype(int))
    for name in dict.fromkeys([*plan.goal, "ari", "false_segments", "power", "best_product"]):
        if table[name].notna().any():
            shown[MEASURES[name].title.lower()] = table[name].map(MEASURES[name].text, na_action="ignore")
    shown = shown.rename(columns={"recovery (ari)": "ARI"})
    return shown.assign(failed=table["failed"], **{"meets goal": table["meets_goal"]})


def _method(plan: StudyPlan) -> list[str]:
    scenario = plan.scenario
    tastes = "drawn anew each time" if scenario.plan.redraw else "kept fixed"
    return [
        f"Each candidate was simulated {scenario.plan.replicates:,} times, with the products and the "
        f"segments' tastes {tastes}. Every replicate has new assessors and noise, the same ones for all "
        "candidates, and is analysed exactly as real ratings would be.",
        "False segments are counted on a panel with no segments but the same product means, variances "
        "and correlations. Power is the chance that a planned two-sided test at "
        f"{100 * scenario.analysis.alpha:g}% parts two products whose true means are "
        f"{difference_of(scenario):.3g} apart, unless the plan varies that.",
    ]
