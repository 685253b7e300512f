"""A screen's command: its progress, its report and downloads, and how to repeat it."""

from collections.abc import Callable, Mapping
from urllib.parse import quote

from htmltools import Tag, TagChild
from shiny import reactive, ui

from panelsim.app.jobs import Job, Request
from panelsim.app.parts.form import button, hint
from panelsim.app.parts.tab import Tab
from panelsim.app.parts.wording import by_label
from panelsim.app.work.commands import SCENARIO, Finished
from panelsim.runtime.errors import InputError

DOWNLOADS = {
    "serving_sheets.xlsx": "Serving sheets",
    "design.csv": "Key to the codes",
    "all_waves.csv": "Key to the codes",
    "report.html": "Report",
    "results.xlsx": "Tables for Excel",
}
_STATES = {"running": " (running)", "failed": " (failed)", "cancelled": " (stopped)", "done": ""}


def action(screen: str, label: str) -> TagChild:
    return ui.TagList(ui.output_ui(f"{screen}_lacking"), button(label, f"{screen}_run", look="primary"))


def outputs(screen: str, *while_running: TagChild) -> TagChild:
    first = (ui.output_ui(f"{screen}_{part}") for part in ("shelf", "outdated", "state"))
    return ui.TagList(*first, *while_running, ui.output_ui(f"{screen}_result"))


def card(*children: TagChild, look: str = "") -> Tag:
    return ui.div(*children, class_=f"panel {look}")


def problem(message: str) -> Tag:
    return ui.div(ui.p(message), class_="panel problem", role="alert")


def welcome(title: str, *steps: str, example: TagChild = None) -> Tag:
    return card(ui.h2(title), ui.tags.ol([ui.tags.li(each) for each in steps]), example, look="welcome")


def waiting(text: str) -> Tag:
    return card(ui.p(text, role="status"), ui.tags.progress(aria_label=text))


def scenario_file(text: str | None) -> TagChild:
    if text is None:
        return None
    link = f"data:application/toml;charset=utf-8,{quote(text)}"
    return ui.TagList(
        ui.div(ui.h3(SCENARIO), ui.a("Download", href=link, download=SCENARIO, class_="plain"), class_="bar"),
        ui.pre(ui.code(text), class_="scenario", tabindex="0"),
    )


def repeat(command: str, scenario: TagChild, about: str) -> Tag:
    return ui.tags.details(
        ui.tags.summary("The command and scenario file"),
        hint(about),
        ui.div(
            ui.pre(ui.code(command), class_="command"),
            ui.tags.button("Copy", type="button", class_="plain copy"),
            class_="bar",
        ),
        scenario,
        class_="panel repeat",
    )


def report(job: Job) -> Tag:
    """No script may run in it."""
    return ui.tags.iframe(
        src=f"results/{job.id}/report.html", title="Report", sandbox="allow-same-origin", class_="report"
    )


def show_progress(
    tab: Tab, name: str, job_of: Callable[[], Job | None], fields: Callable[[], Mapping[str, str]] = dict
) -> None:
    """Fills the output `name` while the job runs, and says so if it fails or is stopped.

    `fields` gives the field behind each option or scenario key that a refusal could name.
    """

    @tab.draws(name)
    def _() -> TagChild:
        if (job := job_of()) is None or job.state() == "done":
            return None
        if job.state() == "failed":
            return problem(by_label(job.outcome, tab.labels(fields())))
        if job.state() == "cancelled":
            kept = " The studies simulated so far are kept." * bool(job.told["curves"]())
            resume = button("Resume", f"{name}_resume", look="primary")
            return card(ui.p(f"Stopped.{kept}", role="status"), resume, look="bar")
        return card(
            ui.output_ui(f"{name}_bar", class_="grow"), button("Cancel", f"{name}_cancel"), look="bar"
        )

    @tab.draws(f"{name}_bar")
    def _() -> TagChild:
        if not ((job := job_of()) and (told := job.told["progress"]())):
            return ui.TagList(ui.p("Working…"), ui.tags.progress(aria_label="Working"))
        label, done, total = told
        return ui.TagList(
            ui.p(f"{label}: {done:,} of {total:,}"), ui.tags.progress(value=done, max=total, aria_label=label)
        )

    @tab.on(f"{name}_cancel")
    def _(_: str) -> None:
        if job := job_of():
            job.cancel()

    @tab.on(f"{name}_resume")
    def _(_: str) -> None:
        if (job := job_of()) and job.state() == "cancelled":
            job.start()


