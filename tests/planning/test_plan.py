import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import panelsim
from panelsim.planning import report, tasks
from panelsim.scenario.measures import MEASURES
from panelsim.scoring import doubt
from panelsim.scoring.ceiling import ceiling
from panelsim.scoring.pair import with_difference

NORMAL = {"preset": "ideal", "inconsistency": 1.0, "clipping": False}


def scenario(plan, products=6, design=None, analysis=None, ingredients=0, **panel):
    """With no ingredients tastes are tables, which are quicker to draw than maps."""
    return panelsim.Scenario(
        products={"count": products, "ingredients": ingredients},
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
        {"replicates": 2, "vary": {"design.per_assessor": [4, 6]}, "goal": {"ari": 0, "right_count": 0}},
        segments=2,
    )
    replicates = panelsim.plan_study(base, jobs=1).replicates
    for row in replicates.to_dict("records"):
        study = panelsim.simulate(
            base.with_values({"design.per_assessor": row["design.per_assessor"]}), row["study_seed"]
        )
        found = panelsim.segment(study.responses)
        assert row["n_segments"] == found.n_segments
        assert row["ari"] == pytest.approx(
            adjusted_rand_score(study.assessors["segment"], found.assignments["group"])
        )
    assert replicates["study_seed"].nunique() == 2


def t_power(assessors, shift, level):
    """Of a one-sided paired test with noise of SD 1. Serving position takes one degree of freedom."""
    return stats.nct.sf(stats.t.isf(level, assessors - 2), assessors - 2, shift / np.sqrt(2 / assessors))


@pytest.mark.parametrize(("assessors", "difference"), [(20, 0.0), (20, 0.5), (60, 0.5)])
def test_power_and_parity_are_those_of_the_noncentral_t(assessors, difference):
    plan = {
        "replicates": 80,
        "difference": difference,
        "margin": 0.4,
        "goal": {"power": 0},
        "measures": ["power", "parity"],
    }
    row = panelsim.plan(textbook(plan).with_values({"panel.assessors": assessors}), jobs=1).iloc[0]
    exact = t_power(assessors, difference, 0.025) + t_power(assessors, -difference, 0.025)
    assert [row["power"], row["parity"]] == pytest.approx([exact, t_power(assessors, 0.4, 0.05)], abs=0.025)
    assert row["power_high"] - row["power_low"] < 0.06  # a count of 80 would leave about 0.2


def test_the_stated_difference_is_on_the_ballot_and_its_power_is_what_compare_achieves():
    base = scenario(
        {"pair": ["P1", "P2"], "replicates": 40, "measures": ["power"], "goal": {"power": 0}},
        assessors=100,
        ingredients=4,
    )
    moved, _ = with_difference(base, 0.5)
    tests = [
        panelsim.compare(panelsim.simulate(moved, seed).responses).difference("P1", "P2")
        for seed in range(200)
    ]
    assert np.mean([each.estimate for each in tests]) == pytest.approx(0.5, abs=0.04)
    counted = np.mean([each.p_value < 0.05 for each in tests])
    assert panelsim.plan(base, jobs=1)["power"].item() == pytest.approx(counted, abs=0.07)


def test_a_search_for_power_lands_on_the_textbook_size_and_computes_nothing_else():
    planned = panelsim.plan_study(textbook({"search": True, "difference": 0.3, "replicates": 60}), jobs=1)
    exact = next(size for size in range(20, 999) if t_power(size, 0.3, 0.025) >= 0.8)
    summary, table = planned.summary(), planned.table
    assert exact * 0.97 <= summary["recommended"]["assessors"] <= exact * 1.05 and len(table) < 6
    assert exact * 0.9 < summary["assessors_low"] <= exact <= summary["assessors_high"] < exact * 1.1
    assert table[["n_segments", "ari", "best_product", "model_rmse", "ari_replicates"]].isna().all(axis=None)
    assert table["power_replicates"].min() == 20 and not table["meets_goal"].iloc[0]


def test_a_search_that_starts_too_high_gives_no_lower_end():
    summary = panelsim.plan_study(
        textbook({"search": [200, 300], "difference": 2, "replicates": 4}), jobs=1
    ).summary()
    assert (summary["assessors_low"], summary["assessors_high"]) == (None, 200)


def test_a_list_of_sizes_says_when_fewer_would_do():
    table = panelsim.plan(textbook({"vary": {"panel.assessors": [30, 120]}, "replicates": 30}), jobs=1)
    assert re.search(r"has 120 assessors.*About 6\d would do", table.attrs["answer"])


