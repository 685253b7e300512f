from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import panelsim
from panelsim.designs.sittings import Sittings
from panelsim.designs.waves.uneven import servings_due, uneven_order


def rated(design, means, seed=0, noise=1.5):
    table = design.table().query("position > 0").astype({"assessor": str, "product": str})
    liking = table["product"].map(dict(zip(design.products, means, strict=True)))
    return table.assign(rating=liking + np.random.default_rng(seed).normal(0, noise, len(table)))


@given(st.integers(3, 30), st.floats(0, 1), st.integers(1, 120), st.booleans(), st.integers(0, 10**6))
def test_any_wave_is_connected_and_level(products, share, assessors, has_reference, seed):
    rng, size = np.random.default_rng(seed), 2 + round(share * min(products - 3, 6))
    claim = rng.dirichlet(np.full(products, 0.5)) + 1e-9
    counts = servings_due(claim, size, assessors, 0 if has_reference else None)
    order = uneven_order(counts, Sittings(size), assessors, rng)
    assert all(len(set(row)) == size for row in order.tolist())
    assert np.bincount(order.ravel(), minlength=products).tolist() == counts.tolist()
    assert counts[0] == assessors or not has_reference
    assert (np.diff(counts[1:][np.argsort(claim[1:])]) >= 0).all()
    assert np.ptp([np.bincount(column, minlength=products) for column in order.T], axis=0).max() <= 1
    follows = Counter(pair for row in order.tolist() for pair in pairwise(row))
    assert max(abs(count - follows[second, first]) for (first, second), count in list(follows.items())) <= 3
    linked = set(order[0])
    for _ in range(products):
        linked.update(*(row for row in order if linked & set(row)))
    assert linked == set(order.ravel())


def test_the_next_wave_favours_contenders_and_carries_on_from_the_last():
    first = panelsim.design(8, 3, 56, reference="P8")
    wave = panelsim.design(assessors=30, after=rated(first, [7, 7, 7, 4, 4, 4, 4, 3]))
    table = wave.table()
    served = table["product"].value_counts()
    assert served["P8"] == 30 and served[["P1", "P2", "P3"]].sum() >= 58
    assert list(wave.assessors[[0, -1]]) == ["A57", "A86"] and wave.summary()["connected"]
    codes = pd.concat([first.table(), table]).groupby("product", observed=True)["code"].nunique()
    assert set(codes) == {1}
    assert "could still change" in str(wave)


def test_the_chance_of_being_best_follows_the_normal_posterior():
    ratings = rated(panelsim.design(3, 3, 60), [6.3, 6, 0], seed=1)
    wide = ratings.pivot(index="assessor", columns="product", values="rating")
    residuals = wide - wide.mean() - wide.mean(axis=1).to_numpy()[:, None] + wide.stack().mean()
    error = np.sqrt((residuals**2).sum().sum() / (59 * 2) * 2 / 60)
    lead = abs(wide["P1"].mean() - wide["P2"].mean()) / error
    found = panelsim.design(3, 2, 20, after=ratings).summary()
    assert found["chance_right"] == pytest.approx(norm.cdf(lead), abs=0.03)
    assert found["expected_loss"] == pytest.approx(error * (norm.pdf(lead) - lead * norm.sf(lead)), abs=0.01)
    assert found["choice_so_far"] == [wide.mean().idxmax()]


def test_a_clear_winner_is_a_reason_to_stop():
    wave = panelsim.design(assessors=20, after=rated(panelsim.design(6, 3, 60), [8, 5, 5, 5, 5, 5]))
    assert wave.summary()["settled"] and "unlikely to change the decision" in str(wave)
    assert wave.tables()["chances"].iloc[0].tolist() == ["P1", 1, 20]


def test_a_new_product_is_served_beside_the_leader():
    ratings = rated(panelsim.design(4, 2, 60), [8, 5, 5, 5])
    served = (
        panelsim.design(["P1", "P2", "P3", "new"], 2, 20, after=ratings).table()["product"].value_counts()
    )
    assert served["P1"] == 20 and served["new"] > 10
    with pytest.raises(panelsim.InputError, match="same names"):
        panelsim.design(["a", "b", "c"], 2, 20, after=ratings)


