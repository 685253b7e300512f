import json

import numpy as np
import pandas as pd
import pytest

import panelsim
from analysis.who_and_why import rated

SUGAR = np.linspace(-1, 1, 6)
RECIPES = pd.DataFrame({"product": range(6), "sugar": SUGAR + 2, "salt": [1, 3, 2, 2, 3, 1]})


def study(assessors=90, each=None):
    """A third of the people want the least sugar, and the others the most."""
    side = np.where(np.arange(assessors) % 3, 1, -1)
    people = pd.DataFrame({"assessor": range(assessors), "usage": np.where(side > 0, "daily", "rarely")})
    return rated(5 + 2.5 * np.outer(side, SUGAR), np.random.default_rng(0), noise=0.9, each=each), people


def test_one_report_opens_with_the_decision_and_holds_every_table(command, tmp_path):
    ratings, people = study()
    for name, table in {"ratings": ratings, "people": people, "recipes": RECIPES}.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    recipes, out = tmp_path / "recipes.csv", tmp_path / "out"
    finished = command(
        "analyse", tmp_path / "ratings.csv", "--people", tmp_path / "people.csv", "--profile", recipes,
        "--products", recipes, "--control", 5, "--margin", 0.5, "--size", 2, "--out", out,
    )  # fmt: skip
    assert finished.status == 0, finished.err
    summary = json.loads((out / "summary.json").read_text())
    answer = summary["answer"]
    assert answer[0].startswith("Launch '5' and '0'") and "95% interval" in answer[1]
    for words in ("worse than '5'", "2 separate segments", "'usage' goes with taste", "sugar"):
        assert words in " ".join(answer)
    assert summary["verdict"] == "segments" and summary["parts_left_out"] == {}
    tables = {"lines", "gains", "means", "pairs", "control", "segments", "traits", "attributes", "formulas"}
    assert tables <= {file.stem for file in out.glob("*.csv")}
    page = (out / "report.html").read_text()
    assert page.count('class="part"') == 4 and page.count("Launch &#39;5&#39;") == 1


def test_each_part_is_what_its_own_call_gives(tmp_path):
    ratings = study()[0]
    found = panelsim.analyse(ratings, keep=[2], alpha=0.1, seed=3)
    pd.testing.assert_frame_equal(found.comparison.means, panelsim.compare(ratings, alpha=0.1).means)
    pd.testing.assert_frame_equal(found.launch.lines, panelsim.launch(ratings, keep=[2], seed=3).lines)
    assert found.segmentation.assignments.equals(panelsim.segment(ratings, seed=3).assignments)
    assert "<h1>The decision</h1>" in found.save(tmp_path).read_text()


def test_a_winner_among_equals_is_not_oversold():
    found = panelsim.analyse(rated(np.full((60, 4), 6), np.random.default_rng(1)))
    assert "no product is clearly liked more" in found.answer()[1]
    assert "no difference in taste" in found.answer()[-1]


@pytest.mark.parametrize(
    ("ratings", "parts", "reason"),
    [
        (study(8)[0], {"segment", "launch"}, "Too few assessors"),
        (study(15)[0], {"launch"}, "at least 20 assessors"),
        (study(each=1)[0], {"segment", "launch"}, "rated only one product"),
        (study()[0].query("product < 2"), {"model"}, "at least 3 different recipes"),
    ],
)
def test_a_part_that_the_study_cannot_support_is_left_out(ratings, parts, reason, tmp_path):
    found = panelsim.analyse(ratings, products=RECIPES if "model" in parts else None)
    assert set(found.left_out) == parts
    assert found.answer()[-1].startswith("Left out") and reason in found.answer()[-1]
    assert reason in found.save(tmp_path).read_text() and (tmp_path / "means.csv").exists()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"keep": "9"}, "no product '9'"),
        ({"method": "guess"}, "no segmentation method"),
        ({"products": RECIPES[1:]}, "no recipe"),
        ({"profile": RECIPES[1:]}, "no sensory profile"),
        ({"people": study()[1][:20]}, "lists only 20"),
    ],
)
def test_a_mistake_is_an_error_and_not_a_part_left_out(mistake, message):
    with pytest.raises(panelsim.InputError, match=message):
        panelsim.analyse(study()[0], **mistake)
