"""What the workers make for the page agrees with the library."""

import os
from pathlib import Path

import pandas as pd
import pytest

import panelsim
from panelsim.app import workers
from panelsim.app.folder import private_folder
from panelsim.app.parts.chart import Chart, ticks
from panelsim.app.work.commands import command_line
from panelsim.app.work.designing import run_design
from panelsim.app.work.planning import run_plan
from panelsim.app.work.recording import record
from panelsim.scenario.shipped import examples

SMALL = {"products": {"count": 4}, "panel": {"assessors": 30}}


@pytest.fixture
def work(tmp_path, monkeypatch):
    """Do a job in this process. What it tells the page on the way goes into `work.told`."""
    monkeypatch.chdir(tmp_path)

    def work(function, *arguments):
        work.told = []
        kind, value = workers.attempt(work.told.append, tmp_path, function, arguments)
        assert kind == "done", value
        return value

    return work


@pytest.mark.parametrize("name", [name for name, file in examples().items() if file.suffix == ".toml"])
def test_the_scenario_on_the_screen_is_the_example(work, name):
    work(record, str(examples()[name]), {})
    assert panelsim.load_scenario("scenario.toml").settings() == panelsim.load_scenario(name).settings()


def test_a_recording_holds_the_true_map_and_the_states(work):
    recording, study = work(record, str(examples()["salt"]), {}), panelsim.simulate("salt")
    amounts, liking = zip(*recording.people[4].curves["salt"], strict=True)
    assert (amounts[0], amounts[-1]) == (0.9, 1.8)
    truth = study.true_liking(pd.DataFrame({"salt": amounts})).query("assessor == 'A5'")
    assert liking == pytest.approx(truth["liking"].tolist())
    for state in ("fatigue", "mood", "sensitivity"):
        own = study.truth.query("assessor == 'A5'")[state].tolist()
        assert [getattr(each, state) for each in recording.people[4].servings] == pytest.approx(own)
        assert recording.means[state] == pytest.approx(study.truth.groupby("position")[state].mean().tolist())


def test_a_warm_up_shows_no_product_and_no_rating(work):
    servings = work(record, SMALL | {"design": {"warm_up": "water"}}, {}).people[0].servings
    assert [each.rating is None and each.product is None for each in servings] == [True] + [False] * 4


def test_the_curves_end_at_the_plan_s_own_figures(work):
    plan = {"replicates": 6, "vary": {"panel.assessors": [40, 20]}, "goal": {"power": 0.7}}
    work(run_plan, command_line("plan", "scenario.toml"), SMALL | {"plan": plan}, None, {}, Path("kept"))
    (curves,) = [value for kind, value in work.told if kind == "curves"][-1]
    table = pd.read_csv("results/plan.csv").sort_values("assessors")
    assert curves.goal == 0.7
    assert curves.series == {
        "": list(table[["assessors", "power", "power_low", "power_high"]].itertuples(False, None))
    }


def test_a_design_s_scenario_serves_its_sheets_warm_up_and_sittings_included(work):
    options = {"products": "-20% salt,Rye,Spelt,Plain", "assessors": 8, "warm_up": "water", "sessions": 2}
    kept = work(run_design, command_line("design", None, options), Path("kept")).kept
    served = panelsim.simulate(kept / "scenario.toml").design.table()
    assert served["code"].astype(int).tolist() == pd.read_csv("results/design.csv")["code"].tolist()


def test_a_plan_is_kept_privately_and_resumes_after_the_app_has_stopped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kept, plan = tmp_path / "kept", {"replicates": 3, "vary": {"panel.assessors": [20]}}
    arguments = (command_line("plan", "scenario.toml"), SMALL | {"plan": plan}, None, {}, kept)
    saved, tables = [], []
    for _ in range(2):
        with private_folder() as folder:
            copy = workers.attempt(lambda _: None, folder, run_plan, arguments)[1].kept
            os.chdir(tmp_path)
        saved.append({file: file.stat().st_mtime_ns for file in kept.glob("replicates/**/*.json")})
        tables.append((copy / "results/plan.csv").read_text())
    assert saved[0] and saved[0] == saved[1] and tables[0] == tables[1]
    assert os.name == "nt" or {each.stat().st_mode & 0o777 for each in (kept, *kept.iterdir())} == {0o700}


def test_no_sheets_are_given_whose_key_could_not_be_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a file").touch()
    arguments = (command_line("design", None, {"products": 3, "assessors": 6}), tmp_path / "a file")
    kind, message = workers.attempt(lambda _: None, tmp_path, run_design, arguments)
    assert kind == "failed" and "cannot be kept in" in message


def test_a_chart_places_points_on_its_axes_and_keeps_names_as_text():
    chart = Chart((0, 10), (1, 9), (146, 110), left=34, below=22)
    chart.dot((2.5, 7), "red", "<b>Rye")
    assert 'cx="59.0" cy="28.0"' in str(chart.svg('"><b>')) and "<b>" not in str(chart.svg('"><b>'))
    assert ticks(1, 9) == [2, 4, 6, 8] and ticks(0, 1) == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 1])