@pytest.mark.parametrize(
    ("difference", "advice"), [(0.5, "cost more people than"), (0.1, "is the better buy")]
)
def test_the_pilots_doubt_widens_the_range_and_prices_a_larger_pilot(difference, advice):
    sure = textbook({"search": [20, 4000], "difference": difference, "replicates": 20})
    planned = panelsim.plan_study(sure.with_values({"pilot": {"assessors": 50, "spread_error": 0.1}}), jobs=1)
    summary, size = planned.summary(), 2 * (2.8 / difference) ** 2
    ends = summary["assessors_low"] / size, summary["assessors_high"] / size
    assert ends == pytest.approx(np.exp([-0.33, 0.33]), rel=0.08) and advice in " ".join(planned.answer())


def test_the_pilots_doubt_lowers_a_high_chance():
    plan = {"replicates": 40, "measures": ["best_product"], "difference": 0.7, "goal": {"power": 0.5}}
    sure = scenario(plan, 3, means=[5.6, 5, 5], personal=0, behaviour=NORMAL)
    doubtful = sure.with_values({"pilot": {"assessors": 8, "spread_error": 0.3, "mean_error": 0.35}})
    high, lower = (panelsim.plan(each, jobs=1).iloc[0] for each in (sure, doubtful))
    assert (
        high["power"] > 0.95 > 0.92 > lower["power"] and high["best_product"] > 0.98 > lower["best_product"]
    )


def test_the_pilots_doubt_gives_a_range_for_a_goal_that_is_counted():
    plan = {"search": [10, 400], "replicates": 20, "goal": {"best_product": 0.8}}
    base = scenario(plan, 3, means=[5.5, 5, 4.5], personal=0, behaviour=NORMAL)
    summary = panelsim.plan_study(
        base.with_values({"pilot": {"assessors": 99, "mean_error": 0.15}}), jobs=1
    ).summary()
    assert (
        (summary["assessors_low"] or 0) < summary["recommended"]["assessors"] < summary["assessors_high"] / 3
    )


def equal_in_a_pilot(plan):
    equal = scenario(plan, 3, means=[5, 5, 5], personal=0, behaviour=NORMAL)
    return equal.with_values({"pilot": {"assessors": 12, "mean_error": 0.3}})


def test_products_that_a_pilot_could_not_tell_apart_are_not_taken_for_equal():
    equal = equal_in_a_pilot({"goal": {"launch_loss": 0.01}, "line_size": 1})
    for known in (equal, doubt.extreme(equal, 1.645)):
        variances = [doubt.plausible(known, seed).product_means.var(ddof=1) for seed in range(60)]
        assert np.sqrt(np.mean(variances)) == pytest.approx(0.3, rel=0.2)


def test_the_ends_of_a_range_are_sought_until_they_are_clear(monkeypatch):
    quick(monkeypatch, lambda s: 0)
    stand_in(monkeypatch, "means_rmse", lambda r: 100 / r.scenario.panel.assessors + (r.seed % 2 - 0.5) / 2)
    plan = {"search": [20, 500], "replicates": 4, "goal": {"means_rmse": 1}}
    needed = panelsim.plan_study(equal_in_a_pilot(plan), jobs=1).needed
    assert 20 < needed.low < needed.size < needed.high < 500


def test_a_size_that_the_pilot_leaves_wide_open_is_called_so(monkeypatch):
    quick(monkeypatch, lambda s: bool(s.pilot) or np.ptp(s.product_means) > 0.1)
    table = panelsim.plan(equal_in_a_pilot({"goal": {"best_product": 0.8}, "replicates": 2}), jobs=1)
    assert "open at both ends. A larger pilot is the better buy" in table.attrs["answer"]


@pytest.mark.parametrize("own", [{}, {"assessors": panelsim.Assessor}])
def test_a_named_pair_goes_by_its_own_spread_in_the_pilot(own):
    plan = {"replicates": 30, "pair": ["P1", "P2"], "difference": 0.3, "margin": 0.25, "goal": {"power": 0}}
    base = textbook(plan | {"measures": ["power", "parity"]}).with_values(
        {"panel.assessors": 30, "pilot": {"assessors": 50, "pairs": {"P2": {"P1": 0.3}}}}
    )
    row = panelsim.plan(base, jobs=1, **own).iloc[0]
    exact = [t_power(30, 0.3 / 0.3, 0.025), t_power(30, 0.25 / 0.3, 0.05)]
    assert [row["power"], row["parity"]] == pytest.approx(exact, abs=0.12 if own else 0.02)


