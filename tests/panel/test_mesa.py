import pickle

import mesa
import numpy as np
import pandas as pd
import pytest

import panelsim

SCENARIO = panelsim.Scenario(products={"count": 6}, panel={"assessors": 25}, design={"kind": "random"})


class Unchanged(panelsim.Assessor):
    """Runs one agent at a time."""


class Stubborn(panelsim.Assessor):
    def answer(self, value):
        return 9.0 if value > 0 else 1.0


def test_agents_are_real_and_a_collector_sees_each_serving():
    panel = panelsim.Panel(SCENARIO)
    collector = mesa.DataCollector(agent_reporters={"rating": "rating", "product": "product"})
    assert isinstance(panel, mesa.Model) and all(isinstance(each, mesa.Agent) for each in panel.agents)
    while panel.running:
        panel.step()
        collector.collect(panel)
    seen = collector.get_agent_vars_dataframe().swaplevel().sort_index()
    responses = panelsim.simulate(SCENARIO).responses
    assert seen["rating"].tolist() == responses["rating"].tolist()
    assert seen["product"].tolist() == responses["product"].tolist()


def test_logged_state_is_never_altered_and_a_pickled_panel_goes_on():
    panel = panelsim.Panel(SCENARIO, assessors={Unchanged: 0.5})
    panel.step(), panel.step()
    early, copy = panelsim.Study(panel).truth.copy(deep=True), pickle.loads(pickle.dumps(panel))
    panel.run_model(), copy.run_model()
    whole = panelsim.Study(panel).truth
    pd.testing.assert_frame_equal(whole.query("position <= 2").reset_index(drop=True), early)
    pd.testing.assert_frame_equal(panelsim.Study(copy).truth, whole)


@pytest.mark.parametrize("behaviour", ["consumer", "strong-fatigue", {"careless": 0.3, "skipping": 0.2}])
def test_one_at_a_time_equals_arrays(behaviour):
    scenario = SCENARIO.with_values({"panel.behaviour": behaviour, "design.sessions": 2})
    fast, slow = panelsim.simulate(scenario), panelsim.simulate(scenario, assessors=Unchanged)
    pd.testing.assert_frame_equal(fast.responses, slow.responses)
    pd.testing.assert_frame_equal(fast.truth, slow.truth)


def test_a_subclass_with_plain_ifs_works_beside_standard_assessors():
    panel = panelsim.Panel(SCENARIO, assessors={Stubborn: 0.4})
    panel.run_model()
    mixed, usual = panelsim.Study(panel).responses, panelsim.simulate(SCENARIO).responses
    own = mixed["assessor"].isin([agent.name for agent in panel.agents_by_type[Stubborn]])
    assert 0 < own.mean() < 1 and set(mixed.loc[own, "rating"]) == {1, 9}
    pd.testing.assert_frame_equal(mixed[~own], usual[~own])


def test_a_removed_agent_is_served_no_more():
    panel = panelsim.Panel(SCENARIO)
    panel.step()
    next(iter(panel.agents)).remove()
    panel.run_model()
    counts = panelsim.Study(panel).responses.groupby("assessor", observed=False).size()
    assert np.array_equal(counts, [1] + [6] * 24) and len(panel.agents) == 24
