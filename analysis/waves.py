"""What waves gain, and whether the analyses stay honest after them.

python -m analysis.waves [replay] [saving] [lines] [honesty] [advice] [speed]
"""

import sys
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

import panelsim
from analysis.real_studies import real_studies
from analysis.shared import cpu_seconds
from panelsim.lines.launch import launch_from
from panelsim.lines.markets import ROUGH_REFITS

FIXED_SIZES = (120, 200, 360)


def replayed(study: pd.DataFrame, sizes: list[int], seed: int) -> pd.DataFrame:
    """Real consumers, drawn with replacement, who show only the 4 products that they are served."""
    rng, ratings = np.random.default_rng(seed), None
    for size in sizes:
        design = panelsim.design(list(study), 4, size, after=ratings, seed=seed)
        people = rng.integers(len(study), size=size)
        wave = pd.DataFrame(
            {
                "assessor": design.assessors.repeat(4),
                "product": study.columns[design.order.ravel()],
                "rating": study.to_numpy()[people[:, None], design.order].ravel(),
            }
        )
        ratings = pd.concat([ratings, wave])
    return ratings


def replay(replays: int = 2500) -> None:
    studies = real_studies()
    for name in ("cocktails", "perfumes"):
        study = (
            studies[name].astype({"product": str}).pivot(index="assessor", columns="product", values="rating")
        )
        loss = study.mean().max() - study.mean()
        for sizes in ([120], [240], [40] * 3, [32] * 3):
            picks = [panelsim.compare(replayed(study, sizes, seed)).best for seed in range(replays)]
            print(f"{name}, {sizes}: loss {loss[picks].mean():.3f} ± {loss[picks].sem():.3f}", flush=True)


def scenario(products: int, each: int, assessors: int, waves: int, seed: int, line: int = 1, **panel):
    return panelsim.Scenario(
        seed=seed,
        products={"count": products},
        panel={"assessors": assessors, **panel},
        design={"per_assessor": each, "waves": waves},
        plan={"line_size": line},
    )


def worth(losses: pd.DataFrame) -> str:
    """The size of one design that loses as much as the waves in the last column, with a 90% range."""

    def size(means: np.ndarray) -> float:
        slope, level = np.polyfit(np.log(FIXED_SIZES), np.log(means[:-1]), 1)
        return float(np.exp((np.log(means[-1]) - level) / slope))

    rng, values = np.random.default_rng(0), losses.to_numpy()
    low, high = np.quantile([size(rng.choice(values, len(values)).mean(0)) for _ in range(400)], [0.05, 0.95])
    shown = " | ".join(f"{each:.3f}" for each in values.mean(0))
    return f"{shown} | {size(values.mean(0)):.0f} ({low:.0f} to {high:.0f})"


def saving(markets: int = 100, panels: int = 6) -> None:
    print("products, each | loss: one design of 120, 200, 360; 3 waves of 40 | the waves are worth")
    for products, each in ((8, 4), (8, 6), (12, 4), (16, 4), (30, 4)):
        losses = []
        for market in range(markets):
            plans = [scenario(products, each, size, 1, market) for size in FIXED_SIZES]
            plans.append(scenario(products, each, 120, 3, market))
            loss = pd.Series(plans[0].product_means.max() - plans[0].product_means, plans[0].products.names)
            for seed in range(market * panels, (market + 1) * panels):
                losses.append(
                    [loss[panelsim.compare(panelsim.simulate(p, seed).responses).best] for p in plans]
                )
        print(f"{products}, {each} | {worth(pd.DataFrame(losses))}", flush=True)


