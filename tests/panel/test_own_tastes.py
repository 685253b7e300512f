import numpy as np
import pandas as pd
import pytest

import panelsim

SCENARIO = panelsim.Scenario(
    products={"count": 6, "ranges": {"sugar": [0, 10], "salt": [0, 2]}},
    panel={"assessors": 30, "behaviour": "ideal"},
)
CONSUMERS = SCENARIO.with_values({"panel.behaviour": "consumer"})
SWEET = panelsim.SensoryMap([panelsim.Response.linear(3), panelsim.Response.linear(0)])
NEW = pd.DataFrame({"product": ["dry", "syrup"], "sugar": [0, 10], "salt": [1, 1]})


class Contrary(panelsim.Assessor):
    def taste(self):
        return -super().taste()


class QuickContrary(Contrary):
    on_arrays = True


class Mirrored(panelsim.Assessor):
    @property
    def sensory_map(self):
        usual = super().sensory_map
        return lambda levels: -usual(levels)


class BornSweet(panelsim.Assessor):
    on_arrays = True

    def __init__(self, model, rows):
        super().__init__(model, rows)
        self.sensory_map = SWEET


class AlwaysSweet(panelsim.Assessor):
    sensory_map = SWEET


def at_the_ratings(study):
    return study.liking.stack().loc[
        pd.MultiIndex.from_frame(study.truth[["assessor", "product"]].astype(str))
    ]


@pytest.mark.parametrize("kind", [Contrary, QuickContrary, Mirrored])
def test_a_negated_taste_has_one_truth(kind):
    usual, study = panelsim.simulate(SCENARIO), panelsim.simulate(SCENARIO, assessors=kind)
    assert study.responses["rating"].to_numpy() == pytest.approx(10 - usual.responses["rating"].to_numpy())
    assert study.liking.to_numpy() == pytest.approx(10 - usual.liking.to_numpy())
    assert study.product_means == pytest.approx(10 - SCENARIO.product_means)
    assert study.liking_of(NEW)[1] == pytest.approx(10 - usual.liking_of(NEW)[1])
    assert f"P{SCENARIO.product_means.argmin() + 1} is liked best" in str(study)


def test_consumers_with_their_own_taste_mark_as_the_truth_says():
    scenario = CONSUMERS.with_values({"panel.assessors": 6000})
    study = panelsim.simulate(scenario, assessors={QuickContrary: 0.7})
    assert study.truth["liking"].to_numpy() == pytest.approx(at_the_ratings(study).to_numpy())
    means = study.responses.groupby("product", observed=True)["rating"].mean()
    assert means.to_numpy() == pytest.approx(study.product_means, abs=0.08)


def test_the_truth_is_the_markets_and_not_that_of_the_few_who_came():
    class Fickle(panelsim.Assessor):
        def __init__(self, model, rows):
            super().__init__(model, rows)
            self.tastes = model.rng.normal(size=6)

        def taste(self):
            return self.tastes[self.product_index]

    study = panelsim.simulate(SCENARIO, assessors=Fickle)
    assert np.ptp(study.liking.mean()) > 0.2 and study.product_means == pytest.approx(5, abs=0.07)
    assert not study.has_maps
    with pytest.raises(panelsim.InputError, match="own products"):
        study.true_liking(NEW)


@pytest.mark.parametrize("kind", [BornSweet, AlwaysSweet])
def test_a_class_may_bring_its_own_map(kind):
    study = panelsim.simulate(SCENARIO, assessors=kind)
    expected = 5 + 0.3 * study.products.set_index("product")["sugar"]
    assert study.responses["rating"].tolist() == pytest.approx(expected[study.responses["product"]].tolist())
    assert study.product_means == pytest.approx(expected.to_numpy())
    assert study.liking_of(NEW)[1] == pytest.approx(np.tile([5, 8], (30, 1)))


def test_an_assigned_map_changes_that_assessor_alone():
    panel, usual = panelsim.Panel(CONSUMERS), panelsim.simulate(CONSUMERS)
    first, second, *_ = panel.agents
    first.sensory_map, second.sensory_map = SWEET, second.sensory_map
    panel.run_model()
    study = panelsim.Study(panel)
    assert first.sensory_map is SWEET
    assert set(study.responses["assessor"][study.responses["rating"] != usual.responses["rating"]]) == {"A1"}
    assert study.liking.iloc[0].rank().tolist() == study.products["sugar"].rank().tolist()
    assert study.truth["liking"].to_numpy() == pytest.approx(at_the_ratings(study).to_numpy())
    with pytest.raises(panelsim.InputError, match="the recipes have 2"):
        first.sensory_map = panelsim.SensoryMap([panelsim.Response.linear(1)])


def test_asking_for_the_truth_disturbs_nothing():
    class Bored(panelsim.Assessor):
        servings = panelsim.Column(0)

        def __init__(self, model, rows):
            super().__init__(model, rows)
            self.seen = []

        def taste(self):
            self.seen.append(self.product)
            self.servings += 1
            return 2 - 0.25 * (self.servings + len(self.seen) - 2)

    study = panelsim.simulate(SCENARIO, assessors=Bored)
    assert study.responses["rating"].head(6).tolist() == pytest.approx([7, 6.5, 6, 5.5, 5, 4.5])
    assert study.liking.to_numpy() == pytest.approx(7)


def test_stated_tables_become_maps_through_the_tested_recipes():
    grid = {"plan": "factorial", "levels": 4, "ranges": {"sugar": [0, 9], "salt": [0, 3]}}
    sugar = np.repeat([0, 3, 6, 9], 4)
    panel = {
        "assessors": 20,
        "behaviour": "ideal",
        "personal": 0,
        "segments": [{"liking": 7 - (sugar - 6) ** 2 / 12}],
    }
    table = panelsim.Scenario(products=grid, panel=panel)
    with pytest.raises(panelsim.InputError, match="interpolate"):
        panelsim.simulate(table).true_liking(NEW)
    between = pd.DataFrame({"product": ["a", "b"], "sugar": [4.5, 7.5], "salt": [1.5, 0.5]})
    smooth = table.with_values({"panel.interpolate": True})
    assert panelsim.simulate(smooth).liking_of(between)[1] == pytest.approx(7 - 1.5**2 / 12, abs=0.1)

    varied = smooth.with_values({"panel.personal": 0.7})
    study, person = panelsim.simulate(varied), next(iter(panelsim.Panel(varied).agents))
    assert study.responses.equals(
        panelsim.simulate(varied.with_values({"panel.interpolate": False})).responses
    )
    assert 5 + person.sensory_map(varied.recipes.levels) == pytest.approx(study.liking.iloc[0].to_numpy())


def test_peaks_carry_their_segments_names_and_the_ideals_as_typed():
    segments = [
        {"name": name, "map": {"ideal": {"salt": salt}}} for name, salt in (("mild", 1.2), ("keen", 1.6))
    ]
    scenario = panelsim.Scenario(
        products={"count": 5, "ranges": {"salt": [0.9, 1.8]}}, panel={"assessors": 20, "segments": segments}
    )
    peaks = panelsim.simulate(scenario).peaks
    assert dict(zip(peaks["segment_name"], peaks["peak"], strict=True)) == {"mild": 1.2, "keen": 1.6}
