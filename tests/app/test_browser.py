"""The main paths in a real browser, each repeated with the command that its screen gave."""

import io
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import panelsim

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
PATIENCE = 180_000  # milliseconds, since the first fit may have to be compiled
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def window(browser):
    window = browser.new_context(viewport={"width": 1280, "height": 720})
    window.set_default_timeout(PATIENCE)
    return window


@pytest.fixture
def page(app, window, tmp_path, monkeypatch):
    """No test may raise an error in the page, or make it ask for anything outside the app."""
    monkeypatch.chdir(tmp_path)
    page, faults = window.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda sent: sent.url.startswith(app.address) or faults.append(sent.url))
    page.goto(app.address)
    yield page
    assert faults == [] and page.locator(".shiny-output-error").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.close()


def go_to(page, title):
    page.get_by_role("tab", name=title).click()
    return page.locator(f"#{title.split()[0].lower()}")


def press(screen, name):
    screen.get_by_role("button", name=name, exact=True).click()


def fill(screen, values):
    for label, value in values.items():
        field = screen.get_by_label(label, exact=True).filter(visible=True)
        field.fill(str(value))
        field.blur()


def give(screen, label, name, text):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    screen.locator(f"input[type=file][aria-label='{label}']").set_input_files(name)


def answer(screen):
    return screen.frame_locator("iframe").locator(".answer")


def repeated(screen, command):
    """Download everything, run the command on the screen, and check that its tables are the same."""
    with screen.page.expect_download() as download:
        screen.get_by_role("link", name="Download everything").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert {name for name in files if "/" not in name} <= {"command.txt", "scenario.toml"}
    if "scenario.toml" in files:
        Path("scenario.toml").write_bytes(files["scenario.toml"])
    typed = screen.locator(".command").text_content().strip()
    assert typed == files["command.txt"].decode().strip()
    assert command(*shlex.split(typed)[1:]).status == 0
    tables = [name for name in files if name.endswith(".csv")]
    assert tables
    for name in tables:  # the app has fewer threads for linear algebra, which may move a last digit
        shown = pd.read_csv(io.BytesIO(files[name]))
        pd.testing.assert_frame_equal(pd.read_csv(name), shown, rtol=1e-9, atol=1e-12, obj=name)
    return typed


def wide_ratings():
    """The first product is clearly the best, and zeros stand for "not tasted"."""
    rng = np.random.default_rng(1)
    marks = rng.integers(4, 8, (40, 4)) + np.array([2, 0, 0, 0])
    marks[:8, 3] = 0
    table = pd.DataFrame(marks, columns=[MARKUP, "Rye $5", "Seeded", "Spelt"])
    table.insert(0, "Consumer", [f"C{number}" for number in range(40)])
    return table.assign(Gender=rng.choice(["f", "m"], 40)).to_csv(index=False)


def test_analyse_asks_then_reports_and_survives_a_reload(page, command):
    screen = go_to(page, "Analyse")
    give(screen, "Ratings", "empty.csv", "")
    expect(screen.get_by_role("alert")).to_contain_text("empty.csv is empty")
    give(screen, "Ratings", "cut.xlsx", b"PK\x03\x04 and no more")
    expect(screen.locator(".panel.problem")).to_contain_text("cut.xlsx")

    give(screen, "Ratings", "my ratings.csv", wide_ratings())
    screen.get_by_role("button", name=re.compile("--missing 0")).click()
    press(screen, "Use Gender as a trait")
    expect(screen.locator(".role")).to_have_text(["assessor", *["product"] * 4, "trait"])
    expect(screen.locator(".counts")).to_have_text(
        re.compile(r"40\s+assessors\s*4\s+products\s*152\s+ratings")
    )
    screen.get_by_text("Compare with a control").click()
    screen.get_by_label("Control", exact=True).select_option("Rye $5")
    fill(screen, {"Tolerable loss": 0.5})
    press(screen, "Analyse")
    expect(answer(screen)).to_contain_text(MARKUP)

    page.reload()
    expect(answer(screen)).to_contain_text(MARKUP)
    expect(screen.locator(".role")).to_have_count(6)
    expect(screen.locator(".outdated")).to_have_count(0)
    assert screen.locator("img").count() == 0
    assert "--missing 0 --trait Gender --control 'Rye $5' --margin 0.5" in repeated(screen, command)

    screen.get_by_text("The command and scenario file").click()
    expect(screen.locator(".scenario")).to_contain_text("Calibrated to 152 ratings by 40 assessors")
    Path("fitted.toml").write_text(screen.locator(".scenario").text_content())
    assert panelsim.load_scenario("fitted.toml").product_means.argmax() == 0


