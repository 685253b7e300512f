import pandas as pd
import pytest

import panelsim
from panelsim.files.output import output_folder

NAMES = ["-20% salt", "=A", "<b>", "@x", "$5 $6", "001"]


def visible(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if not file.name.startswith(".")}


def write(folder, **files):
    with output_folder(folder) as staging:
        for name, text in files.items():
            (staging / name).write_text(text)


def test_a_reused_folder_holds_one_run_and_the_users_own_files(tmp_path):
    write(tmp_path, a="1", b="1")
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, b="2", c="2")
    assert visible(tmp_path) == {"b": "2", "c": "2", "notes": "mine"}


def test_a_failed_run_leaves_the_earlier_one(tmp_path):
    write(tmp_path, a="1")
    with pytest.raises(OSError), output_folder(tmp_path) as staging:
        (staging / "a").write_text("2")
        raise OSError("the disk is full")
    assert visible(tmp_path) == {"a": "1"}


@pytest.mark.parametrize(("name", "said"), [("a", "edited"), ("b", "not written by panelsim")])
def test_a_users_file_is_never_replaced(name, said, tmp_path):
    write(tmp_path, a="1")
    (tmp_path / name).write_text("mine")
    with pytest.raises(panelsim.InputError, match=said):
        write(tmp_path, a="2", b="2")
    assert visible(tmp_path)[name] == "mine"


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
    assert not any(
        b"example.org" in file.read_bytes() or b"email" in file.read_bytes() for file in out.iterdir()
    )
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


def test_another_command_leaves_the_blinding_codes_alone(command, refused, tmp_path):
    sizes = ("--products", 4, "--assessors", 8, "--out", tmp_path)
    assert command("design", *sizes).status == 0
    assert "design.csv" in refused("simulate", "bread", "--out", tmp_path)
    assert "design.csv" in refused("benchmark", "--runs", 1, "--map", 1, "--samples", 40, "--out", tmp_path)
    assert command("design", *sizes).status == 0
    assert not any(each.is_dir() for each in tmp_path.iterdir())