def connect(
    tab: Tab, screen: str, ask: Callable[[], Request], fields: Callable[[], Mapping[str, str]], about: str,
    *more: TagChild,
) -> None:  # fmt: skip
    """`ask` gives the request that the fields describe, or raises InputError with what is lacking.

    `fields` is as in `show_progress`, `about` introduces the command, and `more` stands by the downloads.
    """
    shelf, pressed = tab.desk.shelves[screen], reactive.value(False)
    show_progress(tab, f"{screen}_state", shelf.shown, fields)
    tab.on(f"{screen}_show")(
        lambda chosen: shelf.shown.set(next((job for job in shelf.jobs() if job.id == chosen), None))
    )

    @reactive.calc
    def asked() -> Request | str:
        try:
            return ask()
        except InputError as error:
            return str(error)

    @tab.on(f"{screen}_run")
    def _(_: str) -> None:
        pressed.set(isinstance(request := asked(), str))
        if isinstance(request, Request):
            tab.desk.run(screen, request)

    @reactive.effect
    def _() -> None:
        if pressed() and isinstance(asked(), Request):
            pressed.set(False)

    @tab.draws(f"{screen}_lacking")
    def _() -> TagChild:
        lacking = pressed() and asked()
        return ui.p(lacking, class_="problem", role="alert") if isinstance(lacking, str) else None

    @tab.draws(f"{screen}_outdated")
    def _() -> TagChild:
        is_outdated = (job := shelf.shown()) and job.request != asked()
        return (
            ui.p("This was made with other settings than those on the left.", class_="outdated")
            if is_outdated
            else None
        )

    @tab.draws(f"{screen}_shelf")
    def _() -> TagChild:
        if all(job is shelf.shown() for job in shelf.jobs()):
            return None
        buttons = [
            button(
                f"{number}. {job.request.title}{_STATES[job.state()]}", f"{screen}_show", job.id, "chip",
                aria_pressed=str(job is shelf.shown()).lower(), title=f"Started at {job.started}",
            )
            for number, job in enumerate(shelf.jobs(), 1)
        ]  # fmt: skip
        return ui.div(ui.span("Your results"), buttons, class_="shelf")

    @tab.draws(f"{screen}_result")
    def _() -> TagChild:
        if (job := shelf.shown()) is None:
            return None
        if job.state() != "done":
            return repeat(job.request.arguments[0], scenario_file(job.told["scenario"]()), about)
        done: Finished = job.outcome
        return ui.TagList(
            ui.div(
                _downloads(screen, job, done),
                more,
                hint(f"A copy is kept in {done.kept}") if done.kept else None,
                class_="downloads",
            ),
            repeat(done.command, scenario_file(done.scenario) or ui.output_ui(f"{screen}_fitted"), about),
            report(job),
        )


def _downloads(screen: str, job: Job, done: Finished) -> list[Tag]:
    folder = f"results/{job.id}"
    links = [
        ui.a("Download everything", href=f"{folder}.zip", download=f"panelsim-{screen}.zip", class_="primary")
    ]
    if "cup_labels.html" in done.files:
        links.append(
            ui.a("Print cup labels", href=f"{folder}/cup_labels.html", target="_blank", class_="plain")
        )
    # A later wave's own key would not decode the earlier ratings.
    names = {label: name for name, label in DOWNLOADS.items() if name in done.files}
    return links + [
        ui.a(label, href=f"{folder}/{name}", download=name, class_="plain") for label, name in names.items()
    ]
