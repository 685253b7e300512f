"""How long the app takes to answer clicks that need no fit: python analysis/app_clicks.py

Each time runs from the click to the change in the page, in the machine's Chromium.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict

from playwright.sync_api import Page, sync_playwright

TIMED = """([target, sign]) => new Promise((done) => {
  const start = performance.now();
  const isShown = () => document.body.innerText.includes(sign);
  const look = () => (isShown() ? done(performance.now() - start) : setTimeout(look, 2));
  document.querySelector(target).click();
  look();
})"""


def click_through(page: Page) -> dict[str, list[float]]:
    seconds = defaultdict(list)

    def click(name: str, target: str, sign: str) -> None:
        seconds[name].append(page.evaluate(TIMED, [target, sign]) / 1000)

    page.get_by_role("button", name="Try it with example ratings").click()
    page.wait_for_selector(".sheet")
    click("read the sheet anew, with a trait", "[data-event=analyse_ratings_trait]", "You said")
    click("undo an answer", "[data-event=analyse_ratings_undo]", "Use as a trait")
    click("open Design", "[data-value=Design]", "Who tastes what")
    click("open Watch, which simulates", "[data-value='Watch a panel']", "Sample 1 of")
    for number in range(2, 12):
        click("step", "#watch_go-step", f"Sample {number} of")
        click("follow another assessor", f"#watch_choose-{number - 1}", f"A{number}, Segment")
    click("open Plan", "[data-value=Plan]", "How many people")
    click("start a plan", "#plan_run-", "Cancel")
    click("cancel it", "[data-event=plan_state_cancel]", "Stopped")
    return seconds


if __name__ == "__main__":
    kept = tempfile.TemporaryDirectory()
    command = [sys.executable, "-m", "panelsim", "app", "--no-browser", "--out", kept.name]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app, sync_playwright() as playwright:
        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(app.stdout.readline().split()[-1])
            for name, times in click_through(page).items():
                print(f"{name:36} median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
        finally:
            app.terminate()
