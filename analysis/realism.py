"""Simulated consumers beside real ones: the same statistics, from ratings as observed after rounding."""

from dataclasses import replace

import numpy as np
import pandas as pd

import panelsim
from analysis.real_studies import real_studies
from analysis.shared import DATA
from panelsim.calibration.calibrate import readable
from panelsim.calibration.statistics import measure
from panelsim.ratings.coded import code_ratings
from panelsim.scoring.ceiling import ceiling

PANELS = 100
# What public studies show, in points of the 9-point scale.
REAL_RANGES = {
    "mean": (5.2, 6.6),
    "product SD": (0.42, 1.01),
    "level SD": (0.69, 1.00),
    "residual SD": (1.33, 2.09),
    "first sample": (0.5, 1.0),
    "skew": (-1.05, -0.16),
    "scale use SD": (0.17, 0.27),
    "drift": (-0.08, -0.02),
    "contrast": (-0.24, 0.09),
}


def statistics(ratings: pd.DataFrame) -> dict[str, float]:
    """Other scales are stretched to 1 to 9. Order effects need the serving order."""
    coded = code_ratings(ratings)
    rating = 1 + 8 * (coded.rating - coded.scale.low) / (coded.scale.high - coded.scale.low)
    figures = readable(measure(replace(coded, rating=rating))) | {"skew": pd.Series(rating).skew()}
    return {name: value for name, value in figures.items() if np.isfinite(value)}


def simulated(scenario: panelsim.Scenario, panels: int = PANELS) -> pd.DataFrame:
    """Each panel has its own products, tastes and people."""
    studies = (panelsim.simulate(scenario.with_values({"seed": seed})) for seed in range(panels))
    return pd.DataFrame([statistics(study.responses) for study in studies])


def retest(scenario: panelsim.Scenario) -> tuple[float, float]:
    """The correlation between two sittings' ratings of a product, and the share that are identical."""
    twice = {"design.replicates": 2, "design.sessions": 2, "design.kind": "random", "panel.assessors": 5000}
    ratings = panelsim.simulate(scenario.with_values(twice)).responses
    pairs = ratings.pivot(index=["assessor", "product"], columns="session", values="rating")
    return pairs[1].corr(pairs[2]), (pairs[1] == pairs[2]).mean()


def best_ari(scenario: panelsim.Scenario) -> float:
    large = scenario.with_values({"design.kind": "random", "panel.assessors": 12_000})
    return ceiling([panelsim.simulate(large)])["ari_ceiling"]


def main() -> None:
    bread = panelsim.load_scenario("bread")
    panels = simulated(bread)[list(REAL_RANGES)]
    low, high = np.transpose(list(REAL_RANGES.values()))
    rows = {
        "real range, low": low,
        "real range, high": high,
        "consumer, mean": panels.mean(),
        "consumer, lowest": panels.min(),
        "consumer, highest": panels.max(),
        "share of panels in range": ((panels >= low) & (panels <= high)).mean(),
        "consumer, no segments": simulated(bread.with_values({"panel.segments": 1}), 20).mean(),
        "strong-fatigue": simulated(bread.with_values({"panel.behaviour": "strong-fatigue"}), 20).mean(),
    }
    if DATA.is_dir():
        rows |= {name: statistics(ratings) for name, ratings in real_studies().items()}
    table = pd.DataFrame({name: pd.Series(row, panels.columns) for name, row in rows.items()}).T
    print(table.round(2).to_string(na_rep="–"))
    shares = panelsim.simulate(bread.with_values({"panel.assessors": 10_000})).responses["rating"]
    print("Share of each category:", shares.value_counts(normalize=True).sort_index().round(2).tolist())
    print("Retest correlation {:.2f}; identical ratings {:.2f}".format(*retest(bread)))
    for apart in (2.0, 1.5):
        scores = [
            best_ari(bread.with_values({"seed": seed, "panel.separation": apart})) for seed in range(10)
        ]
        print(
            f"Separation {apart}: a classifier that knows the truth reaches an ARI of {np.mean(scores):.2f}"
        )


if __name__ == "__main__":
    main()
