"""Typed numbers are expected marks. The simulator is the independent judge."""

import re

import numpy as np
import pytest

import panelsim
from panelsim.maps.population import separation

MEANS = [4.2, 5.0, 5.5, 6.0, 6.5, 6.9]


def scenario(scale=None, design=None, **panel):
    return panelsim.Scenario(
        products={"count": 6},
        panel={"assessors": 40_000, **panel},
        scale=scale or {},
        design={"kind": "random", **(design or {})},
    )


def marked(scenario):
    """Segments by products."""
    study = panelsim.simulate(scenario)
    segment = study.assessors["segment"].to_numpy()[study.responses["assessor"].cat.codes]
    return study.responses.groupby([segment, "product"], observed=True)["rating"].mean().unstack().to_numpy()


@pytest.mark.parametrize(
    ("behaviour", "design"),
    [
        ("consumer", {}),
        ("consumer", {"warm_up": "P1"}),
        ({"tau": 3, "recovery": 0.3, "tau_between": 0.5}, {"sessions": 2, "replicates": 2}),
        ({"careless": 0.2, "contrast": 0.3, "sensitivity": {"initial": 0.8, "between": 0.3}}, {}),
        ({"preset": "strong", "mood": 0.5}, {}),
    ],
)
def test_typed_means_are_the_mean_marks(behaviour, design):
    stated = scenario(design=design, means=MEANS, behaviour=behaviour, on_ballot=True)
    assert stated.ballot.means(stated.population)[0] == pytest.approx(MEANS, abs=0.003)
    assert marked(stated)[0] == pytest.approx(MEANS, abs=0.05)


@pytest.mark.parametrize(
    ("scale", "means"),
    [({"line": True}, [30, 40, 50, 60, 70, 75]), ({"low": 0, "high": 1}, [0.2, 0.3, 0.5, 0.6, 0.7, 0.8])],
)
def test_on_other_scales(scale, means):
    stated = scenario(scale, means=means)
    assert marked(stated)[0] == pytest.approx(means, abs=0.1 * stated.scale.unit)


def test_the_mean_the_product_sd_and_the_separation_are_those_of_the_marks():
    stated = scenario(segments=2, mean=5.5, product_sd=0.6, separation=1.5)
    marks = marked(stated)
    overall = marks.mean(axis=0)
    assert [overall.mean(), overall.std(ddof=1), separation(marks)] == pytest.approx(
        [5.5, 0.6, 1.5], abs=0.035
    )
    assert stated.population.has_maps and np.ptp(scenario(product_sd=0).product_means) < 0.003


def test_segments_liking_tables_are_their_marks():
    tables = [{"liking": MEANS}, {"liking": MEANS[::-1]}]
    assert marked(scenario(segments=tables)) == pytest.approx(np.array([MEANS, MEANS[::-1]]), abs=0.06)


def test_personal_taste_is_what_two_sittings_agree_on():
    stated = scenario(
        design={"sessions": 2, "replicates": 2}, personal=0.9, behaviour={"scale_use": 0, "contrast": 0}
    )
    marks = panelsim.simulate(stated).responses.sort_values(["session", "assessor", "product"])["rating"]
    marks = marks.to_numpy().reshape(2, -1, 6)
    marks = marks - marks.mean(axis=1, keepdims=True)
    marks -= marks.mean(axis=2, keepdims=True)
    assert np.sqrt(np.mean(marks[0] * marks[1]) * 6 / 5) == pytest.approx(0.9, abs=0.03)


def test_the_same_people_mark_less_widely_in_a_longer_sitting():
    stated = scenario(design={"per_assessor": 3}, means=MEANS, sitting=3, behaviour={"tau": 4})
    longer = stated.with_values({"design.per_assessor": 6})
    assert longer.population is stated.population
    assert np.ptp(longer.product_means) < 0.95 * np.ptp(stated.product_means)


def test_numbers_can_be_liking_as_it_is_felt_and_untyped_people_do_not_depend_on_the_ballot():
    felt = scenario(means=MEANS, on_ballot=False)
    assert 5 + felt.population.means[0] == pytest.approx(MEANS)
    assert felt.product_means == pytest.approx(marked(felt)[0], abs=0.05)
    usual = scenario(segments=2)
    assert usual.with_values({"panel.behaviour.sensitivity": 0.5}).population is usual.population


def test_marks_that_the_ballot_cannot_give_are_approached():
    assert 7.8 < scenario(means=[9, 1, 5, 5, 5, 5]).product_means[0] < 8.8
    assert separation(scenario(segments=3, separation=2, behaviour={"sensitivity": 0.3}).segment_means) > 1


@pytest.mark.parametrize(
    ("panel", "said"),
    [
        ({"means": [9, 5, 5, 5, 5, 5]}, r"panel.means comes to 8.\d\d and not 9 for P1"),
        ({"mean": 8.5, "product_sd": 1.5}, r"panel.mean comes to 7.\d\d and not 8.5"),
        ({"segments": [{"liking": MEANS}, {"liking": [5] * 5 + [1]}]}, "segments.2.liking .* not 1 for P6"),
        ({"segments": 3, "separation": 2, "behaviour": {"sensitivity": 0.2}}, "panel.separation comes to 1"),
        ({"personal": 5}, "panel.personal comes to"),
        ({"means": MEANS, "segments": 2, "separation": 1.5, "taste": 1.2}, None),
        ({"means": [9, 5, 5, 5, 5, 5], "on_ballot": False}, None),
    ],
)
def test_marks_that_are_out_of_reach_are_named(panel, said):
    answer = " ".join(panelsim.simulate(scenario(assessors=10, **panel)).answer())
    assert re.search(said, answer) if said else "comes to" not in answer
