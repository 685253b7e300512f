import pickle

import pytest

import panelsim
from panelsim.maps.benchmarks import MAP_2


def scenario():
    return panelsim.Scenario(
        products={"count": 6, "ranges": {"salt": [1, 2], "fat": [0, 9]}},
        panel={"assessors": 12, "segments": 2},
        design={"per_assessor": 3},
    )


@pytest.mark.parametrize(
    "reach",
    [
        lambda study: study.design.order,
        lambda study: study.design.position,
        lambda study: study.design.session,
        lambda study: study.design.balance.met,
        lambda study: study.scenario.recipes.levels,
        lambda study: study.scenario.population.means,
        lambda study: study.scenario.population.shares,
        lambda study: study.scenario.products.ranges,
        lambda study: MAP_2.responses,
        lambda study: MAP_2.responses[0].slopes,
        lambda study: MAP_2.combine.weights,
    ],
)
def test_what_is_shared_cannot_be_changed(reach):
    shared = reach(panelsim.simulate(scenario()))
    with pytest.raises((ValueError, TypeError)):
        shared[0] = 0


def test_editing_a_studys_tables_changes_no_later_answer():
    study = panelsim.simulate(pickle.loads(pickle.dumps(scenario())))
    products = study.products
    products["salt"] = 1.0
    assert not study.true_liking(products)["liking"].equals(study.true_liking()["liking"])
    assert study.products["salt"].nunique() > 1
