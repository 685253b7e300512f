import json
import subprocess
import sys

import pandas as pd
import pytest

import panelsim
from panelsim.report import saving

COLUMNS = {
    "design": "assessor session position product code",
    "responses": "assessor session position product rating",
    "truth": "assessor session position product liking fatigue mood sensitivity",
    "assessors": "assessor segment",
    "products": "product k1 k4",
    "means": "product mean low high letters",
    "segments": "assessor segment probability",
    "imputed": "assessor product rating observed",
    "formulas": "assessor formula",
    "predictions": "assessor product liking",
}


def test_the_main_job_finds_the_truth_and_repeats_itself(command, tmp_path, monkeypatch):
    first, again = tmp_path / "first", tmp_path / "again"
    finished = command("run", "bread", "--out", first)
    assert "3 segments, which is right" in finished.out and "new 0" not in finished.out + finished.err
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(pd.read_csv(first / f"{name}.csv"))
    sheets = set(pd.ExcelFile(first / "results.xlsx", engine="calamine").sheet_names)
    assert {"scores", "means"} <= sheets and not {"responses", "truth", "design"} & sheets
    summary = json.loads((first / "summary.json").read_text())
    assert summary["ari"] > 0.9 * summary["ari_ceiling"] > 0.55
    assert summary["model_rmse"] < 0.7 * summary["own_mean_rmse"] and summary["seed"] == 1
    monkeypatch.setattr(saving, "render_page", lambda *_: "")  # from here on, only tables are compared
    command("run", "bread", "--out", again)
    assert all(file.read_bytes() == (again / file.name).read_bytes() for file in first.glob("*.csv"))
    command("segment", first / "responses.csv", "--out", tmp_path / "alone")
    assert (tmp_path / "alone/segments.csv").read_bytes() == (first / "segments.csv").read_bytes()


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ("products.count = 2\npanel.assessors = 4", "Segments were not sought"),
        ("products.count = 5\npanel = { assessors = 40, means = [6, 6, 6, 6, 6] }", "all are liked alike"),
        (
            "products.count = 5\npanel = { assessors = 60, segments = 2, behaviour.skipping = 0.6 }",
            "there are 2",
        ),
        ("products = { count = 4, ingredients = 0 }\npanel.assessors = 20\nscale.line = true", "0 to 100"),
    ],
)
def test_awkward_studies_run(tables, said, command, tmp_path):
    (tmp_path / "study.toml").write_text(tables)
    assert said in command("run", tmp_path / "study.toml", "--out", tmp_path / "out").out


def test_help_loads_no_numerical_library():
    code = "import sys, panelsim.cli.app; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_every_export_exists():
    assert all(callable(getattr(panelsim, name)) for name in panelsim.__all__)
