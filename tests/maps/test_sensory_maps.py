from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panelsim import InputError, Response, SensoryMap
from panelsim.maps.benchmarks import BENCHMARK_MAPS, MAP_1, MAP_2, NAIVE_MAP
from panelsim.maps.combining import SecondOrder, additive, multiplicative
from panelsim.maps.drawn import draw_response, draw_weights
from panelsim.maps.merging import PairGrid, merge_down


def test_reference_values(equations):
    for row in equations["naive_map"]:
        assert NAIVE_MAP(row["keys"]) == pytest.approx(row["value"], abs=1e-8)
    for row in equations["merge_down"]:
        assert merge_down(row["level"], row["range"]) == pytest.approx(row["value"], abs=1e-8)
    merged = SensoryMap([Response.linear(slope) for slope in (2, -3, 4)], multiplicative, lambda_=0.5)
    for row in equations["merged_map"]["rows"]:
        assert merged.merged(row["keys"]) == pytest.approx(row["value"], abs=1e-8)


def test_a_response_joins_its_knots_and_smoothing_is_a_running_mean():
    knots, levels = [(0.05, 1), (0.5, -1), (1, 2)], np.linspace(0, 0.9, 19)

    def joined(level):
        return np.sign(level) * np.interp(np.abs(level), [0, 0.05, 0.5, 1], [0, 1, -1, 2])

    window = np.linspace(-0.1, 0.1, 20_001)
    assert Response(knots)(levels) == pytest.approx(joined(levels))
    assert Response(knots, 0.1)(levels) == pytest.approx(joined(levels[:, None] + window).mean(1), abs=1e-3)


@st.composite
def maps(draw):
    rng, count = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(2, 7))
    shapes = zip(rng.integers(1, 6, count), rng.choice([0, 0.1], count), strict=True)
    responses = [draw_response(pieces, np.array([0, 1]), smooth, rng) for pieces, smooth in shapes]
    combine = draw(
        st.sampled_from(
            [additive, multiplicative, SecondOrder(draw_weights(count, rng)), lambda h: np.cos(h).sum(axis=0)]
        )
    )
    pairs = draw(st.sampled_from([{}, {(0, 1): PairGrid(rng.normal(size=(3, 3)))}]))
    reach = rng.uniform(0.1, 1, count).tolist()
    return SensoryMap(responses, combine, merging=reach, pairs=pairs, lambda_=rng.uniform(0.1, 3))


@given(maps(), st.floats(0, 1))
def test_nothing_tastes_of_nothing_and_one_ingredient_gives_its_own_response(sensory_map, level):
    alone = level * np.eye(len(sensory_map.responses))
    assert sensory_map(0 * alone[0]) == pytest.approx(0, abs=1e-12)
    assert sensory_map.merged(alone) == pytest.approx([float(each(level)) for each in sensory_map.responses])


def test_a_known_pair_comes_back_when_the_others_vanish():
    responses = [Response.linear(1)] * 3
    sensory_map = SensoryMap(responses, multiplicative, pairs={(0, 2): lambda a, b: a - 2 * b})
    assert sensory_map([0.6, 0, 0.9]) == pytest.approx(0.6 - 1.8)
    assert sensory_map([0.6, 0.7, 0.9]) == pytest.approx(0.6 * 0.7 * 0.9)


def test_tuning_doubles_the_range_of_single_ingredients():
    responses = [Response([(0.4, 2), (1, -1)]), Response.linear(-2), Response([(0.7, 1), (1, 0.5)])]
    tuned = SensoryMap(responses, multiplicative).tuned()
    grid = np.array(list(product(np.linspace(0, 1, 41), repeat=3)))
    assert np.ptp(tuned.merged(grid)) == pytest.approx(2 * 4, rel=0.02)
    assert np.abs(tuned(grid)).max() == pytest.approx(4, rel=0.02)


def test_the_benchmark_maps_meet_the_papers_constraints_and_do_not_move():
    corners = np.array(list(product([0, 1], repeat=7)))
    assert (MAP_1.merged(corners).min(), MAP_1.merged(corners).max()) == (-8, 8)
    peak = [0.5, 0.25, 0.75, 1, 0.5, 0.5, 0]
    assert MAP_2.combine(np.array([each(k) for each, k in zip(MAP_2.responses, peak, strict=True)])) == 176
    levels = np.random.default_rng(0).random((20_000, 7))
    spreads = [each(levels).std() for each in BENCHMARK_MAPS.values()]
    assert spreads == pytest.approx([0.99, 0.60, 1.37, 2.25], abs=0.03)


def test_bad_maps_are_explained():
    with pytest.raises(InputError, match="levels rising"):
        Response([(0.5, 1), (0.4, 2)])
    with pytest.raises(InputError, match="7 ingredients"):
        MAP_1([0.5, 0.5])
    with pytest.raises(InputError, match="finite"), np.errstate(invalid="ignore"):
        SensoryMap([Response.linear(-1)] * 2, lambda h: np.sqrt(h[0]))([1, 1])
