import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import panelsim
from analysis.who_and_why import HABITS, idle_trait, rated, traits
from panelsim.segmentation.who.levels import FEWEST_IN_A_LEVEL, levels_of
from panelsim.segmentation.who.links import _tail

USUAL, BY_AGE = np.linspace(-1, 1, 6), np.array([1, -1, 0, 0, -0.3, 0.3])


@pytest.fixture(scope="module")
def study():
    """The old like product 0 and the young product 1. Heavy users mark higher. Region goes with nothing."""
    rng = np.random.default_rng(0)
    age, heavy = rng.normal(45, 12, 240).round(), rng.random(240) < 0.5
    region = np.where(np.arange(240) < 2, "Rockall", rng.choice(["north", "south", "west"], 240))
    people = pd.DataFrame(
        {"assessor": range(240), "age": age, "usage": np.where(heavy, "heavy", "light"), "region": region}
    )
    people.loc[5:24, "age"] = np.nan
    liking = 5 + USUAL + np.outer((age - 45) / 12, BY_AGE) + 1.0 * heavy[:, None]
    return rated(liking, rng, each=4), people


@pytest.fixture(scope="module")
def found(study):
    return panelsim.segment(study[0], people=study[1].sample(frac=1, random_state=0), resamples=20)


def test_each_trait_is_linked_with_what_it_goes_with(found):
    table = found.traits.set_index("trait")
    assert table["with_taste"].to_dict() == {"age": True, "usage": False, "region": False}
    assert table["with_liking"].to_dict() == {"age": False, "usage": True, "region": False}
    assert table["linked"].equals(table["p_value"] < 0.05)
    assert table["assessors"].to_dict() == {"age": 220, "usage": 240, "region": 240}
    assert 0.08 < table["explained"]["age"] < 0.25 and table["explained"]["region"] < 0.01


def test_the_answer_says_who_leans_which_way(found):
    answer, levels = " ".join(found.answer()), found.who.levels.set_index(["trait", "level"])
    young, _, old = levels.loc["age"].index
    assert f"those at '{young}' lean to '1' and those at '{old}' to '0'" in answer
    assert "'age' goes with taste; 'usage' goes with general liking" in answer
    gap = levels["typical_mark"]["usage", "heavy"] - levels["typical_mark"]["usage", "light"]
    assert gap == pytest.approx(1, abs=0.3) and f"'heavy' typically mark {gap:.2f} points higher" in answer
    shares, profiles = levels.loc["age"].filter(like="group_"), found.group_profiles
    fond_of_0 = profiles[profiles["product"] == 0]["liking"].argmax()
    assert shares.iloc[-1, fond_of_0] > shares.iloc[0, fond_of_0] + 0.2
    towards_0 = levels.loc["age"][["x", "y"]] @ found.preference_map.products[0]
    assert towards_0.is_monotonic_increasing


def test_p_values_allow_for_the_number_tried(study):
    ratings, people = study
    alone, among = traits(ratings, people[["assessor", "usage"]]), traits(ratings, people.assign(same=1))
    assert among["p_value"]["usage"] == pytest.approx(3 * alone["p_value"]["usage"], rel=1e-6, abs=0)
    assert np.isnan(among["p_value"]["same"]) and not among["linked"]["same"]


@pytest.mark.parametrize("habit", HABITS)
def test_a_way_of_rating_is_not_taste(habit):
    rng = np.random.default_rng(1)
    tastes = (5.9 + USUAL + np.outer(rng.standard_normal(1500), BY_AGE) for _ in range(12))
    links = pd.concat([traits(*idle_trait(liking, habit, rng)) for liking in tastes])
    assert links["with_taste"].sum() <= 2
    assert links["with_liking"].sum() <= 2 or habit == "noisy and narrow"  # who do give lower marks


@pytest.mark.parametrize("products", [2, 6])
def test_a_trait_that_goes_with_the_opposite_taste_is_found(products):
    rng, marked = np.random.default_rng(2), np.arange(300) % 2
    side = np.where(rng.random(300) < 0.1 + 0.4 * marked, -1, 1)
    ratings = rated(5 + np.outer(side, np.linspace(-2, 2, products)), rng)
    assert traits(ratings, pd.DataFrame({"assessor": range(300), "marked": marked}))["with_taste"].all()


def test_numbers_that_are_codes_need_no_trend():
    rng, region = np.random.default_rng(3), np.arange(300) % 5
    ratings = rated(5 + USUAL + 1.5 * np.outer(region == 2, BY_AGE), rng)
    assert traits(ratings, pd.DataFrame({"assessor": range(300), "region": region}))["with_taste"].all()


def test_the_tail_is_exact_for_equal_axes_and_close_for_others():
    assert _tail(14, 2 * np.eye(3)) == pytest.approx(stats.chi2.sf(7, 3))
    lengths = np.random.default_rng(4).chisquare(1, (200_000, 3)) @ [4, 1, 0.2]
    assert _tail(28, np.diag([4, 1, 0.2])) == pytest.approx(np.mean(lengths > 28), rel=0.1)


@given(st.integers(0, 999), st.integers(20, 90), st.integers(1, 30), st.booleans())
def test_no_level_is_small(seed, people, kinds, as_text):
    values = pd.Series(np.random.default_rng(seed).geometric(1 / kinds, people))
    levels = levels_of(values.astype(str) if as_text else values)
    assert np.bincount(levels.codes, minlength=len(levels.names)).min() >= FEWEST_IN_A_LEVEL
    assert len(set(levels.names)) == len(levels.names)


def test_the_command_joins_both_sources_and_writes_nobody(study, command, refused, tmp_path):
    ratings, people = study
    sheet = ratings.merge(people[["assessor", "region"]]).assign(remark=lambda rows: "secret" + rows.region)
    sheet.to_csv(tmp_path / "ratings.csv", index=False)
    people.drop(columns="region").to_csv(tmp_path / "people.csv", index=False)
    asked = ("segment", tmp_path / "ratings.csv", "--trait", "region", "--people", tmp_path / "people.csv")
    assert command(*asked, "--out", tmp_path / "out").status == 0
    table = pd.read_csv(tmp_path / "out" / "traits.csv")
    assert dict(zip(table.trait, table.linked, strict=True)) == {"age": True, "usage": True, "region": False}
    for file in (each for each in (tmp_path / "out").iterdir() if each.suffix in (".csv", ".json", ".html")):
        text = file.read_text()
        assert "Rockall" not in text and "secret" not in text
        assert "heavy" not in text or not text.startswith("assessor")
    people.to_csv(tmp_path / "people.csv", index=False)
    assert "'region'" in refused(*asked, "--out", tmp_path / "again")


def test_preferences_that_the_ends_of_the_scale_bend_are_not_another_taste():
    liking = np.tile(6 + 3 * USUAL, (6000, 1))
    assert not traits(*idle_trait(liking, "scale use", np.random.default_rng(5)))["linked"].any()


def test_a_small_noisy_category_is_judged_by_its_own_noise():
    rng, liking = np.random.default_rng(6), np.tile(5 + USUAL, (300, 1))
    links = [traits(*idle_trait(liking, "noise, few people", rng))["linked"].item() for _ in range(40)]
    assert sum(links) <= 4


def test_a_small_category_is_not_linked_for_missing_a_distant_minority():
    liking = 6.5 + USUAL - 6 * np.outer(np.arange(200) >= 180, np.arange(6) == 2)
    people = pd.DataFrame({"assessor": range(200), "few": np.arange(200) < 20})
    assert not traits(rated(liking, np.random.default_rng(7), noise=0.3), people)["linked"].any()
