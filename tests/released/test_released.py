"""Files written by release 0.1.0, which every later release must open whole."""

import json
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import panelsim
from panelsim.planning.saved import read_saved

HERE = Path(__file__).parent


def plainly(path):
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table.assign(product=table["product"].str.removeprefix("'"))


def holds(loaded, written):
    if isinstance(written, dict):
        return all(holds(loaded[key], value) for key, value in written.items())
    if isinstance(loaded, dict):  # a value when fresh and when tired, written as one or as a pair
        return [loaded["initial"], loaded["final"]] in (written, [written, written])
    return loaded == written


@pytest.mark.parametrize("name", ["plan.toml", "scenario.toml"])
def test_scenarios_keep_every_value_and_run(name):
    scenario = panelsim.load_scenario(HERE / name)
    assert holds(scenario.model_dump(mode="json"), tomllib.loads((HERE / name).read_text()))
    assert len(panelsim.simulate(scenario).responses) == 300


def test_responses():
    written = plainly(HERE / "responses.csv")
    read = panelsim.read_ratings(HERE / "responses.csv").astype({"rating": int})
    assert read[written.columns].astype(str).to_numpy().tolist() == written.to_numpy().tolist()


def test_recipes():
    read = panelsim.read_products(HERE / "products.csv")
    assert read.astype(str).to_dict() == plainly(HERE / "products.csv").to_dict()


def test_a_design_keeps_its_order_and_blinding_codes(command, tmp_path):
    assert command("design", HERE / "design.csv", "--out", tmp_path).status == 0
    written = plainly(HERE / "design.csv")
    assert plainly(tmp_path / "design.csv")[written.columns].equals(written)


def test_saved_replicates():
    written = [json.loads(file.read_text()) for file in sorted(HERE.rglob("*.json"))]
    assert len(written) == 16 and list(read_saved(HERE / "replicates")) == written


def test_a_calibrated_scenario_keeps_its_people(tmp_path):
    """The earlier version wrote liking as it is felt, on −4 to 4 once the scale's middle is taken off."""
    text = (HERE / "scenario.toml").read_text()
    means = list(tomllib.loads(text)["panel"]["means"].values())
    assert 5 + panelsim.load_scenario(HERE / "scenario.toml").population.means[0] == pytest.approx(means)
    (tmp_path / "marks.toml").write_text(text.replace("[panel]", "[panel]\nOn_Ballot = true"))
    assert panelsim.load_scenario(tmp_path / "marks.toml").product_means == pytest.approx(means, abs=0.01)
