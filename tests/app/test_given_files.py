"""The app reads only what it is given, and runs none of it."""

import shlex
import typing
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import BaseModel

from panelsim import InputError, Scenario
from panelsim.app.folder import SUFFIXES, safe_name
from panelsim.app.work.commands import command_line
from panelsim.app.work.scenarios import open_scenario
from panelsim.scenario.scenario import FILE_KEYS

RECIPES = "product,salt\nPlain,1\nRye,2\nSpelt,3\n"
USUAL = "products.count = 3\npanel.assessors = 9\n"


@given(st.text())
@example("../../joblib.py")
@example("C:\\data\\--out=x.csv")
@example("~root/matplotlibrc")
def test_any_name_becomes_a_plain_file_that_a_command_can_name(given):
    name = safe_name(given)
    assert Path(name).name == name and name[0] not in "-~." and name.lower().endswith(SUFFIXES)
    assert shlex.split(command_line("analyse", name))[2] == name
    assert safe_name(given, [name]) != name


def test_ordinary_names_are_kept():
    assert safe_name("Żytni chleb (2).XLSX") == "Żytni chleb (2).XLSX"


@pytest.mark.parametrize(
    "text",
    [
        "panel.assessors = 9\nproducts.file = 'PATH'",
        "panel.assessors = 9\n[PRODUCTS]\nFile = '../private.csv'",
        USUAL + "design.file = 'PATH'",
        USUAL + "design.profile = 'PATH'",
        USUAL + "[plan.vary]\n'design.profile' = ['PATH']",
        USUAL + "[plan.vary]\nproducts = [{ file = 'PATH' }]",
    ],
)
def test_a_scenario_cannot_name_a_file_that_was_not_given(text, tmp_path, monkeypatch):
    (tmp_path / "private.csv").write_text(RECIPES)
    (tmp_path / "job").mkdir()
    monkeypatch.chdir(tmp_path / "job")
    Path("study.toml").write_text(text.replace("PATH", str(tmp_path / "private.csv")))
    with pytest.raises(InputError, match="reads only the files that you give it"):
        open_scenario("study.toml")


def test_a_file_that_was_given_stands_in_for_the_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("recipes.csv").write_text(RECIPES)
    Path("study.toml").write_text("panel.assessors = 9\nproducts.file = '../data/recipes.csv'")
    assert open_scenario("study.toml").products.names == ("Plain", "Rye", "Spelt")


def test_every_key_that_takes_a_path_is_known_as_one():
    def paths(kind, key):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            fields = kind.model_fields.items()
            return {each for name, field in fields for each in paths(field.annotation, f"{key}.{name}")}
        return (
            {key[1:]}
            if kind is Path
            else {each for part in typing.get_args(kind) for each in paths(part, key)}
        )

    assert paths(Scenario, "") == set(FILE_KEYS)
