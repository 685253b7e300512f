import json
import re
import shutil
import subprocess

import pytest

import panelsim

PROBE = """<script>document.title = JSON.stringify({
  opening: document.querySelector("h1 + .answer").innerText,
  overflow: document.documentElement.scrollWidth - innerWidth,
  heights: [...document.querySelectorAll("figure svg")].map(each => each.getBoundingClientRect().height),
  fetched: document.querySelectorAll("[src], link, b").length,
})</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_report_on_thirty_products_draws_in_a_browser(command, tmp_path):
    names = [f"<b>A long name for product {number}" for number in range(30)]
    text = f"products.names = {json.dumps(names)}\npanel.assessors = 90\ndesign.per_assessor = 10"
    (tmp_path / "study.toml").write_text(text)
    command("run", tmp_path / "study.toml", "--out", tmp_path / "out")
    (tmp_path / "probed.html").write_text((tmp_path / "out/report.html").read_text() + PROBE)
    browser = [
        "chromium",
        "--headless",
        "--no-sandbox",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
    ]
    page = subprocess.run(
        [*browser, (tmp_path / "probed.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    seen = json.loads(re.search("<title>(.*?)</title>", page.stdout)[1])
    assert seen["opening"].startswith("90 simulated assessors") and seen["overflow"] <= 0
    assert len(seen["heights"]) >= 9 and min(seen["heights"]) > 100 and seen["fetched"] == 0


def test_results_show_as_tables_and_plots_in_a_notebook():
    whole = panelsim.run(panelsim.Scenario(products={"count": 5}, panel={"assessors": 40}))
    for result in (
        whole,
        whole.study,
        whole.study.design,
        whole.comparison,
        whole.segmentation,
        whole.models,
    ):
        assert "<table" in result._repr_html_() and result.plot().axes
