import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import panelsim
from analysis.latent_studies import latent_study
from panelsim import InputError

THIRDS = (1 / 3,) * 3


@pytest.fixture(scope="module")
def clear():
    return latent_study(1, shares=(0.5, 0.3, 0.2), separation=1.3)


def test_clear_segments_are_recovered_with_their_liking(clear):
    found = panelsim.segment(clear.ratings)
    assert found.n_segments == 3
    assert adjusted_rand_score(clear.segment, found.assignments["segment"]) > 0.7
    assert found.sizes["share"].to_numpy() == pytest.approx(np.bincount(clear.segment) / 420, abs=0.04)
    profiles, truth = found.profiles, clear.mean_ratings.ravel()
    assert ((profiles["low"] <= truth) & (truth <= profiles["high"])).mean() > 0.85
    assert (profiles["high"] - profiles["low"]).mean() < 1.2


@pytest.mark.parametrize(
    "settings",
    [
        {"assessors": 100},
        {"scale": "7-point", "heavy_tails": True, "careless": 0.05},
        {"scale": "line", "each": 12},
        {"scale": "crowded top", "assessors": 1000},
        {"scale": "5-point", "products": 6, "flat": 0.1},
        {"factors": 1, "loading": 0.7},
    ],
)
def test_panels_without_segments_are_rarely_given_any(settings):
    counts = [panelsim.segment(latent_study(seed, **settings).ratings).n_segments for seed in range(3)]
    assert counts.count(1) == 3


def test_smooth_taste_in_many_directions_is_not_taken_for_segments():
    def found(seed):
        products, design = {"count": 20, "ingredients": 7}, {"kind": "random"}
        scenario = panelsim.Scenario(seed=seed, products=products, panel={"assessors": 300}, design=design)
        return panelsim.segment(panelsim.simulate(scenario).responses).n_segments

    assert sum(found(seed) > 1 for seed in range(5)) == 0


@pytest.mark.parametrize("seed", range(4))
def test_assessors_without_noise_are_not_split_further(seed):
    ideal = {"seed": seed, "panel.behaviour": "ideal", "design.per_assessor": 12}
    study = panelsim.simulate(panelsim.load_scenario("bread").with_values(ideal))
    assert panelsim.segment(study.responses).n_segments == 3


def test_a_large_panel_does_not_split_a_segment_over_a_small_misfit():
    sizes = {"products": {"count": 30}, "design": {"kind": "random", "per_assessor": 10}}
    scenario = panelsim.Scenario(seed=4, panel={"assessors": 10_000, "segments": 5}, **sizes)
    assert panelsim.segment(panelsim.simulate(scenario).responses).n_segments == 5


def test_probabilities_say_how_often_assignments_are_right():
    claimed, right = [], []
    for seed in range(8):
        study = latent_study(seed, shares=THIRDS)
        assigned = panelsim.segment(study.ratings, segments=3).assignments
        claimed.append(assigned["probability"].mean())
        right.append(pd.crosstab(assigned["segment"], study.segment).max(axis=1).sum() / 420)
    assert np.mean(claimed) == pytest.approx(np.mean(right), abs=0.03)


def test_generosity_alone_makes_no_segment():
    ratings = latent_study(2).ratings
    harsh = ratings["assessor"].str[-1].isin(list("02468"))
    ratings["rating"] = (ratings["rating"] - 2 * harsh).clip(lower=1)
    assert panelsim.segment(ratings).n_segments == 1


def test_the_order_of_rows_changes_nothing(clear):
    shuffled = clear.ratings.astype({"product": str}).sample(frac=1, random_state=0)
    first, second = (
        panelsim.segment(ratings).assignments.set_index("assessor").sort_index()
        for ratings in (clear.ratings, shuffled)
    )
    pd.testing.assert_frame_equal(first, second, atol=1e-5)


def test_people_who_give_one_score_form_no_segment():
    study = latent_study(3, shares=(0.5, 0.5), separation=1.3)
    flat = study.ratings["assessor"].isin([f"A{i}" for i in range(1, 61)])
    found = panelsim.segment(study.ratings.assign(rating=study.ratings["rating"].mask(flat, 9)))
    assert found.n_segments == 2
    assert found.assignments["probability"][:60].max() < 0.65


