import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panelsim
from analysis import shapes
from analysis.shapes import shaped_study
from panelsim.lines.choosing import best_lines
from panelsim.lines.markets import _means


def columns(names):
    return [int(name[1:]) - 1 for name in names]


def value(study, names):
    return study.market[:, columns(names)].max(axis=1).mean()


@pytest.fixture(scope="module")
def opposite():
    study = shaped_study(shapes.OPPOSITE, 0, assessors=600)
    return study, panelsim.launch(study.ratings)


@given(st.integers(0, 999), st.integers(2, 11), st.integers(0, 2))
def test_the_search_finds_what_trying_every_line_does(seed, products, kept):
    liking, keep = np.random.default_rng(seed).normal(size=(products, 40)), tuple(range(kept))
    for size, (line, *_) in enumerate(best_lines(liking, min(products, 5), keep), 1):
        allowed = [
            each for each in combinations(range(products), size) if {*each} <= {*keep} or {*keep} <= {*each}
        ]
        assert line == max(allowed, key=lambda each: liking[list(each)].max(axis=0).mean())


def test_a_minority_gets_its_own_product(opposite):
    study, found = opposite
    best = max(study.market[:, list(pair)].max(axis=1).mean() for pair in combinations(range(8), 2))
    assert value(study, found.line(2)) == pytest.approx(best, abs=0.03)
    gain, stated = value(study, found.line(2)) - value(study, found.line(1)), found.gains.iloc[1]
    assert stated["low"] < gain < stated["high"] < stated["low"] + 0.7
    assert found.advised_size == 2 and "2 products are enough" in str(found)
    assert f"liked {stated['gain']:.2f} points more than '{found.line(1)[0]}' alone" in str(found)


def test_shares_liking_and_reach_are_the_markets(opposite):
    study, found = opposite
    pair, stated = found.lines[found.lines["size"] == 2], found.gains.iloc[1]
    liking = study.market[:, columns(pair["product"])]
    assert pair["share"].to_numpy() == pytest.approx(
        np.bincount(liking.argmax(axis=1)) / len(liking), abs=0.04
    )
    assert stated["liking"] == pytest.approx(liking.max(axis=1).mean(), abs=0.2)
    assert stated["reach"] == pytest.approx(np.mean(liking.max(axis=1) >= 7), abs=0.08)
    for rival in found.alternatives[found.alternatives["size"] == 2].itertuples():
        loss = value(study, pair["product"]) - value(study, rival.line.split(" + "))
        assert rival.loss == pytest.approx(loss, abs=0.2) and (rival.chance_better < 0.05 or loss < 0.25)


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_not_taken_for_a_second_taste(seed):
    found = panelsim.launch(shaped_study(shapes.ALIKE, seed, assessors=120).ratings, size=2)
    assert found.advised_size == 1 and found.gains["low"][1] <= 0 and found.gains["gain"][1] < 0.15
    assert "One product is enough" in str(found) and "the gains leave it out" in str(found)


def test_noisy_products_are_not_taken_for_divisive_ones():
    ratings = shaped_study(shapes.ALIKE, 0, noise=0.7).ratings
    extra = np.random.default_rng(0).normal(0, 1.8, len(ratings)) * ratings["product"].isin(["P2", "P5"])
    found = panelsim.launch(ratings.assign(rating=(ratings["rating"] + extra).round().clip(1, 9)), size=2)
    assert found.advised_size == 1 and found.gains["gain"][1] < 0.2


def test_incomplete_blocks_of_many_products():
    study = shaped_study(shapes.FLAT, 0, assessors=700, products=100, each=12)
    found = panelsim.launch(study.ratings, size=2)
    assert found.gains["gain"][1] == pytest.approx(
        value(study, found.line(2)) - value(study, found.line(1)), abs=0.35
    )
    assert found.advised_size == 2


def test_replicates_bring_private_liking_into_the_gain():
    def private(rng, people, products):
        return rng.normal(5.5, 0.9, (people, products))

    once, twice = (shaped_study(private, 0, replicates=count) for count in (1, 2))
    assert panelsim.launch(once.ratings, size=2).gains["gain"][1] < 0.2
    found = panelsim.launch(twice.ratings, size=2)
    assert found.gains["gain"][1] == pytest.approx(
        value(twice, found.line(2)) - value(twice, found.line(1)), abs=0.1
    )
    assert "gains include" in str(found)


def test_a_lead_that_is_only_luck_is_drawn_in():
    rng, count = np.random.default_rng(0), 40
    truth = rng.normal(0, 0.1, count)
    seen = truth + rng.normal(0, 0.3, count)
    draws = _means(seen, 2 * 0.3**2 * (1 - np.eye(count)), np.zeros((10, count)), rng)
    low, high = np.quantile(draws[:, seen.argmax()] - seen.mean(), [0.025, 0.975])
    assert low < truth[seen.argmax()] < high and draws[:, seen.argmax()].mean() < 0.5 * seen.max()


def test_the_command_keeps_what_is_on_sale(opposite, command, refused, tmp_path):
    study, found = opposite
    worst, file = f"P{study.market.mean(axis=0).argmin() + 1}", tmp_path / "ratings.csv"
    study.ratings.sample(frac=1, random_state=0).to_csv(file, index=False)
    finished = command("launch", file, "--keep", worst.lower(), "--size", 2, "--out", tmp_path / "out")
    lines, gains = (pd.read_csv(tmp_path / "out" / f"{name}.csv") for name in ("lines", "gains"))
    assert f"Keep '{worst}', and add" in finished.out and gains["size"].tolist() == [1, 2]
    assert lines.groupby("size")["product"].agg(lambda each: worst in set(each)).all()
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["advised_size"] == 2
    assert "no product 'Rye' to keep" in refused("launch", file, "--keep", "Rye", "--out", tmp_path / "x")
    assert "only 8 were rated" in refused("launch", file, "--size", 9, "--out", tmp_path / "x")
    again = panelsim.launch(pd.read_csv(file))
    pd.testing.assert_frame_equal(again.gains, found.gains, atol=0.011)


def test_two_products_without_replicates_cannot_rule_out_a_second():
    ratings = shaped_study(shapes.FLAT, 1, products=2).ratings
    for said in (str(panelsim.launch(ratings)), str(panelsim.analyse(ratings))):
        assert "cannot rule out a longer line" in said and "is enough" not in said
        assert said.count("so few products") == 1 and "private liking" not in said


def test_a_full_line_of_few_products_is_cautioned_once():
    found = panelsim.launch(shaped_study(shapes.LOATHERS, 1, products=2).ratings, keep=["P1", "P2"])
    assert str(found).count("so few products") == 1 and "may well be larger" in str(found)


def test_ratings_that_are_all_the_same_are_refused():
    ratings = shaped_study(shapes.ALIKE, 0, 30, 3).ratings.assign(rating=5)
    with pytest.raises(panelsim.InputError, match="one score to every product"):
        panelsim.launch(ratings)
