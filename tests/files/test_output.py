import io
import json
import os
import sys
from pathlib import Path

import pandas as pd
import pytest

import panelsim
from panelsim.cli.app import main
from panelsim.files.output import fill_folder
from panelsim.report.result import accounts_for_its_files

CLEAN = Path(__file__).parents[1] / "inputs" / "clean.csv"
NAMES = ["-20% salt", "=A", "<b>", "@x", "$5 $6", "001"]


def visible(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and not file.name.startswith("."))
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def write(folder, **files):
    return fill_folder(folder, lambda new: [(new / name).write_text(files[name]) for name in files], "run")


def test_a_reused_folder_holds_one_run_and_sets_the_others_aside(tmp_path):
    write(tmp_path, a="1", b="1")
    (tmp_path / "notes").write_text("mine")
    assert str(tmp_path / "earlier" / "1-run") in write(tmp_path, b="2", c="2").remark
    assert write(tmp_path, b="2", c="2").remark == ""
    earlier = {"earlier/1-run/a": "1", "earlier/1-run/b": "1"}
    assert visible(tmp_path) == {"b": "2", "c": "2", "notes": "mine", **earlier}


def test_a_failed_run_leaves_the_earlier_one(tmp_path):
    write(tmp_path, a="1")
    with pytest.raises(OSError):
        write(tmp_path, **{"a": "2", "no/folder": "2"})
    assert visible(tmp_path) == {"a": "1"}


def test_an_edited_result_is_set_aside_even_by_the_same_run(tmp_path):
    write(tmp_path, a="1")
    (tmp_path / "a").write_text("mine")
    write(tmp_path, a="1")
    assert visible(tmp_path) == {"a": "1", "earlier/1-run/a": "mine"}


def test_a_users_file_is_never_replaced(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(panelsim.InputError, match="not written by panelsim"):
        write(tmp_path, a="2", b="2")
    assert visible(tmp_path) == {"b": "mine"}


def test_a_result_that_is_open_in_excel_costs_neither_run(tmp_path, monkeypatch):
    def as_windows_does(source, target):
        if source == tmp_path / "b":
            raise PermissionError(13, "in use", str(source))
        os.replace(source, target)

    write(tmp_path, a="1", b="1")
    monkeypatch.setattr(Path, "replace", as_windows_does)
    assert write(tmp_path, a="2", b="2").folder == tmp_path / "newer" / "1-run"
    assert visible(tmp_path) == {"a": "1", "b": "1", "newer/1-run/a": "2", "newer/1-run/b": "2"}
    assert not (tmp_path / "earlier").exists()


def test_results_are_staged_with_ordinary_permissions(tmp_path):
    (tmp_path / "ordinary").mkdir()
    modes = set()
    fill_folder(tmp_path, lambda new: modes.update(each.stat().st_mode for each in (new, new.parent)), "run")
    assert modes == {(tmp_path / "ordinary").stat().st_mode}


def test_a_name_outside_the_consoles_code_page_is_still_printed(tmp_path, monkeypatch):
    (tmp_path / "r.csv").write_text(CLEAN.read_text().replace("Rye", "Żytni"), encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    with pytest.raises(SystemExit, match="0"):
        main(["compare", str(tmp_path / "r.csv"), "--out", str(tmp_path / "out")])
    assert b"ytni" in sys.stdout.buffer.getvalue()


def test_python_saves_what_the_command_does(command, tmp_path):
    command("compare", CLEAN, "--out", tmp_path / "command")
    report = panelsim.compare(panelsim.read_ratings(CLEAN)).save(tmp_path / "python")
    assert report == tmp_path / "python" / "report.html" and "panelsim compare" in report.read_text()
    theirs, ours = (sorted((tmp_path / each).iterdir()) for each in ("command", "python"))
    assert [file.name for file in theirs] == [file.name for file in ours]
    assert all(
        a.read_bytes() == b.read_bytes() for a, b in zip(theirs, ours, strict=True) if a.suffix == ".csv"
    )


def test_an_input_is_never_replaced(command, refused, tmp_path):
    command("simulate", "bread", "--out", tmp_path)
    assert "is an input" in refused("compare", tmp_path / "responses.csv", "--out", tmp_path)
    assert (tmp_path / "responses.csv").exists()


@pytest.mark.parametrize("analysis", ["compare", "segment", "model", "calibrate"])
def test_names_stay_text_and_unused_columns_stay_out(analysis, command, tmp_path):
    products = {"names": NAMES, "ingredients": ["=fat", "<i>salt"]}
    study = panelsim.simulate(panelsim.Scenario(products=products, panel={"assessors": 30}))
    study.responses.assign(email="someone@example.org").to_csv(tmp_path / "ratings.csv", index=False)
    study.products.to_csv(tmp_path / "recipes.csv", index=False)
    recipes = ["--products", tmp_path / "recipes.csv"] * (analysis in ("model", "calibrate"))
    out = tmp_path / "out"
    assert command(analysis, tmp_path / "ratings.csv", *recipes, "--out", out).status == 0
    assert not any(b"example.org" in file.read_bytes() for file in out.iterdir())
    page = (out / "report.html").read_text()
    assert "<b>" not in page and "<i>" not in page and "&lt;" in page
    for table in out.glob("*.csv"):
        cells = pd.read_csv(table, dtype=str, header=None, keep_default_na=False).stack()
        assert not cells.str.match(r"[=@]|[+-][\d.]*[^\d.e-]").any(), table.name
    if analysis == "compare":
        assert set(pd.read_excel(out / "results.xlsx", dtype=str, engine="calamine")["product"]) == set(NAMES)
    if analysis == "segment":
        assert set(panelsim.read_ratings(out / "imputed.csv")["product"]) == set(NAMES)
    if analysis == "calibrate":
        assert set(panelsim.load_scenario(out / "scenario.toml").products.names) == set(NAMES)


def test_no_later_run_destroys_blinding_codes(command, tmp_path):
    sizes = ("--products", 4, "--assessors", 8, "--out", tmp_path)
    command("design", *sizes)
    key = (tmp_path / "design.csv").read_bytes()
    assert "earlier" not in command("design", *sizes).out
    assert str(tmp_path / "earlier" / "1-design") in command("design", *sizes, "--seed", 1).out
    assert command("compare", CLEAN, "--out", tmp_path).status == 0
    assert (tmp_path / "earlier" / "1-design" / "design.csv").read_bytes() == key
    assert (tmp_path / "earlier" / "2-design" / "design.csv").read_bytes() != key


def test_a_saved_result_accounts_for_its_files(command, tmp_path):
    pd.read_csv(CLEAN).assign(Age=40).to_csv(file := tmp_path / "r.csv", index=False)
    command("compare", file, "--out", tmp_path / "command")
    report = accounts_for_its_files(panelsim.compare)(panelsim.read_ratings(file)).save(tmp_path / "python")
    theirs, ours = (
        json.loads((tmp_path / each / "summary.json").read_text()) for each in ("command", "python")
    )
    assert (
        ours.keys() == theirs.keys() and ours["n_ratings"] == 96 and "Left out column" in report.read_text()
    )
    assert ours["files_read"][0]["left_out"] == theirs["files_read"][0]["left_out"] != []