@pytest.mark.parametrize(
    ("style", "following"), [("C{:03}", "C013"), ("{}", "13"), ("Judge {}", "Judge 13"), ("n{}x", "A13")]
)
def test_assessors_are_numbered_on_in_the_files_own_style(style, following):
    ratings = rated(panelsim.design(4, 2, [style.format(number + 1) for number in range(12)]), [5] * 4)
    assert panelsim.design(assessors=3, after=ratings).assessors[0] == following
    with pytest.raises(panelsim.InputError, match="earlier wave"):
        panelsim.design(assessors=[style.format(3), "new"], after=ratings)


WAVES = panelsim.Scenario(
    products={"count": 10}, panel={"assessors": 92}, design={"per_assessor": 3, "waves": 3, "sessions": 2}
)


def test_simulated_waves_are_those_that_design_makes():
    study = panelsim.simulate(WAVES, 5)
    wave = study.assessors["wave"].to_numpy()
    assert np.bincount(wave).tolist() == [0, 31, 31, 30] and len(study.responses) == 92 * 3
    for number in (2, 3):
        so_far = study.responses[wave[study.responses["assessor"].cat.codes] < number]
        made = panelsim.design(10, 3, int((wave == number).sum()), sessions=2, after=so_far, seed=5)
        assert made.order.tolist() == study.design.order[wave == number].tolist()
    pd.testing.assert_frame_equal(panelsim.simulate(WAVES, 5, design=study.design).truth, study.truth)


class TopThree(panelsim.Scheduler):
    def next_wave(self, scenario, ratings, assessors, seed):
        if ratings is None:
            return super().next_wave(scenario, ratings, assessors, seed)
        if ratings["assessor"].nunique() > 31:
            return None
        return [ratings.groupby("product", observed=True)["rating"].mean().nlargest(3).index] * assessors


def test_a_scheduler_of_ones_own_may_choose_and_may_stop():
    ratings = panelsim.simulate(WAVES, scheduler=TopThree()).responses
    first, second = ratings[: 31 * 3], ratings[31 * 3 :]
    assert len(second) == 31 * 3
    assert set(second["product"]) == set(
        first.groupby("product", observed=True)["rating"].mean().nlargest(3).index
    )

    class Wrong(panelsim.Scheduler):
        def next_wave(self, scenario, ratings, assessors, seed):
            return [["P1", "P2", "Rye"]] * assessors

    with pytest.raises(panelsim.InputError, match="Rye"):
        panelsim.simulate(WAVES, scheduler=Wrong())


def test_coded_sheets_come_back_wave_after_wave(command, tmp_path):
    liking, filled, options = (
        {"Rye": 8, "Oat": 7, "Spelt": 4, "Wheat": 3, "Corn": 2},
        [],
        ["--warm-up", "water"],
    )
    asked, ratings = ["--products", ",".join(liking), "--per-assessor", 3], tmp_path / "ratings.csv"
    for wave, key in enumerate(["design.csv", "all_waves.csv", "all_waves.csv"]):
        out = tmp_path / f"wave{wave}"
        made = command("design", *asked, *options, "--assessors", 10, "--out", out)
        assert made.status == 0, made.err
        cups = pd.read_csv(out / "design.csv").query("position > 0")[:-3]  # the last person did not come
        filled.append(cups.assign(rating=cups["product"].map(liking) + np.arange(len(cups)) % 2))
        pd.concat(filled)[["assessor", "code", "rating"]].sample(frac=1, random_state=0).to_csv(
            ratings, index=False
        )
        asked = ["--after", ratings, "--design", out / key]
    assert "leaves out" in made.out and filled[2]["assessor"].iloc[0] == "A21"
    columns = ["assessor", "position", "product", "rating"]
    back = panelsim.read_ratings(ratings, design=out / key)[columns]
    assert sorted(back.itertuples(index=False)) == sorted(pd.concat(filled)[columns].itertuples(index=False))
    keyless = command("design", "--after", ratings, "--assessors", 10, "--out", tmp_path / "keyless")
    assert "look like blinding codes" in keyless.out and "look like" not in made.out


