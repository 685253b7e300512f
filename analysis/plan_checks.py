"""A plan's power beside counts and theory, the error rate of parity, and calibration beside the truth."""

import sys

import numpy as np
import pandas as pd
from scipy import stats

import panelsim
from analysis.real_studies import real_studies
from panelsim.scoring.pair import difference_of, with_difference

PANELS = 3000


def counted_power(scenario):
    moved, pair = with_difference(scenario, difference_of(scenario))
    pair = [moved.products.names[each] for each in pair]
    found = (panelsim.compare(panelsim.simulate(moved, seed).responses) for seed in range(PANELS))
    return np.mean([each.difference(*pair).p_value < 0.05 for each in found])


def power():
    noise = {"preset": "ideal", "inconsistency": 1.0, "clipping": False}
    textbook = {"products": {"count": 2}, "panel": {"personal": 0, "behaviour": noise}}
    consumers = {"products": {"count": 8}, "panel": {"segments": 2}, "design": {"per_assessor": 4}}
    for tables, assessors in ((textbook, 20), (textbook, 60), (consumers, 60), (consumers, 400)):
        plan = {"pair": ["P1", "P2"], "goal": {"power": 0}, "measures": ["power"]}
        scenario = panelsim.Scenario(
            **tables | {"panel": tables["panel"] | {"assessors": assessors}}, plan=plan
        )
        df, shift = assessors - 2, 0.5 / np.sqrt(2 / assessors)
        exact = stats.nct.sf(stats.t.isf(0.025, df), df, shift) if tables is textbook else np.nan
        planned, counted = panelsim.plan(scenario, jobs=1)["power"].item(), counted_power(scenario)
        print(f"{assessors} assessors: planned {planned:.3f}; counted {counted:.3f}; exact {exact:.3f}")


def parity(margin=0.4):
    """How often a product passes that is worse by just the margin. Real consumers are resampled, and
    the margin is then their own mean difference."""
    for name, ratings in real_studies().items():
        wide = ratings.pivot_table(
            index="assessor", columns="product", values="rating", observed=True
        ).dropna()
        if len(wide) < 100:
            continue
        rng, passed = np.random.default_rng(0), []
        for _ in range(PANELS):
            pair = wide.iloc[:, rng.choice(wide.shape[1], 2, replace=False)]
            worse, control = pair.mean().sort_values().index
            drawn = pair.sample(100, replace=True, random_state=rng).reset_index(drop=True)
            table = drawn.rename_axis("assessor").melt(value_name="rating", ignore_index=False).reset_index()
            found = panelsim.compare(table, control=control, margin=float(np.ptp(pair.mean())))
            passed.append(found.control.set_index("product")["not_worse"][worse])
        print(f"{name}: {np.mean(passed):.3f}")
    for assessors, each in ((40, 8), (150, 4)):
        base = panelsim.Scenario(
            products={"count": 8}, panel={"assessors": assessors}, design={"per_assessor": each}
        )
        moved, pair = with_difference(base, margin)
        control, worse = (moved.products.names[each] for each in pair)
        studies = (panelsim.simulate(moved, seed).responses for seed in range(PANELS))
        found = (panelsim.compare(each, control=control, margin=margin).control for each in studies)
        passed = [table.set_index("product")["not_worse"][worse] for table in found]
        print(f"{assessors} x {each} of 8: {np.mean(passed):.3f}")


def calibration(panels=20):
    bread, rows = panelsim.load_scenario("bread"), []
    for seed in range(panels):
        found = panelsim.calibrate(panelsim.simulate(bread.with_values({"seed": seed})).responses)
        behaviour, summary = found.scenario.panel.behaviour, found.summary()
        rows.append(
            {name: summary[name] for name in ("n_segments", "separation", "product_sd")}
            | {name: getattr(behaviour, name) for name in ("generosity", "scale_use")}
            | {
                name: getattr(behaviour, name).initial
                for name in ("inconsistency", "first_bonus", "contrast")
            }
        )
    print(pd.DataFrame(rows).agg(["mean", "std"]).round(2).to_string())
    for name, ratings in real_studies().items():
        found = panelsim.calibrate(ratings)
        fit, shares = found.fit.set_index("statistic").diff(axis=1)["simulated"], found.category_shares
        worst = (shares["study"] - shares["simulated"]).abs().max()
        print(
            name, fit.filter(["mean", "residual SD", "first sample"]).round(2).to_dict(), f"{100 * worst:.1f}"
        )


if __name__ == "__main__":
    for check in sys.argv[1:] or ["power", "parity", "calibration"]:
        globals()[check]()
