"""Simulated consumers beside real ones: the same statistics, from ratings as observed after rounding."""

import numpy as np
import pandas as pd
from scipy.special import polygamma
from sklearn.metrics import adjusted_rand_score

import panelsim
from analysis.real_studies import real_studies
from analysis.shared import DATA
from panelsim.ratings.coded import code_ratings

PANELS = 100
# What public studies show, in points of the 9-point scale.
REAL_RANGES = {
    "mean": (5.2, 6.6),
    "product SD": (0.42, 1.01),
    "level SD": (0.69, 1.00),
    "residual SD": (1.33, 2.09),
    "first sample": (0.5, 1.0),
    "skew": (-1.05, -0.16),
    "scale use": (0.17, 0.27),
    "drift": (-0.08, -0.02),
    "contrast": (-0.24, 0.09),
}


def statistics(ratings: pd.DataFrame) -> dict[str, float]:
    """Other scales are stretched to 1 to 9. Order effects need the serving order."""
    coded = code_ratings(ratings)
    rating = 1 + 8 * (coded.rating - coded.scale.low) / (coded.scale.high - coded.scale.low)
    who, count = coded.assessor, np.bincount(coded.assessor)

    def within(columns):
        return columns - pd.DataFrame(columns).groupby(who).transform("mean").to_numpy().reshape(
            columns.shape
        )

    def fit(columns):
        return np.linalg.lstsq(within(columns), within(rating), rcond=1e-9)[0]

    products = np.eye(coded.n_products)[coded.product]
    effects = fit(products)
    adjusted = rating - effects[coded.product]
    squares = np.bincount(who, within(adjusted) ** 2)
    variance = squares.sum() / (len(rating) - coded.n_assessors - coded.n_products + 1)
    levels = np.bincount(who, adjusted) / count
    usable = (count > 2) & (squares > 0)
    log_sd = np.log(squares[usable] / (count[usable] - 1)) / 2
    by_chance = polygamma(1, (count[usable] - 1) / 2).mean() / 4
    figures = {
        "mean": rating.mean(),
        "product SD": effects.std(ddof=1),
        "level SD": np.sqrt(max(levels.var(ddof=1) - (variance / count).mean(), 0)),
        "residual SD": np.sqrt(variance),
        "skew": pd.Series(rating).skew(),
        "scale use": np.sqrt(max(log_sd.var(ddof=1) - by_chance, 0)),
    }
    if coded.position.any():
        first = coded.position == 1
        order = np.lexsort((coded.position, coded.session, who))
        before = np.zeros(len(rating))
        before[order[1:]] = effects[coded.product[order[:-1]]]
        figures["first sample"] = fit(np.column_stack([first, products]))[0]
        order_terms = [coded.position, before * ~first, first]
        figures["drift"], figures["contrast"] = fit(np.column_stack([*order_terms, products]))[:2]
    return figures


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


def ceiling(scenario: panelsim.Scenario) -> float:
    """The ARI of a Gaussian classifier that has learnt each segment from 50,000 labelled assessors."""
    large = scenario.with_values({"design.kind": "random", "panel.assessors": 50_000})
    tables = []
    for study in (panelsim.simulate(large, seed) for seed in (0, 1)):
        ratings = study.responses
        level = ratings["rating"] - ratings.groupby("position")["rating"].transform("mean")
        tables.append(
            (level.to_numpy().reshape(study.design.order.shape), study.design.order, study.assessors)
        )
    (known, served, labelled), (new, blocks, truth) = tables
    matrix = np.full((len(known), scenario.products.count), np.nan)
    np.put_along_axis(matrix, served, known, axis=1)
    new, blocks, scores = new[:5000], blocks[:5000], []
    for _, members in pd.DataFrame(matrix).groupby(labelled["segment"]):
        covariance = members.cov().to_numpy()[blocks[:, :, None], blocks[:, None, :]]
        gap = new - members.mean().to_numpy()[blocks]
        distance = (gap * np.linalg.solve(covariance, gap[..., None])[..., 0]).sum(axis=1)
        scores.append(distance + np.linalg.slogdet(covariance)[1] - 2 * np.log(len(members)))
    return adjusted_rand_score(truth["segment"][:5000], np.argmin(scores, axis=0))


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
        scores = [ceiling(bread.with_values({"seed": seed, "panel.separation": apart})) for seed in range(10)]
        print(
            f"Separation {apart}: a classifier that knows the truth reaches an ARI of {np.mean(scores):.2f}"
        )


if __name__ == "__main__":
    main()
