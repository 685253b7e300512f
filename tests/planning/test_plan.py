from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import panelsim
from panelsim.scenario.measures import MEASURES
from panelsim.scoring.ceiling import ceiling

NORMAL = {"preset": "ideal", "inconsistency": 1.0, "clipping": False}


def scenario(plan, products=6, design=None, analysis=None, **panel):
    return panelsim.Scenario(
        products={"count": products},
        panel={"assessors": 60, **panel},
        design=design or {},
        plan=plan,
        analysis=analysis or {},
    )


def textbook(plan):
    """A paired t-test. Eight assessors are too few to segment, which keeps it quick."""
    return scenario(plan, 2, assessors=8, personal=0, behaviour=NORMAL)


def test_a_replicate_is_what_segment_gives_on_the_same_ratings():
    base = scenario(
        {"replicates": 3, "vary": {"design.per_assessor": [4, 6]}, "goal": {"power": 0}}, segments=2
    )
    replicates = panelsim.plan_study(base, jobs=1).replicates
    for row in replicates.to_dict("records"):
        study = panelsim.simulate(
            base.with_values({"design.per_assessor": row["design.per_assessor"]}), row["study_seed"]
        )
        found = panelsim.segment(study.responses)
        assert row["n_segments"] == found.n_segments
        assert row["ari"] == adjusted_rand_score(study.assessors["segment"], found.assignments["segment"])
    assert replicates["study_seed"].nunique() == 3


@pytest.mark.parametrize("difference", [0.0, 1.2])
def test_power_is_that_of_the_noncentral_t(difference):
    row = panelsim.plan(textbook({"replicates": 400, "difference": difference, "goal": {"power": 0}})).iloc[0]
    # Serving position takes one degree of freedom.
    critical, shift = stats.t.isf(0.025, 6), difference / np.sqrt(2 / 8)
    exact = stats.nct.sf(critical, 6, shift) + stats.nct.sf(critical, 6, -shift)
    assert abs(row["power"] - exact) < 3 * np.sqrt(exact * (1 - exact) / 400)


def test_failed_fits_are_counted_and_not_scored():
    planned = panelsim.plan_study(textbook({"replicates": 4, "goal": {"power": 0}}), jobs=1)
    row = planned.table.iloc[0]
    assert row["failed"] == 4 and np.isnan(row["right_count"]) and not np.isnan(row["power"])
    assert "failed in 4 of 4" in planned.answer()[-1] and "Too few assessors" in planned.answer()[-1]


def test_a_candidate_with_many_failures_is_not_recommended(monkeypatch):
    stand_in(monkeypatch, "power", lambda r: True if r.seed % 2 else 1 / 0)
    row = panelsim.plan(textbook({"replicates": 10}).with_values({"panel.assessors": 1}), jobs=1).iloc[0]
    assert row["power"] == 1 and not row["recommended"]


def stand_in(monkeypatch, name, compute):
    monkeypatch.setitem(MEASURES, name, replace(MEASURES[name], compute=compute))


def quick(monkeypatch, enough):
    """Stands in for the analyses: power is 1 where `enough(scenario)`."""
    for name in MEASURES:
        stand_in(monkeypatch, name, lambda r: enough(r.scenario))
    stand_in(monkeypatch, "false_segments", lambda r: False)


def test_a_goal_on_which_lower_is_better(monkeypatch):
    quick(monkeypatch, lambda s: 30 / s.panel.assessors)
    plan = {"replicates": 2, "vary": {"panel.assessors": [50, 100, 200]}, "goal": {"means_rmse": 0.35}}
    table = panelsim.plan(scenario(plan), jobs=1)
    assert table["meets_goal"].tolist() == [False, True, True] and "at most 0.35" in table.attrs["answer"]
    assert table["recommended"].tolist() == [False, True, False]