def lines(markets: int = 100, panels: int = 3) -> None:
    """Three segments, 12 products, 4 each. A pair's value is the mean of each person's better liked."""
    losses, covered = [], []
    for market in range(markets):
        plans = [scenario(12, 4, size, 1, market, segments=3) for size in (120, 240)]
        plans += [scenario(12, 4, 120, 3, market, line, segments=3) for line in (1, 2)]
        liking = panelsim.simulate(
            plans[0].with_values({"panel.assessors": 20_000, "design.kind": "random"})
        ).liking
        value = {
            frozenset(pair): liking[list(pair)].to_numpy().max(axis=1).mean()
            for pair in combinations(liking, 2)
        }
        for seed in range(market * panels, (market + 1) * panels):
            studies = (panelsim.compare(panelsim.simulate(each, seed).responses) for each in plans)
            found = [launch_from(each, None, 2, refits=ROUGH_REFITS) for each in studies]
            values = [value[frozenset(each.line(2))] for each in found]
            losses.append(max(value.values()) - np.array(values))
            gains = values - liking.mean()[[each.line(1)[0] for each in found]].to_numpy()
            ends = np.array([each.gains.loc[1, ["low", "high"]] for each in found])
            covered.append((ends[:, 0] <= gains) & (gains <= ends[:, 1]))
    columns = ["one design of 120", "of 240", "3 waves of 40 aimed at a winner", "at a pair"]
    print(
        pd.DataFrame(losses, columns=columns)
        .agg(["mean", "sem"])
        .T.assign(gain_covered=np.mean(covered, axis=0))
        .round(3)
    )


def honesty(panels: int = 1000) -> None:
    print("Seen as waves | false overall, any pair, one pair; winner missed | the same uncorrected")
    for products, each, assessors, waves in (
        (4, 2, 120, 3),
        (8, 4, 120, 2),
        (16, 4, 120, 3),
        (12, 3, 144, 6),
        (30, 4, 180, 3),
    ):
        equal, rows = scenario(products, each, assessors, waves, 0, product_sd=0), []
        for seed in range(panels):
            ratings = panelsim.simulate(equal, seed).responses
            found = [panelsim.compare(ratings), panelsim.compare(ratings, waves=False)]
            rows.append([found[0].waves, *(e for one in found for e in errors(one, equal.product_means[0]))])
        print((products, each, assessors, waves), np.mean(rows, axis=0).round(3), flush=True)


def errors(found, truth: float) -> list[bool]:
    low, high = found.means.loc[0, ["low", "high"]]
    pair = found.difference("P1", "P2").p_value
    return [found.p_value < 0.05, found.differ.any(), pair < 0.05, not low <= truth <= high]


def advice(markets: int = 150, panels: int = 6) -> None:
    """How the stated chance and loss compare with the truth, after two waves of 60 on 12 products."""
    rows = []
    for market in range(markets):
        plan = scenario(12, 4, 120, 2, market)
        loss = pd.Series(plan.product_means.max() - plan.product_means, plan.products.names)
        for seed in range(market * panels, (market + 1) * panels):
            said = panelsim.design(assessors=4, after=panelsim.simulate(plan, seed).responses).summary()
            lost = loss[said["choice_so_far"][0]]
            rows.append([said["settled"], said["chance_right"], lost == 0, said["expected_loss"], lost])
    table = pd.DataFrame(rows, columns=["settled", "stated chance", "right", "stated loss", "loss"])
    print(
        table.groupby("settled").mean().assign(share=table["settled"].value_counts(normalize=True)).round(3)
    )


def speed() -> None:
    for products, each, assessors in ((16, 4, 40), (30, 6, 400), (100, 8, 4000)):
        ratings = panelsim.simulate(scenario(products, each, assessors, 1, 0)).responses
        winner, pair = (
            cpu_seconds(partial(panelsim.design, None, each, assessors, after=ratings, line_size=size), 2)
            for size in (1, 2)
        )
        print(f"{assessors} assessors, {each} of {products}: {winner:.3f} s, or for a pair {pair:.2f} s")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (replay, saving, lines, honesty, advice, speed)}
    for part in sys.argv[1:] or parts:
        parts[part]()
