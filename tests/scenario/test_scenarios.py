import json
import runpy
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.scenario.shipped import examples

BASE = "[products]\ncount = 6\n[panel]\nassessors = 30\n"


def scenario(**panel):
    return panelsim.Scenario(
        products={"count": 10}, panel={"assessors": 20_000, **panel}, design={"kind": "random"}
    )


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (BASE + "segmnts = 3", ["panel.segmnts", "segments"]),
        (BASE + "per_assessor = 3", ["per_assessor", "[design]"]),
        (BASE + 'segments = "three"', ["panel.segments", "whole number"]),
        (BASE + "[design]\nper_assessor = 8", ["design.per_assessor", "at most 6"]),
        (BASE + 'behaviour = "tired"', ["panel.behaviour", "consumer"]),
        (BASE + "segments = 2\nseparation = 30", ["panel.separation", "Lower it"]),
        (BASE + "[panel.behaviour]\nsensitivity = 2", ["sensitivity", "0 to 1"]),
        (BASE + "[[panel.segments]]\nshare = 0.5\n[[panel.segments]]\nshare = 0.2", ["add up"]),
        (BASE + "separation = 1,5", ["line", "point for decimals"]),
        (BASE.replace("30", "999999999"), ["panel.assessors"]),
        (BASE + "[plan]\ngoal = { powr = 0.8 }", ["plan.goal.powr", "power"]),
        ("[panel]\nassessors = 30", ["products.count"]),
    ],
)
def test_a_fault_is_named_with_its_fix(text, named, refused, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    message = refused("simulate", tmp_path / "bad.toml", "--out", tmp_path / "out")
    assert all(each in message for each in named), message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "tastes",
    [
        {},
        {"map": {"combine": "second-order"}},
        {"map": {"responses": "smoothed", "beta": 0.3}},
        {"loadings": []},
    ],
)
def test_separation_is_met_as_defined(tastes):
    study = panelsim.simulate(scenario(segments=3, separation=1.5, **tastes))
    means = study.liking.groupby(study.assessors["segment"].to_numpy()).mean().to_numpy()
    means = means - means.mean(axis=1, keepdims=True)
    apart = [np.sqrt(np.mean((first - second) ** 2)) for first, second in combinations(means, 2)]
    assert np.mean(apart) == pytest.approx(1.5, abs=0.04)


def test_stated_tables_and_shares_are_met():
    tables = [{"share": 0.8, "liking": np.linspace(3, 8, 10)}, {"liking": np.linspace(8, 3, 10)}]
    study = panelsim.simulate(scenario(segments=tables))
    first = (study.assessors["segment"] == 1).to_numpy()
    assert first.mean() == pytest.approx(0.8, abs=0.01)
    assert study.liking[first].mean().tolist() == pytest.approx(np.linspace(3, 8, 10), abs=0.04)


def test_segments_take_their_share_of_a_stated_taste():
    def spread(**panel):
        made = scenario(taste=1.0, mean=5.0, loadings=[[0.5, -0.5] * 5], behaviour="ideal", **panel)
        return np.sqrt(panelsim.simulate(made).liking.var().mean())

    assert [spread(), spread(segments=2, separation=1.2)] == pytest.approx([1, 1], abs=0.02)


def test_the_segment_free_copy_keeps_means_and_variances_but_has_no_segments():
    real = scenario(segments=3)
    liking, twin = (panelsim.simulate(each).liking for each in (real, real.without_segments()))
    assert real.without_segments().panel.n_segments == 1
    assert twin.mean().tolist() == pytest.approx(liking.mean().tolist(), abs=0.05)
    assert twin.std().tolist() == pytest.approx(liking.std().tolist(), abs=0.08)


def test_recipes_keep_their_units_and_their_sum(tmp_path):
    (tmp_path / "recipes.csv").write_text("Sample;Sugar g;Salt g\n001;10,5;1\nB;20;0,5\nC;5;2\n")
    (tmp_path / "own.toml").write_text('[products]\nfile = "recipes.csv"\n[panel]\nassessors = 9')
    study = panelsim.simulate(tmp_path / "own.toml")
    assert study.products.values.tolist() == [["001", 10.5, 1], ["B", 20, 0.5], ["C", 5, 2]]
    again = study.true_liking(pd.DataFrame({"product": ["new"], "Salt g": [0.5], "Sugar g": [20]}))
    assert again["liking"].tolist() == pytest.approx(study.liking["B"].tolist())
    blends = panelsim.Scenario(products={"count": 9, "total": 100}, panel={"assessors": 9}).recipes.table()
    assert blends.drop(columns="product").sum(axis=1).tolist() == pytest.approx([100] * 9)
    grid = panelsim.Scenario(
        products={"ingredients": 2, "plan": "factorial", "levels": 3}, panel={"assessors": 9}
    )
    assert len(grid.recipes.table().drop_duplicates(["k1", "k2"])) == 9


@pytest.mark.parametrize("name", [name for name, file in examples().items() if file.suffix == ".toml"])
def test_an_example_can_be_copied_and_planned(name, command, refused, tmp_path):
    assert command("init", name, "--out", tmp_path).status == 0
    assert "would be lost" in refused("init", name, "--out", tmp_path)
    copy = panelsim.load_scenario(tmp_path / f"{name}.toml")
    quick = {"plan.replicates": 2, "plan.goal": {"power": 0.0}, "plan.search": None}
    table = panelsim.plan(copy.with_values(quick), jobs=1)
    assert table["failed"].sum() == 0 and table["recommended"].sum() == 1
    json.dumps(copy.settings())


@pytest.mark.parametrize(
    ("name", "said"), [("grudging", "ratings changed"), ("pilot_to_plan", "The cheapest")]
)
def test_an_example_script_runs(name, said, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(examples()[name])
    assert said in capsys.readouterr().out


def test_letter_case_line_ends_and_pasted_spaces_do_not_matter(tmp_path):
    clean = BASE + 'behaviour = "strong"\n[design]\nkind = "random"\n'
    (tmp_path / "clean.toml").write_text(clean)
    (tmp_path / "typed.toml").write_bytes(clean.title().replace(" ", "\xa0").replace("\n", "\r").encode())
    assert panelsim.load_scenario(tmp_path / "typed.toml") == panelsim.load_scenario(tmp_path / "clean.toml")


def test_products_with_no_spread_are_liked_exactly_alike():
    scenario = panelsim.load_scenario("bread").with_values(
        {"panel.product_sd": 0, "panel.assessors": 100_000}
    )
    liking = panelsim.simulate(scenario.with_values({"design.kind": "random"})).true_liking()
    assert liking.groupby("product", observed=True)["liking"].mean().std() < 0.015


def test_the_twin_of_opposite_tastes_does_not_pile_up_at_the_ends():
    segments = [{"liking": [5, 5, 8.8, 1.2]}, {"liking": [5, 5, 1.2, 8.8]}]
    real = panelsim.Scenario(products={"count": 4}, panel={"assessors": 400, "segments": segments})
    twin = panelsim.simulate(real.without_segments())
    assert twin.liking.isin([1, 9]).mean().max() < 0.3
    assert panelsim.segment(twin.responses).n_segments == 1