def test_a_dead_heat_between_well_known_leaders_is_a_reason_to_stop():
    ratings = rated(panelsim.design(3, 3, 6000), [7, 7, 4])
    ratings["rating"] -= ratings.groupby("product")["rating"].transform("mean") - 3 * (
        ratings["product"] != "P3"
    )
    wave = panelsim.design(3, 2, 20, after=ratings)
    assert wave.summary()["chance_right"] == pytest.approx(0.5, abs=0.04)
    assert wave.summary()["settled"] and "makes no difference" in str(wave)


def test_a_wave_for_a_line_keeps_the_product_that_a_minority_loves():
    segments = [{"share": 0.7, "liking": [7.5, 7.4, 7.3, 7.2, 2.5, 4]}, {"liking": [4, 4, 4, 4, 8.5, 4]}]
    scenario = panelsim.Scenario(
        products={"count": 6},
        panel={"assessors": 150, "segments": segments, "personal": 0.3},
        design={"per_assessor": 3},
    )
    ratings = panelsim.simulate(scenario).responses
    winner, pair = (panelsim.design(assessors=30, after=ratings, line_size=size) for size in (1, 2))
    assert "P5" not in set(winner.table()["product"]) and (pair.table()["product"] == "P5").sum() == 30
    assert "P5" in pair.summary()["choice_so_far"] and "best line" in str(pair)
    assert pair.tables()["chances"]["chance"].sum() == pytest.approx(2)
    in_waves = scenario.with_values({"panel.assessors": 200, "design.waves": 2, "plan.line_size": 2})
    assert (panelsim.simulate(in_waves).design.order[100:] == 4).sum() > 90


def test_the_next_wave_keeps_the_sittings_and_replicates_of_the_ratings():
    ratings = rated(panelsim.design(6, 3, 24, sessions=3, replicates=2), range(6)).sample(
        frac=0.95, random_state=0
    )
    kept = panelsim.design(assessors=5, after=ratings).table().query("assessor == 'A25'")
    assert kept["session"].tolist() == [1, 1, 2, 2, 3, 3] and kept["product"].nunique() == 3
    assert len(panelsim.design(assessors=5, after=ratings, sessions=1, replicates=1).table()) == 15


@pytest.mark.parametrize(("key", "answered"), [("design.csv", 0.6), ("key.csv", 1)])
def test_the_next_wave_is_served_as_the_earlier_design_was(command, tmp_path, key, answered):
    first, second, ratings = tmp_path / "first", tmp_path / "second", tmp_path / "ratings.csv"
    sizes = ["--products", 8, "--per-assessor", 4, "--sessions", 2, "--warm-up", "Plain"]
    command("design", *sizes, "--assessors", 40, "--out", first)
    cups = pd.read_csv(first / "design.csv").query("position > 0").sample(frac=answered, random_state=0)
    cups[["assessor", "code"]].assign(rating=np.arange(len(cups)) % 9 + 1).to_csv(ratings, index=False)
    made = command("design", "--after", ratings, "--design", first / key, "--assessors", 9, "--out", second)
    assert made.status == 0, made.err
    wave = pd.read_csv(second / "design.csv")
    assert wave["position"].tolist() == [0, 1, 2] * 18
    assert set(wave.query("position == 0")["product"]) == {"Plain"}
    labels = (second / "cup_labels.html").read_text(encoding="utf-8")
    assert labels.count(", warm-up") == labels.count(", serving 1") == 18


def test_a_poor_reference_is_not_said_to_have_a_good_chance():
    ratings = rated(panelsim.design(8, 3, 70, reference="P1"), [2, 3, 3, 3, 3, 3, 7.5, 8])
    said = str(panelsim.design(assessors=20, after=ratings))
    assert "3 of 8 products" in said and "served most: P8 to 20 assessors, P7 to " in said