def test_imputation_keeps_the_ratings_and_beats_product_means():
    full = latent_study(4, shares=THIRDS, each=12).ratings
    seen, hidden = full[full["position"] <= 6], full[full["position"] > 6]
    imputed = panelsim.segment(seen).imputed.set_index(["assessor", "product"])
    kept, guessed = (
        imputed.loc[pd.MultiIndex.from_frame(x[["assessor", "product"]])] for x in (seen, hidden)
    )
    assert kept["observed"].all()
    assert kept["rating"].tolist() == seen["rating"].tolist()
    assert not guessed["observed"].any()
    product_means = seen.groupby("product", observed=True)["rating"].mean()[hidden["product"]]
    ours, plain = (
        np.std(hidden["rating"].to_numpy() - x.to_numpy()) for x in (guessed["rating"], product_means)
    )
    assert ours < 0.9 * plain


@given(
    seed=st.integers(0, 999),
    assessors=st.integers(12, 60),
    products=st.integers(2, 6),
    scale=st.sampled_from(["5-point", "crowded top", "line"]),
    segments=st.sampled_from([None, 1, 2]),
)
def test_small_odd_panels_give_finite_tables(seed, assessors, products, scale, segments):
    each = max(2, products - 1)
    ratings = latent_study(seed, assessors=assessors, products=products, each=each, scale=scale).ratings
    found = panelsim.segment(ratings, segments=segments, resamples=20)
    assert found.probabilities.sum(axis=1).to_numpy() == pytest.approx(1)
    assert found.imputed["rating"].between(ratings["rating"].min(), ratings["rating"].max()).all()
    assert np.isfinite(found.profiles[["liking", "low", "high"]]).all(axis=None)


@pytest.mark.parametrize("method", ["mixture", "kmeans", "ward"])
def test_named_methods_find_clear_segments_and_carry_a_caution(method):
    study = latent_study(5, shares=(0.5, 0.5), separation=1.5, assessors=80, products=5, each=5)
    found = panelsim.segment(study.ratings, segments=2, method=method, resamples=20)
    assert adjusted_rand_score(study.segment, found.assignments["segment"]) > 0.6
    assert "where there are none" in str(found)
    assert found.imputed["rating"].notna().all()


def test_a_count_that_was_asked_for_is_not_passed_off_as_found():
    found = panelsim.segment(latent_study(6).ratings, segments=3, resamples=20)
    assert found.n_segments == 3
    assert "split in 3 as asked, but no " in found.answer()[0]


def test_studies_that_cannot_be_segmented_get_a_reason(clear):
    ratings = clear.ratings
    low = ratings["product"].cat.codes < 6
    odd = ratings["assessor"].str[-1].isin(list("13579"))
    for unusable, reason in [
        (ratings.head(24), "Too few assessors"),
        (ratings.assign(rating=ratings["rating"].mask(ratings["product"] == "P3")), "Nobody rated P3"),
        (ratings[low == odd], "disconnected"),
        (ratings.assign(rating=5), "Every rating is 5"),
    ]:
        with pytest.raises(InputError, match=reason):
            panelsim.segment(unusable)


def test_a_product_that_was_filtered_out_is_not_missed(clear):
    found = panelsim.segment(clear.ratings[clear.ratings["product"] != "P3"])
    assert "P3" not in set(found.imputed["product"])


def test_the_command_on_the_white_bread_study(command, real_data, tmp_path):
    finished = command("segment", real_data / "bread_white" / "wbread.csv", "--out", tmp_path)
    assert finished.status == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["n_assessors"], summary["n_products"], summary["n_ratings"]) == (420, 12, 2520)
    assert pd.read_csv(tmp_path / "segments.csv")["segment"].nunique() == summary["n_segments"]
    assert pd.read_csv(tmp_path / "imputed.csv")["observed"].sum() == 2520
    assert (tmp_path / "report.html").read_text().count("<svg") == 3


def test_a_very_large_panel_is_judged_on_a_sample_and_assigned_in_full():
    study = latent_study(7, shares=(0.6, 0.4), assessors=9000, products=6, separation=1.5)
    found = panelsim.segment(study.ratings)
    assert found.n_segments == 2
    assert adjusted_rand_score(study.segment, found.assignments["segment"]) > 0.6


def test_cuts_through_a_spread_are_less_stable_than_segments(clear):
    cut = panelsim.segment(latent_study(6).ratings, segments=3, resamples=20)
    assert (
        cut.sizes["stability"].min() < 0.65 < 0.8 < panelsim.segment(clear.ratings).sizes["stability"].min()
    )
