"""A plan's power and false positives beside theory, and calibration beside the truth."""

import numpy as np
import pandas as pd
from scipy import stats

import panelsim
from analysis.real_studies import real_studies
from panelsim.scoring.pair import difference_of, with_difference

PANELS = 3000


def rejections(scenario):
    """How often the planned test of a pair, and the overall test, find a difference."""
    moved, pair = with_difference(scenario, difference_of(scenario))
    pair = [moved.products.names[each] for each in pair]
    found = (panelsim.compare(panelsim.simulate(moved, seed).responses) for seed in range(PANELS))
    return np.mean([(each.difference(*pair).p_value < 0.05, each.p_value < 0.05) for each in found], axis=0)


def power():
    noise = {"preset": "ideal", "inconsistency": 1.0, "clipping": False}
    for assessors, difference in ((20, 0.5), (60, 0.5), (60, 0.0)):
        panel = {"assessors": assessors, "personal": 0, "behaviour": noise}
        scenario = panelsim.Scenario(products={"count": 2}, panel=panel, plan={"difference": difference})
        df, shift = assessors - 2, difference / np.sqrt(2 / assessors)
        exact = sum(stats.nct.sf(stats.t.isf(0.025, df), df, each) for each in (shift, -shift))
        print(f"{assessors} assessors, {difference} apart: {rejections(scenario)[0]:.3f}; exact {exact:.3f}")


def false_positives():
    equal = {"panel.means": [6.1] * 12, "plan.difference": 0, "panel.assessors": 120}
    twice = {"design.replicates": 2, "design.sessions": 2}
    for segments in (1, 3):
        for name, values in {"once": {}, "replicated": twice}.items():
            scenario = panelsim.load_scenario("bread").with_values(
                {**equal, **values, "panel.segments": segments}
            )
            print(f"{segments} segments, {name}: pair and overall", rejections(scenario).round(3))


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
    power()
    false_positives()
    calibration()
