import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import panelsim
from panelsim.scenario.measures import MEASURES
from panelsim.scoring import truth
from panelsim.scoring.replicate import Replicate

NORMAL = {"preset": "ideal", "inconsistency": 1.0, "clipping": False}


def replicates(count, products=6, plan=None, analysis=None, **panel):
    scenario = panelsim.Scenario(
        products={"count": products},
        panel={"assessors": 60, **panel},
        plan=plan or {},
        analysis=analysis or {},
    )
    return [Replicate(scenario, seed) for seed in range(count)]


def mean(name, replicates):
    return np.mean([MEASURES[name].compute(each) for each in replicates])


def test_false_segments_are_counted_where_there_are_none():
    plain = replicates(1, 8, assessors=200, segments=2, separation=2.5)
    assert mean("right_count", plain) == 1 and mean("false_segments", plain) == 0
    assert mean("ari", plain) > 0.7 and mean("correct", plain) > 0.9


def test_the_wrong_number_of_segments_is_not_right():
    forced = replicates(1, segments=2, analysis={"segments": 3, "method": "kmeans"})
    assert mean("right_count", forced) == 0 and mean("n_segments", forced) == 3


def test_the_best_product_is_first_when_it_leads_and_by_luck_when_it_hardly_does():
    assert mean("best_product", replicates(10, 4, means=[7, 5, 5, 5])) == 1
    assert 0.1 < mean("best_product", replicates(60, 4, means=[5.02, 5, 5, 5])) < 0.5


def test_letters_part_a_pair_less_often_than_its_own_test():
    studies = replicates(60, 12, {"difference": 0.5}, personal=0, behaviour=NORMAL)
    # A difference of 2.74 standard errors, against t = 2.00 alone and 3.44 among 12 products.
    assert mean("power", studies) == pytest.approx(0.77, abs=0.03)
    assert mean("power_letters", studies) == pytest.approx(0.255, abs=0.03)


def test_the_error_of_means_and_the_overall_test_on_equal_products():
    studies = replicates(60, 12, means=[5] * 12, personal=0, behaviour=NORMAL)
    assert mean("means_rmse", studies) == pytest.approx(np.sqrt(10.5 / 12 / 60), rel=0.08)
    assert mean("any_difference", studies) < 0.15 and np.isnan(mean("best_product", studies))
    assert mean("any_difference", replicates(3)) == 1


def test_formulas_beat_each_assessors_own_mean():
    (study,) = replicates(1, 12)
    assert mean("model_rmse", [study]) < 0.8 * mean("own_mean_rmse", [study])
    assert 0.55 < mean("model_accuracy", [study]) < 0.9


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=2))
def test_the_adjusted_rand_index_is_scikit_learns(labels):
    true, assigned = np.transpose(labels)
    found = truth.recovery(true, assigned).ari
    assert found == pytest.approx(adjusted_rand_score(true, assigned))


def test_segments_are_paired_off_whatever_their_numbers():
    assert truth.recovery(np.array([0, 0, 0, 1, 1]), np.array([1, 1, 0, 0, 0])).correct == 0.8


OPPOSED = [{"liking": [7, 3, 5.6, 5.5]}, {"liking": [3, 7, 5.6, 5.5]}]


def test_a_line_loses_what_its_peoples_favourites_fall_short_by():
    (replicate,) = replicates(1, 4, segments=OPPOSED, personal=0, behaviour=NORMAL)
    market = truth.market(replicate.study, {})
    losses = [truth.launch_loss(market, line) for line in (["P2", "P1"], ["P3", "P4"], ["P1", "P3"], ["P1"])]
    assert losses == pytest.approx([0, 1.4, 0.7, 0.6], abs=0.03)
    assert mean("launch_loss", [replicate]) == 0


def test_run_scores_its_line_by_own_assessors_tastes_and_a_plan_can_aim_for_it():
    class Contrary(panelsim.Assessor):
        on_arrays = True

        def taste(self):
            return -super().taste()

    plan = {"line_size": 1, "replicates": 2, "goal": {"launch_loss": 0.05}}
    scenario = replicates(1, 4, plan, means=[7, 6, 5, 3], personal=0.3)[0].scenario
    scored = panelsim.run(scenario, assessors=Contrary)
    assert scored.scores["launch_loss"] == 0 and scored.scores["best_product"]
    assert "Its line of 1, 'P4', is truly as good as any." in scored.answer()
    assert "loses at most 0.050 points" in panelsim.plan(scenario, jobs=1).attrs["answer"]