def test_a_plan_says_that_typed_marks_are_out_of_reach_and_whether_it_is_calibrated(monkeypatch):
    quick(monkeypatch, lambda s: True)
    typed = scenario({"replicates": 2}, 3, means=[9, 5, 5])
    for each in (typed, typed.with_values({"pilot.assessors": 50})):
        found = report.findings(panelsim.plan_study(each, jobs=1))
        assert "and not 9 for P1" in " ".join(found.answer)
        assert ("Calibrate the scenario" in found.answer[-1]) == (each is typed)


def test_fatigue_is_not_hidden_by_stating_the_difference_on_the_ballot():
    plan = {"replicates": 20, "vary": {"design.sessions": [1, 3]}, "goal": {"power": 0}}
    tired, rested = panelsim.plan(scenario(plan, 12, behaviour={"tau": 4}), jobs=1)["power"]
    assert rested > tired + 0.08


def test_failed_fits_are_counted_and_not_scored():
    planned = panelsim.plan_study(
        textbook({"replicates": 4, "goal": {"power": 0}, "measures": ["n_segments"]}), jobs=1
    )
    row = planned.table.iloc[0]
    assert row["failed"] == 4 and np.isnan(row["n_segments"]) and not np.isnan(row["power"])
    assert "failed in 4 of 4" in planned.answer()[-1] and "Too few assessors" in planned.answer()[-1]


def test_a_candidate_with_many_failures_is_not_recommended(monkeypatch):
    stand_in(monkeypatch, "power", lambda r: True if r.seed % 2 else 1 / 0)
    row = panelsim.plan(textbook({"replicates": 10}), jobs=1).iloc[0]
    assert row["power"] == 1 and not row["recommended"]


def stand_in(monkeypatch, name, compute):
    monkeypatch.setitem(MEASURES, name, replace(MEASURES[name], compute=compute))


def quick(monkeypatch, enough):
    """Stands in for the analyses: power is 1 where `enough(scenario)`."""
    for name in MEASURES:
        stand_in(monkeypatch, name, lambda r: enough(r.scenario))
    stand_in(monkeypatch, "false_segments", lambda r: False)
    monkeypatch.setattr(tasks, "studies_needed", lambda assessors: 1)


def test_a_size_that_rests_on_one_random_draw_of_the_products_says_so(monkeypatch):
    quick(monkeypatch, lambda s: True)
    drawn = scenario({"replicates": 2, "goal": {"best_product": 0.5}}, 3)
    changes = [{}, {"plan.redraw": True}, {"panel.means": [5, 6, 7]}, {"plan.goal": {"power": 0.5}}]
    said = [panelsim.plan(drawn.with_values(each), jobs=1).attrs["answer"] for each in changes]
    assert ["drawn just once" in each for each in said] == [True, False, False, False]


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


def test_settled_candidates_stop_early_and_close_ones_run_on(monkeypatch):
    chances = {20: 0.1, 40: 0.8, 80: 1.0, 160: 0.9}
    stand_in(monkeypatch, "power", lambda r: r.seed % 100 < 100 * chances[r.scenario.panel.assessors])
    stand_in(monkeypatch, "power_letters", lambda r: 0)
    table = panelsim.plan(scenario({"vary": {"panel.assessors": list(chances)}}), jobs=1)
    assert table["power_replicates"].tolist() == table["replicates"].tolist() == [20, 200, 30, 30]


def test_a_measure_is_scored_only_where_it_applies(monkeypatch):
    quick(monkeypatch, lambda s: 0.9)
    table = panelsim.plan(
        scenario({"replicates": 2, "vary": {"panel.segments": [1, 2]}, "goal": {"ari": 0.5}}), jobs=1
    )
    assert table["ari"].isna().tolist() == table["meets_goal"].isna().tolist() == [True, False]
    assert table["recommended"].all()


def test_it_says_how_far_apart_segments_must_be_for_each_size(monkeypatch):
    quick(monkeypatch, lambda s: s.panel.assessors * s.panel.separation >= 150)
    vary = {"panel.assessors": [50, 100, 120], "panel.separation": [1.0, 1.3, 2.0]}
    said = panelsim.plan(scenario({"replicates": 2, "vary": vary}, segments=2), jobs=1).attrs["answer"]
    assert re.search(
        "more than 2 points for 50 assessors, 2 points for 100 assessors and 1.3 points for 120", said
    )


@pytest.mark.parametrize(
    ("gain", "said"), [(2, "Waves save 50%: one fixed design would need 120"), (1, "save nothing")]
)
def test_waves_are_priced_beside_a_fixed_design(gain, said, monkeypatch):
    quick(monkeypatch, lambda s: s.panel.assessors * (gain if s.design.waves > 1 else 1) >= 120)
    plan = {"replicates": 2, "vary": {"panel.assessors": [60, 120]}}
    table = panelsim.plan(scenario(plan, design={"per_assessor": 3, "waves": 3}), jobs=1)
    assert sorted(table["design.waves"]) == [1, 1, 3, 3] and said in table.attrs["answer"]


