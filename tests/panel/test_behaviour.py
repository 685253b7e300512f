import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panelsim
from analysis.realism import REAL_RANGES, simulated
from panelsim.panel.single import rate_recipes
from panelsim.panel.streams import stream


def study(behaviour, assessors=30, seed=1, scale=None, stages=False, **design):
    scenario = panelsim.Scenario(
        products={"count": 8},
        panel={"assessors": assessors, "segments": 2, "behaviour": behaviour},
        design={"kind": "random", **design},
        scale=scale or {},
    )
    return panelsim.simulate(scenario, seed, stages=stages)


def test_the_reference_trace(equations):
    trace = pd.DataFrame(equations["distortion_trace"]["rows"])
    liking = {"liking": 5 + trace["map_value"].to_numpy(), "personal": 0}
    behaviour = {"preset": "strong-fatigue", "inconsistency": 0, "first_query": 0}
    scenario = panelsim.Scenario(
        products={"count": 8}, panel={"assessors": 1, "segments": [liking], "behaviour": behaviour}
    )
    in_order = panelsim.design(8, 8, 1)
    in_order.order[0] = range(8)
    made = panelsim.simulate(scenario, stages=True, design=in_order)
    assert made.responses["rating"].tolist() == trace["rating"].tolist()
    for name, middle in {"sensitivity": 0, "mood": 0, "after_mood": 5, "after_context": 5}.items():
        assert (made.truth[name] - middle).tolist() == pytest.approx(trace[name].tolist(), abs=1e-7)


def by_the_equations(likings, noises, first_noise):
    """Tables 1-1 and 1-3 of Noel et al., for one assessor."""
    ratings, before = [], None
    for t, (liking, noise) in enumerate(zip(likings, noises, strict=True)):

        def now(initial, final, t=t):
            return initial + (final - initial) * (1 - math.exp(-t / 20))

        felt = now(0.5, 0.2) * (liking + now(0.75, 2.25) * noise) + now(1, -1)
        if before is None:
            said = felt + 2 * first_noise
        else:
            said = before + (1 + now(0.25, 0.5) * abs(felt - before)) * (felt - before)
        ratings.append(math.floor(min(max(said, -4), 4) + 5.5))
        before = felt
    return ratings


@given(st.integers(0, 10**6))
def test_the_engine_agrees_with_the_equations(seed):
    made = study("strong-fatigue", 12, seed)
    levels = made.scenario.recipes.levels
    noises = np.array([stream(seed, "inconsistency", (1, t)).standard_normal(12) for t in range(1, 9)])
    first = stream(seed, "first_query", (1, 1)).standard_normal(12)
    expected = []
    for row, agent in enumerate(panelsim.Panel(made.scenario, seed).agents):
        likings = [agent.sensory_map(levels[product]) for product in made.design.order[row]]
        expected += by_the_equations(likings, noises[:, row], first[row])
    assert made.responses["rating"].tolist() == expected


def test_an_ideal_assessor_reports_true_liking():
    made = study("ideal")
    assert made.responses["rating"].to_numpy() == pytest.approx(made.truth["liking"].to_numpy())
    rated = rate_recipes(panelsim.SensoryMap([panelsim.Response.linear(3)]), [[0], [0.5], [1]])
    assert rated["rating"].tolist() == pytest.approx([5, 6.5, 8])


def test_consumers_rate_like_real_ones():
    panels = simulated(panelsim.load_scenario("bread"), 12).mean()
    for name in ("mean", "product SD", "level SD", "residual SD", "first sample", "skew"):
        assert REAL_RANGES[name][0] < panels[name] < REAL_RANGES[name][1], name
    counts = study("consumer", 3000).responses["rating"].value_counts()
    assert counts[5] < min(counts[4], counts[6])


@pytest.mark.parametrize("behaviour", ["consumer", {"dropout": 0.3, "skipping": 0.1, "careless": 0.2}])
def test_a_larger_panel_keeps_its_first_assessors(behaviour):
    small, large = study(behaviour, 20, per_assessor=5), study(behaviour, 9000, per_assessor=5)
    for name in ("responses", "truth"):
        first, second = (getattr(each, name).astype({"assessor": str}) for each in (small, large))
        pd.testing.assert_frame_equal(first, second.head(len(first)))


def test_switching_one_distortion_off_leaves_the_others_draws_alone():
    usual, without = (
        study(each, stages=True).truth for each in ("strong", {"preset": "strong", "first_query": False})
    )
    assert usual["after_mood"].equals(without["after_mood"])
    changed = usual["after_context"] != without["after_context"]
    assert changed.equals(usual["position"] == 1)


def test_a_new_sitting_brings_recovery_and_a_fresh_mood():
    rested, half = (study({"recovery": each}, sessions=2).truth.query("position == 1") for each in (1, 0.5))
    assert (rested["fatigue"] == 0).all()
    assert half.query("session == 2")["fatigue"].to_numpy() == pytest.approx(1 - math.exp(-2 / 20))
    assert (rested.groupby("assessor", observed=True)["mood"].nunique() == 2).all()


def test_a_warm_up_is_not_scored_and_takes_the_first_sample_bonus():
    def bonus(made):
        gap = made.responses["rating"] - made.truth["liking"]
        return gap[made.truth["position"] == 1].mean() - gap[made.truth["position"] == 2].mean()

    warmed = study("consumer", 3000, warm_up="P1")
    assert warmed.responses["position"].min() == 1 and len(warmed.responses) == 3000 * 8
    assert abs(bonus(warmed)) < 0.15 and bonus(study("consumer", 3000)) > 0.5


@pytest.mark.parametrize(
    ("scale", "low", "high", "distinct"),
    [({"points": 5}, 1, 5, 5), ({"low": 0, "high": 10}, 0, 10, 11), ({"line": True}, 0, 100, None)],
)
def test_ratings_keep_to_the_scale(scale, low, high, distinct):
    ratings = study({"careless": 0.1}, 500, scale=scale).responses["rating"]
    assert (ratings.min(), ratings.max()) == (low, high)
    assert ratings.nunique() == distinct if distinct else ratings.nunique() > 1000


def test_dropouts_skips_and_traits_come_at_the_stated_rates():
    counts = study({"dropout": 0.3}, 4000).responses.groupby("assessor", observed=False).size()
    assert (counts < 8).mean() == pytest.approx(0.3, abs=0.03) and counts.min() == 1
    assert len(study({"skipping": 0.2}, 4000).responses) / 32_000 == pytest.approx(0.8, abs=0.01)
    people = study({"mood": {"between": 0.5}, "generosity": 0.7}, 4000).assessors
    assert people[["mood", "generosity"]].std().tolist() == pytest.approx([0.5, 0.7], abs=0.03)


def test_contrast_pushes_a_rating_away_from_the_sample_before():
    made = study({"preset": "ideal", "contrast": 0.25, "clipping": False}, stages=True)
    felt = made.truth["after_taste"]
    change = felt.groupby(made.truth["assessor"], observed=True).diff().fillna(0)
    assert made.responses["rating"].to_numpy() == pytest.approx((felt + 0.25 * change).to_numpy())
