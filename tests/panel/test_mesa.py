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


def test_a_column_that_starts_at_a_whole_number_holds_fractions():
    class Counting(panelsim.Assessor):
        thirst, note = panelsim.Column(0), panelsim.Column("")

        def tire(self):
            self.thirst, self.note = self.thirst + 0.25, "rather dry"

    panel = panelsim.Panel(SCENARIO, assessors=Counting)
    panel.run_model()
    assert {(each.thirst, each.note) for each in panel.agents} == {(1.5, "rather dry")}


class Biased(panelsim.Assessor):
    on_arrays = True

    def __init__(self, model, rows):
        super().__init__(model, rows)
        self.bias, self.weight = self.normal("bias"), 0.0

    def answer(self, value):
        return super().answer(value + self.weight * self.bias)


def test_agents_on_arrays_keep_what_init_sets_and_can_be_given_their_own():
    panel = panelsim.Panel(SCENARIO, assessors=Biased)
    assert [each.bias for each in panel.agents] == [each.normal("bias") for each in panel.agents]
    first = next(iter(panel.agents))
    first.bias, first.weight = 1.0, 100.0
    panel.run_model()
    ratings, usual = (
        panelsim.Study(panel).responses["rating"],
        panelsim.simulate(SCENARIO).responses["rating"],
    )
    assert set(ratings[:6]) == {9} and ratings[6:].equals(usual[6:])


def test_remove_on_arrays_removes_only_those_that_it_would_one_at_a_time():
    class Quitter(panelsim.Assessor):
        def step(self):
            super().step()
            if np.any(self.rating <= 3):
                self.remove()

    class QuickQuitter(Quitter):
        on_arrays = True

    slow, quick = (panelsim.simulate(SCENARIO, assessors={each: 0.6}) for each in (Quitter, QuickQuitter))
    pd.testing.assert_frame_equal(quick.responses, slow.responses)
    assert 75 < len(quick.responses) < 150


@pytest.mark.parametrize("assessors", [panelsim.Assessor, Unchanged])
def test_other_agents_have_ids_of_their_own(assessors):
    panel = panelsim.Panel(SCENARIO, assessors=assessors)
    early = mesa.Agent(panel)
    assert len(panel.agents) == 26
    late = mesa.Agent(panel)
    assert (early.unique_id, late.unique_id) == (26, 27)
    assert sorted(each.unique_id for each in panel.agents) == list(range(1, 28))


def test_mesa_keeps_its_own_scenario():
    panel = panelsim.Panel(scenario=SCENARIO)
    theirs = getattr(mesa.Model(), "scenario", None)
    assert panel.settings is SCENARIO and type(getattr(panel, "scenario", None)) is type(theirs)
    # SolaraViz resets a model by calling it with its parameters and a new scenario of Mesa's.
    assert panelsim.Panel(settings=SCENARIO, scenario=type(theirs)()).settings is SCENARIO


class Collected(panelsim.Panel):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.datacollector = mesa.DataCollector({"total": lambda panel: panel.columns["liking"].sum()})

    def step(self):
        super().step()
        self.datacollector.collect(self)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_mesas_ways_of_seeding_give_different_runs():
    seeds = [panelsim.Panel(SCENARIO, **given).seed for given in ({}, {"seed": 4}, {"rng": np.int64(4)})]
    assert seeds == [0, 4, 4] and panelsim.Panel(SCENARIO, rng="4").seed == 4
    assert len({panelsim.Panel(SCENARIO, **given).seed for given in ({"seed": None}, {"rng": None}, {})}) == 3
    runs = mesa.batch_run(Collected, {"settings": "wine", "rng": None}, iterations=3, display_progress=False)
    assert len({run["total"] for run in runs}) == 3