def test_the_words_of_a_scale_are_put_in_order_by_choosing_them(page):
    screen = go_to(page, "Analyse")
    words = np.random.default_rng(3).choice(["Yuck", "Fine, I guess", "Yum"], (30, 3))
    table = pd.DataFrame(words, columns=["Plain", "Rye", "Spelt"]).rename_axis("Assessor")
    give(screen, "Ratings", "words.csv", table.to_csv())
    for point, word in {"Worst": "Yuck", "Point 2": "Fine, I guess", "Best": "Yum"}.items():
        screen.get_by_label(point, exact=True).select_option(word)
    press(screen, "Use this")
    expect(screen.locator(".read-as")).to_contain_text("90 ratings on a 1 to 3 scale")
    expect(screen.locator(".said")).to_contain_text('Yuck,"Fine, I guess",Yum')

    screen.get_by_text("Read it differently").click()
    screen.get_by_label("What to change").select_option("ignore_column")
    screen.get_by_label("Its value").fill("Rye")
    press(screen, "Apply")
    expect(screen.locator(".role")).to_have_text(["assessor", "product", "left out", "product"])
    press(screen, "Undo the last")
    expect(screen.locator(".role")).to_have_text(["assessor", *["product"] * 3])


def test_a_plan_from_a_pilot_leads_to_its_sheets(page, command):
    screen = go_to(page, "Plan")
    screen.get_by_label("Start from").select_option("pilot")
    give(screen, "Pilot", "pilot.csv", wide_ratings().replace(",0,", ",,"))
    expect(screen.get_by_text("Simulated people, fitted to your pilot")).to_be_visible()
    expect(screen.get_by_text("ask “Which segments are there?”")).to_be_visible()
    screen.get_by_label("Is a new product no worse?").check()
    fill(screen, {"An assessor": -1})
    press(screen, "Find the panel size")
    expect(screen.locator(".panel.problem")).to_contain_text("“An assessor” is -1")
    screen.get_by_text("Precision").click()
    fill(
        screen,
        {"Tolerable loss, in points": 0.6, "An assessor": 40, "Most simulated studies for each size": 10},
    )
    press(screen, "Find the panel size")
    expect(answer(screen)).to_contain_text("no more than 0.6 worse")
    repeated(screen, command)
    plan = pd.read_csv("results/plan.csv").query("recommended").iloc[0]
    assert plan["cost"] == 40 * plan["assessors"]

    press(screen, "Design this study")
    expect(page.locator("#design_assessors")).to_have_value(str(plan["assessors"]))
    expect(page.locator("#design_products")).to_have_value(f"{MARKUP}\nRye $5\nSeeded\nSpelt")


def test_a_launch_planned_from_a_few_facts_does_not_rest_on_one_draw_of_products(page):
    screen = go_to(page, "Plan")
    screen.get_by_label("Start from").select_option("fields")
    screen.get_by_label("What should we launch?").check()
    press(screen, "Find the panel size")
    expect(screen.locator(".scenario")).to_contain_text("redraw = true")
    press(screen, "Cancel")


def test_a_long_plan_fills_in_stops_and_resumes_in_another_tab(app, page, window):
    screen = go_to(page, "Plan")
    screen.get_by_label("Start from").select_option("file")
    screen.get_by_text("Precision").click()
    fill(screen, {"Most simulated studies for each size": ""})
    plan = "[plan]\nreplicates = 50000\nmeasures = ['power']\nvary = { 'panel.assessors' = [20, 40] }"
    give(screen, "Scenario", "long.toml", f"products.count = 3\npanel.assessors = 20\n{plan}")
    expect(screen.locator(".held", has_text="long.toml")).to_be_visible()
    press(screen, "Find the panel size")
    expect(screen.locator(".chart circle")).to_have_count(2)
    expect(screen.locator("#plan_state")).to_contain_text(re.compile(r"studies: [\d,]+ of"))
    press(screen, "Cancel")
    expect(screen.get_by_text("The studies simulated so far are kept")).to_be_visible()
    saved = {file: file.stat().st_mtime_ns for file in app.kept.glob("replicates/**/*.json")}
    assert len(saved) >= 40

    other = window.new_page()
    other.goto(app.address)
    expect(other.locator("#plan .chart circle")).to_have_count(2)
    press(other, "Resume")
    other.close()
    while len(list(app.kept.glob("replicates/**/*.json"))) == len(saved):
        page.wait_for_timeout(300)
    press(screen, "Cancel")
    assert saved == {file: file.stat().st_mtime_ns for file in saved}


