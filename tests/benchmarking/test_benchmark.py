import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import panelsim
from panelsim.benchmarking.cases import CASES
from panelsim.benchmarking.corrections import blind


def test_the_command_scores_and_exports(command, tmp_path):
    options = ["--runs", 2, "--map", 1, "--samples", 40, "--jobs", 1, "--export"]
    assert "is told" in command("benchmark", *options, "--out", tmp_path).out
    table = pd.read_csv(tmp_path / "benchmark.csv")
    assert len(CASES) == 36 and len(table) == 9 and table["told"].equals(table["engine"] == "panel-told")
    assert (table.query("distortion == 'none'")["accuracy"] == 1).all()
    assert pd.read_csv(tmp_path / "generations.csv")["generation"].unique().tolist() == list(range(1, 40, 2))
    assert len(pd.read_csv(tmp_path / "datasets/map1-test.csv")) == 3000


def test_a_score_can_be_worked_out_from_the_exported_data():
    result = panelsim.benchmark(LinearRegression(), runs=1, maps=[3], samples=[100], jobs=1)
    training, test = (result.datasets()[name] for name in ("map3-strong-100", "map3-test"))
    recipes = test.drop(columns="liking")
    predicted = (
        LinearRegression().fit(training[recipes.columns], training["rating"]).predict(recipes).clip(1, 9)
    )
    row = result.table.query("distortion == 'strong'").iloc[0]
    assert row["accuracy"] == pytest.approx(np.mean(abs(predicted - test["liking"]) <= 1), abs=1e-4)
    assert row["constant_rmse"] == pytest.approx(test["liking"].std(ddof=0), abs=1e-4)
    assert result.generations.empty


def test_undoing_the_distortion_makes_a_long_sitting_useful():
    table = panelsim.benchmark(["panel", "panel-told"], runs=1, maps=[1], samples=[1000], jobs=1).table
    plain, told = table.query("distortion == 'strong-fatigue'").itertuples()
    assert told.accuracy > 0.9 and told.rmse < told.constant_rmse / 2 and plain.rmse > plain.constant_rmse
    assert plain.constant_accuracy == pytest.approx(0.67, abs=0.03)


def test_the_blind_correction_removes_a_drift_and_leaves_a_steady_sitting():
    rng = np.random.default_rng(0)
    levels = rng.random((200, 7))
    steady = 4 + 2 * levels[:, 0] + rng.normal(0, 0.2, 200)
    tired = steady - 2 * (1 - np.exp(-np.arange(200) / 40))
    assert blind(levels, tired, "")[0] == pytest.approx(steady, abs=0.15)
    assert blind(levels, steady, "")[0] == pytest.approx(steady)


def test_a_few_odd_ratings_at_the_start_do_not_move_a_whole_short_sitting():
    rng, moves = np.random.default_rng(0), []
    for _ in range(50):
        levels = rng.random((40, 7))
        ratings = 4 + 2 * levels[:, 0] + rng.normal(0, 1, 40) + 2 * (np.arange(40) < 2)
        moves.append(np.mean(blind(levels, ratings, "")[0] - ratings))
    assert np.sqrt(np.mean(np.square(moves))) < 0.5
