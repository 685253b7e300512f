"""Populations whose truth is known, and what the user is told about them."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm
from sklearn.metrics import adjusted_rand_score

import panelsim
from analysis import shapes
from analysis.latent_studies import latent_study
from analysis.shapes import shaped_study
from panelsim.ratings.coded import code_ratings
from panelsim.ratings.taste.tastes import Tastes
from panelsim.segmentation.threshold.gaps import Gap
from panelsim.segmentation.threshold.islands import chance_of_no_valley
from panelsim.segmentation.threshold.verdict import chance_of_no_gap


def verdicts(settings, panels=5):
    return [panelsim.segment(shaped_study(seed=seed, **settings).ratings).verdict for seed in range(panels)]


@pytest.mark.parametrize("name", [name for name in shapes.SMOOTH if "000" not in name])
def test_smooth_tastes_are_called_varied(name):
    assert verdicts(shapes.SMOOTH[name], 3).count("varied") >= 2


@pytest.mark.parametrize("name", [name for name in shapes.SEGMENTED if "000" not in name])
def test_segments_are_found_and_are_the_groups(name):
    study = shaped_study(seed=0, **shapes.SEGMENTED[name])
    found = panelsim.segment(study.ratings)
    assert (found.verdict, found.n_segments) == ("segments", study.segment.max() + 1)
    assert found.assignments["group"].equals(found.assignments["segment"])
    assert adjusted_rand_score(study.segment, found.assignments["group"]) > 0.7


def test_one_taste_is_called_alike_without_denying_any_other():
    assert verdicts({"shape": shapes.ALIKE}, 10).count("alike") >= 9
    found = panelsim.segment(shaped_study(shapes.ALIKE, 0).ratings)
    assert set(found.assignments["group"]) == {1} and found.taste_share == 0
    assert "has been shown" in found.answer()[0] and "does not prove" in found.answer()[1]


def test_a_large_panel_does_not_turn_slight_misfits_into_taste():
    assert (
        verdicts({"shape": shapes.ALIKE, "assessors": 2000, "products": 6, "points": 7}, 12).count("alike")
        >= 11
    )


def test_a_crowded_top_and_identical_answers_are_not_taste():
    def generous(rng, people, products):
        return rng.normal(8, 1.3, (people, 1)) + np.linspace(-2, 2, products)

    assert verdicts({"shape": generous}, 8).count("alike") >= 6
    same = pd.DataFrame([(who, what, what) for who in range(40) for what in (3, 5, 7)])
    found = panelsim.segment(same.set_axis(["assessor", "product", "rating"], axis=1))
    assert found.verdict == "alike" and "nan" not in str(found)


def test_a_trait_that_only_raises_marks_into_the_top_of_the_scale_is_not_taste():
    def shape(rng, people, products):
        return 6 + np.linspace(-2, 2, products) + 2 * (np.arange(people) % 2)[:, None]

    people = pd.DataFrame({"assessor": range(300), "age": ["young", "old"] * 150})
    found = [panelsim.segment(shaped_study(shape, seed).ratings, people=people).traits for seed in range(6)]
    assert pd.concat(found)["with_taste"].sum() <= 1 and pd.concat(found)["with_liking"].all()


def test_a_large_panel_does_not_cut_segments_of_unequal_noise_into_pieces():
    settings = shapes.SEGMENTED["steady and erratic raters"] | {"assessors": 3000}
    found = panelsim.segment(shaped_study(seed=0, **settings).ratings)
    assert found.n_segments == 2 and found.fitted.finding.model.n_classes <= 3


@pytest.mark.parametrize(("separation", "seed"), [(2, 14), (2, 16), (5, 17), (5, 18)])
def test_segments_far_apart_are_neither_split_nor_missed(separation, seed):
    found = panelsim.segment(latent_study(seed, shares=[1 / 3] * 3, separation=separation).ratings)
    assert (found.verdict, found.n_segments) == ("segments", 3)


@pytest.mark.parametrize("seed", [1006, 1043, 1048])
def test_one_taste_that_some_mark_more_strongly_is_one_segment(seed):
    assert panelsim.segment(shaped_study(shapes.OPPOSITE, seed).ratings).n_segments == 2


@pytest.mark.parametrize("seed", [3, 5, 13])
def test_chance_adds_no_working_groups_to_three_weak_segments(seed):
    assert panelsim.segment(latent_study(seed, shares=[1 / 3] * 3, separation=0.6).ratings).n_groups == 3


@pytest.mark.parametrize(("products", "each"), [(2, 2), (3, 3), (8, 5)])
def test_those_who_loathe_one_of_few_products_are_the_segment(products, each):
    study = shaped_study(shapes.LOATHERS, 1, assessors=400, products=products, each=each)
    found, ratings = panelsim.segment(study.ratings, resamples=20), study.ratings
    tasted = ratings["assessor"][ratings["product"] == "P1"].to_numpy()
    assert found.n_segments == 2 and found.sizes["share"].min() == pytest.approx(0.3, abs=0.06)
    assert adjusted_rand_score(study.segment[tasted], found.assignments["segment"][tasted]) > 0.8


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_five_in_a_row_are_counted_and_stand_in_the_evidence(seed):
    shape = shapes.clusters([-3, -1.5, 0, 1.5, 3], [0.2] * 5)
    found = panelsim.segment(shaped_study(shape, seed, 500, 12, noise=0.6).ratings, resamples=20)
    assert found.n_segments == 5 and found.sizes["stability"].min() > 0.85
    assert found.evidence["chosen"].any() and "valleys on the ballot" in set(found.evidence["verdict"])


def test_each_product_that_some_loathe_doubles_the_segments_but_a_wide_spread_does_not():
    def shape(rng, people, products):
        liking, segment = shapes.two_dislikes(rng, people, products)
        liking[:, 2] = rng.normal(5, 6, people)
        return liking, segment

    study = shaped_study(shape, 0, 800, 10)
    found = panelsim.segment(study.ratings, resamples=20)
    assert sorted(found.summary()["split_products"]) == ["P1", "P2", "P3"]
    assert found.sizes["share"].tolist() == pytest.approx([0.36, 0.24, 0.24, 0.16], abs=0.04)
    assert found.evidence.query("chosen")["segments"].tolist() == [4]


def test_strong_smooth_taste_in_yes_and_no_holds_no_gap():
    shape = shapes.cloud(lambda rng, n: rng.uniform(-4, 4, n))
    assert set(verdicts({"shape": shape, "assessors": 1000, "products": 16, "points": 2}, 3)) == {"varied"}


def scattered(sd, shares):
    """Each segment has its own liking of each product."""

    def shape(rng, people, products):
        segment = rng.choice(len(shares), people, p=np.divide(shares, sum(shares)))
        return rng.normal(5, sd, (len(shares), products))[segment], segment

    return shape


@pytest.mark.parametrize(("points", "count"), [(2, None), (2, 3), (3, None)])
def test_groups_are_recovered_from_a_coarse_ballot_with_nobody_set_aside(points, count):
    study = shaped_study(scattered(4, [5, 3, 2]), 1, products=14, points=points)
    found = panelsim.segment(study.ratings, segments=count, resamples=20)
    assert adjusted_rand_score(study.segment, found.assignments["group"]) > 0.95
    assert found.summary()["n_careless"] == 0 and found.group_sizes["stability"].min() > 0.9


@pytest.mark.parametrize("settings", [{"products": 12, "each": 6}, {"replicates": 2}])
def test_one_taste_in_yes_and_no_is_alike(settings):
    def shape(rng, people, products):
        return rng.normal(5.8, 0.8, products) + rng.normal(0, 1.4, (people, 1))

    assert verdicts({"shape": shape, "points": 2, **settings}, 10).count("alike") >= 9


@pytest.mark.parametrize("seed", [710, 720, 721])
def test_a_segment_at_the_ends_of_the_scale_is_not_cut_in_two(seed):
    study = shaped_study(scattered(3, [6, 5, 4, 3, 2, 2]), seed, 500, 12)
    assert panelsim.segment(study.ratings).n_segments == 6


def test_the_answer_says_when_it_has_reached_the_most_segments():
    for count in (7, 10):
        found = panelsim.segment(shaped_study(scattered(3, [1] * count), 0, 400, 16).ratings, resamples=20)
        assert ("there may be others" in str(found)) == (count > 8)


def test_a_shallow_dip_between_piled_up_ends_splits_nobody():
    rng, counts = np.random.default_rng(0), {"dip": [165, 92, 93, 92, 158], "gap": [200, 90, 20, 90, 200]}
    marks = pd.DataFrame(
        {name: rng.permutation(np.repeat(range(1, 6), each)) for name, each in counts.items()}
    )
    ratings = marks.reset_index().melt("index").set_axis(["assessor", "product", "rating"], axis=1)
    assert panelsim.segment(ratings, resamples=20).summary()["split_products"] == ["gap"]


def test_working_groups_follow_two_mild_dislikes():
    def shape(rng, people, products):
        liking, segment = shapes.two_dislikes(rng, people, products)
        return 5.5 + (liking - 5.5) * 2 / 3, segment

    assert [panelsim.segment(shaped_study(shape, seed).ratings).n_groups for seed in range(5)].count(4) >= 4


def test_the_likelihood_of_answers_is_a_mean_over_people():
    coded = code_ratings(shaped_study(shapes.FLAT, 0, 260, 4, each=3, points=3, replicates=2).ratings)
    tastes, rng = Tastes(coded, 0), np.random.default_rng(0)
    model, mean, spread = tastes.search.best(1), rng.normal(size=(5, 4)), rng.uniform(1, 2, (5, 4))
    edges, answer = np.r_[-np.inf, tastes.ballot.cuts(model), np.inf], coded.rating.astype(int)
    liking = norm(mean[:, coded.product], spread[:, coded.product])
    chances = pd.DataFrame((liking.cdf(edges[answer]) - liking.cdf(edges[answer - 1])).T)
    plain = np.log(chances.groupby(coded.assessor).prod().mean(axis=1)).sum()
    assert tastes.ballot.log_likelihood(model, mean, spread) == pytest.approx(plain, rel=1e-3)


def test_a_flat_spread_shows_a_valley_no_more_often_than_stated():
    rng, ones = np.random.default_rng(0), np.ones(400)
    flat = [np.array([rng.uniform(-0.5, 1.5, 400), ones, 0 * ones, ones]) for _ in range(2000)]
    assert 0.002 < np.mean([chance_of_no_valley(each, 1) < 0.05 for each in flat]) < 0.05
    counted = np.array([np.repeat([0, 0.5, 1], [300, 20, 80]), ones, 0 * ones, ones])
    assert chance_of_no_valley(counted, 0.5) == pytest.approx(binom.cdf(20, 100, 1 / 3))


def test_steady_and_erratic_raters_of_one_taste_are_alike():
    assert verdicts({"shape": shapes.clusters([0, 0], [0.5, 0.5]), "noise": (0.5, 2.0)}).count("alike") >= 4


def test_one_taste_that_is_felt_more_or_less_strongly_is_alike():
    def shape(rng, people, products):
        return 5.5 + rng.normal(1, 0.25, (people, 1)) * np.linspace(-2, 2, products)

    assert verdicts({"shape": shape, "assessors": 600}).count("alike") >= 4


def test_a_strong_ring_of_tastes_in_incomplete_blocks_holds_no_gap():
    assert "segments" not in verdicts(
        {"shape": shapes.arc(2.1, 1), "assessors": 420, "products": 12, "each": 6}, 8
    )


def test_a_spread_gets_working_groups_that_are_called_cuts():
    found = panelsim.segment(shaped_study(shapes.FLAT, 0).ratings, resamples=20)
    assert (found.verdict, found.n_segments, set(found.assignments["segment"])) == ("varied", 1, {1})
    assert 2 <= found.n_groups <= 4 and f"{found.n_groups} working groups are cuts" in str(found)
    assert found.group_sizes["assessors"].tolist() == np.bincount(found.assignments["group"])[1:].tolist()
    assert found.group_profiles.groupby("product")["liking"].agg(np.ptp).max() > 2


@pytest.mark.parametrize("each", [8, 5])
def test_the_share_of_taste_and_the_divisive_products_are_the_true_ones(each):
    study = shaped_study(shapes.FLAT, 1, assessors=1000, each=each)
    found = panelsim.segment(study.ratings)
    true_sd = (study.market - study.market.mean(axis=1, keepdims=True)).std(axis=0)
    table = found.disagreement.sort_values("product")
    assert table["taste_sd"].to_numpy() == pytest.approx(true_sd, abs=0.25)
    noise = 1.2**2 * 7 / 8
    assert found.taste_share == pytest.approx(1 - noise / (noise + np.mean(true_sd**2)), abs=0.06)
    assert f"most divided about 'P{true_sd.argmax() + 1}'" in str(found)


@pytest.mark.parametrize("name", ["two unrelated dislikes", "four in a row, steady raters"])
def test_segments_that_the_ballot_shows_count_as_taste_and_in_the_gain(name):
    study = shaped_study(seed=1, assessors=600, **shapes.SEGMENTED[name])
    found, market = (
        panelsim.analyse(study.ratings),
        pd.DataFrame(study.market).rename(columns=lambda j: f"P{j + 1}"),
    )
    true_sd = market.sub(market.mean(axis=1), axis=0).std()
    table = found.segmentation.disagreement.set_index("product").loc[true_sd.index]
    assert table["taste_sd"].to_numpy() == pytest.approx(true_sd, abs=0.3)
    gain = market[found.launch.line(2)].max(axis=1).mean() - market[found.launch.line(1)[0]].mean()
    assert found.launch.gains["gain"][1] == pytest.approx(gain, abs=0.15)
    assert panelsim.launch(study.ratings).gains.equals(found.launch.gains)


def test_a_product_that_splits_people_is_named():
    found = panelsim.segment(shaped_study(shapes.LOATHERS, 0).ratings, resamples=20)
    assert found.summary()["split_products"] == ["P1"]
    assert found.disagreement["low_share"].max() == pytest.approx(0.3, abs=0.07)
    assert "'P1' splits people in two" in str(found)


def test_the_careless_are_counted_and_those_who_agree_are_not():
    study = shaped_study(shapes.OPPOSITE, 0, products=14, noise=0.8)
    assert panelsim.segment(study.ratings, resamples=20).summary()["n_careless"] <= 3
    at_random = np.random.default_rng(0).integers(1, 10, len(study.ratings))
    ratings = study.ratings.assign(
        rating=study.ratings["rating"].mask(study.ratings["assessor"] < 24, at_random)
    )
    found = panelsim.segment(ratings, resamples=20)
    assert found.n_segments == 2 and 17 <= (count := found.summary()["n_careless"]) <= 28
    assert f"{count} who seem to have answered at random" in str(found)


def test_replicates_show_private_liking():
    def private(rng, people, products):
        return rng.normal(5.5, 0.9, (people, products))

    assert verdicts({"shape": private, "assessors": 100}).count("alike") >= 4
    assert verdicts({"shape": private, "assessors": 100, "replicates": 2}) == ["varied"] * 5
    assert verdicts({"shape": shapes.ALIKE, "assessors": 100, "replicates": 2}).count("alike") >= 4


def test_the_chance_of_no_gap_is_that_of_half_chi_squares():
    evidence = np.random.default_rng(0).normal(size=(200_000, 3)).clip(0) ** 2 / 2
    gaps = [Gap((0, 1), 5, each) for each in (1.5, -2, 1)]
    assert chance_of_no_gap(gaps, 400) == pytest.approx(np.mean(evidence.sum(axis=1) > 2.5), rel=0.03)
    assert chance_of_no_gap([Gap((0, 1), 3, 5)], 400) == chance_of_no_gap([Gap((0, 1), 1.9, 99)], 400) == 1


def test_the_coffee_study_does_not_hang_on_a_few_people(real_data):
    table = pd.read_csv(real_data / "coffee" / "coffee.csv").filter(like="Personal Preference")
    ratings = table.reset_index().melt("index").dropna().set_axis(["assessor", "product", "rating"], axis=1)
    whole, part = (panelsim.segment(each) for each in (ratings, ratings[ratings["assessor"] % 100 > 0]))
    assert (whole.verdict, whole.n_groups) == (part.verdict, part.n_groups)
    both = whole.assignments.merge(part.assignments, on="assessor")
    assert adjusted_rand_score(both["group_x"], both["group_y"]) > 0.8