def test_a_watcher_sees_the_table_so_far_and_can_stop_a_plan_that_then_resumes(tmp_path):
    base, seen = textbook({"search": True, "replicates": 30}), []

    def watch(table):
        seen.append(table)
        if len(table) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        panelsim.plan(base, save_in=tmp_path, watch=watch)
    saved = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.json")}
    assert seen[0]["power"].notna().all() and len(saved) >= 20
    assert panelsim.plan(base, save_in=tmp_path).equals(panelsim.plan(base))
    assert all(file.stat().st_mtime_ns == when for file, when in saved.items())


def blind(share):
    class Blind(panelsim.Assessor):
        on_arrays = True

        def taste(self):
            return share * super().taste()

    return Blind


def test_own_assessors_are_used_on_any_number_of_workers_and_their_code_keys_the_saved_work(tmp_path):
    base = textbook({"replicates": 20, "difference": 3, "goal": {"power": 0}})
    sighted = panelsim.plan(base, assessors=blind(1), jobs=1, save_in=tmp_path)
    unsighted = panelsim.plan(base, assessors=blind(0), jobs=2, save_in=tmp_path)
    assert sighted["power"].item() > 0.9 and unsighted["power"].item() < 0.25
    assert sighted.attrs["answer"].startswith("The cheapest")
    assert re.match(r"This is not the question.*differs by -?0.00 and not by 3,", unsighted.attrs["answer"])
    assert unsighted.equals(panelsim.plan(base, assessors=blind(0), jobs=1))


def test_a_search_finds_the_smallest_sufficient_panel(monkeypatch):
    quick(monkeypatch, lambda s: s.panel.assessors >= 137)
    table = panelsim.plan(scenario({"replicates": 2, "search": True}), jobs=1)
    assert 137 <= table.loc[table["recommended"], "assessors"].item() <= 151 and len(table) < 9


def test_a_missed_goal_says_what_would_reach_it(monkeypatch):
    quick(monkeypatch, lambda s: s.panel.assessors >= 200)
    table = panelsim.plan(scenario({"replicates": 2}), jobs=1)
    assert not table["recommended"].any() and table.attrs["answer"].startswith("No candidate")
    assert "240 assessors with 6 products each, or 1,440 servings, would reach it" in table.attrs["answer"]


def test_kmeans_is_caught_inventing_segments():
    base = scenario({"replicates": 4, "goal": {"ari": 0}}, segments=2, analysis={"method": "kmeans"})
    table = panelsim.plan(base, jobs=1)
    assert table["false_segments"].item() == 1 and "false segments too often" in table.attrs["answer"]


def test_tastes_are_redrawn_only_on_request():
    def spread(redraw):
        plan = {"replicates": 2, "redraw": redraw, "models": True, "goal": {"power": 0}}
        base = scenario(plan, ingredients=4, personal=0, behaviour="ideal", map={"combine": "second-order"})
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
        ({"goal": {"right_count": 0.8}}, "how far apart segments must be"),
        ({"goal": {"parity": 0.8}}, "needs plan.margin"),
        ({"goal": {"power": 80}}, "Write 80% as 0.8"),
        ({"goal": {"n_segments": 2}}, "cannot be a goal"),
        ({"measures": ["powr"]}, "plan.measures"),
        ({"difference": 0, "search": True}, "nothing to detect"),
        ({"difference": 0, "goal": {"power_letters": 0.8}}, "nothing to detect"),
        ({"margin": 8, "search": True}, "met by any product"),
        ({"goal": {"correct": 0.5}, "vary": {"panel.segments": [1, 2]}}, "everyone in one group"),
        ({"goal": {"any_difference": 0.8}, "vary": {"panel.product_sd": [0]}}, "nothing to find"),
        ({"goal": {"launch_loss": 0.1}, "line_size": 1, "vary": {"panel.product_sd": [0]}}, "liked alike"),
        ({"goal": {"best_product": 0.8}, "redraw": True, "vary": {"panel.product_sd": [0]}}, "liked alike"),
        ({"difference": 7.9}, "can differ by at most"),
        ({"search": True, "goal": {"false_segments": 0.1}}, "too small to find"),
        ({"goal": {"best_product": 0.8}, "vary": {"panel.product_sd": [0]}}, "liked alike"),
        (
            {"goal": {"right_count": 0.8}, "vary": {"panel.segments": [2], "analysis.segments": [2]}},
            "is decided by",
        ),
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
