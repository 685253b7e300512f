"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import panelsim

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|toml|console)(?: (\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=page_name)
def test_examples_run(page, command, tmp_path, monkeypatch):
    """A page's blocks run in order in an empty folder. A TOML block may name the file that it is saved as."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, file_name, text in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(text, page_name(page), "exec"), names)
        elif language == "toml":
            path = Path(file_name or "example.toml")
            path.write_text(text)
            panelsim.load_scenario(path)
        else:
            for line in re.findall(r"^\$ panelsim (.*)", text, re.MULTILINE):
                finished = command(*shlex.split(line, comments=True))
                assert finished.status == 0, f"{line}: {finished.err}"
    if page.name == "tutorial.md":
        check_the_tutorial_s_decision()


def check_the_tutorial_s_decision():
    assert 140 <= pd.read_csv("plan/plan.csv").query("recommended")["assessors"].item() <= 160
    assert set(pd.read_csv("decision/lines.csv").query("size == 2")["product"]) == {"current", "wholemeal"}
    assert pd.read_csv("decision/gains.csv").query("size == 2")["low"].item() > 0
    parity = pd.read_csv("decision/control.csv", index_col="product")
    assert parity.loc["less salt", "not_worse"] and parity.loc["less sugar", "worse"]


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