def test_design_by_keyboard_and_then_the_next_wave(page, command):
    screen = go_to(page, "Design")
    screen.get_by_label("A new study").focus()
    for text in ("Plain\nRye\nSeeded\nSpelt", "12", "3"):
        page.keyboard.press("Tab")
        page.keyboard.press("Control+A")
        page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(answer(screen)).to_contain_text("12 assessors each get 3 of 4 products")
    expect(screen.get_by_role("link", name="Print cup labels")).to_be_visible()
    repeated(screen, command)
    served = pd.read_csv("results/design.csv")
    simulated = panelsim.simulate("scenario.toml").responses
    assert simulated["product"].tolist() == served["product"].tolist()

    screen.get_by_label("The next wave").check()
    marks = np.random.default_rng(2).integers(3, 7, len(served)) + 3 * (served["product"] == "Rye")
    give(screen, "Key to the codes", "design.csv", Path("results/design.csv").read_bytes())
    give(
        screen,
        "Ratings so far",
        "so far.csv",
        served[["assessor", "code"]].assign(liking=marks).to_csv(index=False),
    )
    expect(screen.locator(".read-as")).to_contain_text("Seeded")
    press(screen, "Make the sheets")
    expect(answer(screen)).to_contain_text("Rye")
    assert '--after "so far.csv" --design design.csv' in repeated(screen, command)
    wave = pd.read_csv("results/design.csv")
    assert wave["assessor"].iloc[0] == "A13" and len(wave) == 40 * 3
    expect(screen.get_by_role("link", name="Key to the codes")).to_have_attribute("download", "all_waves.csv")
    give(screen, "Ratings so far", "another study.csv", wide_ratings())
    expect(screen.locator(".held span")).to_have_text(["another study.csv"])

    press(screen, "1. Sheets for 12 assessors")
    expect(answer(screen)).to_contain_text("12 assessors each get 3 of 4 products")


def test_watch_shows_the_ratings_that_its_command_writes(page, command):
    screen = go_to(page, "Watch a panel")
    expect(screen.get_by_text("Sample 1 of 12")).to_be_visible()
    fill(screen, {"Samples to tire": 2})
    expect(screen.locator(".scenario")).to_contain_text("tau = 2")
    press(screen, "Step")
    expect(screen.get_by_text("Sample 2 of 12")).to_be_visible()
    expect(screen.locator(".states h3").first).to_contain_text(f"{1 - np.exp(-1 / 2):.0%}")
    screen.locator(".booth").nth(2).press("Enter")
    expect(screen.locator(".booth[aria-pressed=true]")).to_contain_text("A3")
    expect(screen.locator(".booth").nth(2)).to_be_focused()

    screen.get_by_text("The command and scenario file").click()
    with page.expect_download() as download:
        screen.get_by_role("link", name="Download").click()
    download.value.save_as("scenario.toml")
    assert command(*shlex.split(screen.locator(".command").text_content())[1:]).status == 0
    second = pd.read_csv("results/responses.csv").query("position == 2").head(12)
    expect(screen.locator(".booth .what")).to_have_text(second["product"].tolist())
    expect(screen.locator(".booth .mark")).to_have_text([f"{each:g}" for each in second["rating"]])
    truth = pd.read_csv("results/truth.csv").query("assessor == 'A3'")
    circles = screen.locator("circle title", has_text="true liking").all_text_contents()
    assert set(circles) == {f"{row.product}: true liking {row.liking:.1f}" for row in truth.itertuples()}

    press(screen, "Play")
    expect(screen.get_by_text(re.compile("Sample [4-9] of 12"))).to_be_visible()
    fill(screen, {"Samples to tire": -1})
    expect(screen.get_by_role("alert")).to_contain_text("“Samples to tire” is -1")
    fill(screen, {"Samples to tire": ""})


def test_the_example_needs_no_file_and_gives_way_to_one_that_is_dropped(page):
    screen = go_to(page, "Analyse")
    give(screen, "Ratings", "wrong.csv", "not the file\nthat was meant")
    press(screen, "Remove wrong.csv")
    press(screen, "Try it with example ratings")
    expect(screen.locator(".read-as")).to_contain_text("Sourdough")
    expect(screen.locator(".held", has_text="example recipes.csv")).to_be_visible()

    dropped = page.evaluate_handle(
        "t => { const d = new DataTransfer(); d.items.add(new File([t], 'own.csv')); return d }",
        wide_ratings(),
    )
    screen.locator(".sheet").dispatch_event("drop", {"dataTransfer": dropped})
    expect(screen.locator(".held span")).to_have_text(["own.csv"])


def test_a_design_s_key_is_kept_where_the_page_says_with_its_names_whole(app, page, command):
    screen = go_to(page, "Design")
    screen.get_by_label("A new study").check()
    fill(screen, {"Products, a name on each line": "Oat, rolled\nRye", "Assessors": 4, "Samples each": 2})
    press(screen, "Make the sheets")
    expect(answer(screen)).to_contain_text("4 assessors each get all 2")
    repeated(screen, command)
    kept = Path(screen.get_by_text("A copy is kept in").inner_text().partition(" in ")[2])
    assert kept.parent == app.kept
    assert (kept / "results/design.csv").read_bytes() == Path("results/design.csv").read_bytes()
    assert set(pd.read_csv("results/design.csv")["product"]) == {"Oat, rolled", "Rye"}


def test_watch_calls_a_refused_figure_by_its_label(page):
    screen = go_to(page, "Watch a panel")
    for label, value in {"Share who guess": 20, "Noise, in points": -3}.items():
        fill(screen, {label: value})
        expect(screen.get_by_role("alert")).to_contain_text(f"“{label}”")
        fill(screen, {label: ""})