def test_the_cheapest_study_must_work_under_every_assumption(monkeypatch):
    quick(monkeypatch, lambda s: s.panel.assessors * s.design.per_assessor >= 200 * s.panel.personal)
    vary = {"panel": {"assessors": [50, 100], "personal": [1, 1.5]}, "design.per_assessor": [3, 6]}
    table = panelsim.plan(
        scenario({"replicates": 2, "vary": vary, "costs": {"assessor": 9, "serving": 1}}), jobs=1
    )
    assert set(map(tuple, table.loc[table["recommended"], ["assessors", "per_assessor", "cost"]].values)) == {
        (50, 6, 750)
    }
    assert "50 assessors with 6 products each, at a cost of 750." in table.attrs["answer"]
    assert "too close to the goal to be sure" in table.attrs["answer"]


def test_a_search_finds_the_smallest_sufficient_panel(monkeypatch):
    quick(monkeypatch, lambda s: s.panel.assessors >= 137)
    table = panelsim.plan(scenario({"replicates": 2, "search": True}), jobs=1)
    assert 137 <= table.loc[table["recommended"], "assessors"].item() <= 151 and len(table) < 9


def test_a_missed_goal_says_what_would_reach_it(monkeypatch):
    quick(monkeypatch, lambda s: s.panel.assessors >= 200)
    table = panelsim.plan(scenario({"replicates": 2}), jobs=1)
    assert not table["recommended"].any() and table.attrs["answer"].startswith("No candidate")
    assert "240 assessors with 6 products each would reach it" in table.attrs["answer"]


def test_kmeans_is_caught_inventing_segments():
    base = scenario({"replicates": 6, "goal": {"power": 0}}, segments=2, analysis={"method": "kmeans"})
    table = panelsim.plan(base, jobs=1)
    assert table["false_segments"].item() == 1 and "false segments too often" in table.attrs["answer"]


def test_tastes_are_redrawn_only_on_request():
    def spread(redraw):
        plan = {"replicates": 4, "redraw": redraw, "models": True, "goal": {"power": 0}}
        base = scenario(plan, personal=0, behaviour="ideal", map={"combine": "second-order"})
        return panelsim.plan_study(base, jobs=1).replicates["own_mean_rmse"].std()

    assert spread(False) < 1e-6 < spread(True)


def test_the_ceiling_is_the_bayes_rate_of_two_normal_groups():
    tables = [{"liking": [5.5, 4.5, 5.5, 4.5]}, {"liking": [4.5, 5.5, 4.5, 5.5]}]
    base = scenario(
        {}, 4, {"kind": "random"}, assessors=12_000, segments=tables, personal=0, behaviour=NORMAL
    )
    assert ceiling([panelsim.simulate(base)])["correct_ceiling"] == pytest.approx(stats.norm.cdf(1), abs=0.01)


def test_intervals_match_scipy():
    values = np.array([1.0] * 7 + [0] * 23 + [np.nan])
    wilson = stats.binomtest(7, 30).proportion_ci(method="wilson")
    assert MEASURES["power"].estimate(values)[1:] == pytest.approx(wilson, abs=1e-4)
    assert MEASURES["ari"].estimate(values)[1:] == pytest.approx(
        stats.ttest_1samp(values[:30], 0).confidence_interval()
    )


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        ({"vary": {"panel.assesors": [9]}}, "Did you mean 'assessors'"),
        ({"vary": {"design.per_assessor": [3, 9]}}, "design.per_assessor = 9"),
        ({"replicates": 10**9}, "limit"),
        ({"pair": ["P1", "Q"]}, "plan.pair"),
        ({"goal": {"ari": 0.5}}, "needs segments"),
    ],
)
def test_an_impossible_plan_is_refused_before_it_starts(plan, said, tmp_path):
    with pytest.raises(panelsim.InputError, match=said):
        panelsim.plan(scenario(plan), save_in=tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_study_costs_its_people_sittings_and_servings(monkeypatch):
    quick(monkeypatch, lambda s: True)
    plan = {"replicates": 2, "costs": {"assessor": 1000, "sitting": 100, "serving": 1}}
    row = panelsim.plan(scenario(plan, design={"sessions": 2, "replicates": 2}), jobs=1).iloc[0]
    assert row["cost"] == 60 * (1000 + 2 * 100 + 12)
