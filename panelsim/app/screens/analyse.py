"""Analyse: from a file of ratings to a decision."""

from htmltools import TagChild
from shiny import reactive, ui

from panelsim.app.jobs import Request
from panelsim.app.parts import ratings, results
from panelsim.app.parts.form import Form, button, folded, group, hint, row, screen
from panelsim.app.parts.tab import Tab
from panelsim.app.work.commands import OUT, SCENARIO, run_command
from panelsim.files.questions import Choice

RATINGS = "analyse_ratings"
FILES = {
    "products": ("Recipes", "Ingredients, in a row for each product"),
    "profile": ("Sensory profile", "Attributes, as means or raw scores"),
    "people": ("Traits", "Each assessor's age, region or habits"),
}
_NO_CONTROL = {"": "None"}
_REPEAT = (
    "Run this in the folder that holds your files. The analysis needs no scenario file. "
    "The one below describes simulated people who rate like yours, for planning or watching a study."
)


def layout(form: Form) -> TagChild:
    fields: list[TagChild] = [
        ratings.drop(form, RATINGS, "Ratings"),
        group(
            "Add what you have",
            [form.drop(f"analyse_{option}", *words) for option, words in FILES.items()],
            ratings.drop_key(form, RATINGS),
        ),
        folded(
            "Compare with a control",
            row(
                form.menu("analyse_control", "Control", _NO_CONTROL),
                form.number("analyse_margin", "Tolerable loss", step=0.1, blank="points"),
            ),
        ),
        folded(
            "What could be launched?",
            form.number("analyse_size", "Most products in a line", blank="3"),
            form.some_of("analyse_keep", "Already on sale"),
            hint("These stay in every line."),
        ),
    ]
    return screen(
        "analyse", "Analyse a study", fields, results.action("analyse", "Analyse"),
        ui.output_ui("analyse_welcome"), ratings.question_output(RATINGS), results.outputs("analyse"),
        ratings.sheet_output(RATINGS),
    )  # fmt: skip


def connect(tab: Tab) -> None:
    slots = tab.desk.slots
    given = ratings.Ratings(tab, RATINGS, 420, *(f"analyse_{option}" for option in FILES), traits=True)

    def ask() -> Request:
        options = {option: slots[f"analyse_{option}"].name for option in FILES}
        options |= {option: tab[f"analyse_{option}"] for option in ("control", "margin", "size", "keep")}
        files = (*given.files, *tab.desk.files_in(*(f"analyse_{option}" for option in FILES)))
        command = given.command("analyse", options)
        return Request(run_command, (command,), files, title=given.slot.name or "", fit=given.calibration())

    onwards = button("Plan the next study", "analyse_to_plan")
    results.connect(tab, "analyse", ask, lambda: {"size": "analyse_size"}, _REPEAT, onwards)

    @tab.draws("analyse_fitted")
    def _() -> TagChild:
        if not ((shown := tab.desk.shelves["analyse"].shown()) and shown.request.fit):
            return None
        job = tab.desk.jobs.of(shown.request.fit)
        if job.state() == "done":
            return results.scenario_file((job.folder / OUT / SCENARIO).read_text(encoding="utf-8"))
        if job.state() == "failed":
            return hint(f"No scenario could be fitted to these ratings. {job.outcome}")
        return hint("Fitting simulated people to these ratings…")

    @tab.draws("analyse_welcome")
    def _() -> TagChild:
        if given.slot.name or tab.desk.shelves["analyse"].shown():
            return None
        return results.welcome(
            "What should you launch, for whom, and why?",
            "Drop in the ratings as you saved them. You will see how each column was read.",
            "Add recipes, a sensory profile or the assessors' traits, if you have them.",
            "Press Analyse, read the report here, and download it with its tables.",
            example=button("Try it with example ratings", f"{RATINGS}_example", look="primary"),
        )

    @reactive.effect
    def _() -> None:
        if not ((sheet := given.sheet()) and sheet.products):
            return
        with reactive.isolate():
            control, kept = tab["analyse_control"], tab["analyse_keep"]
        names = {name: name for name in sheet.products}
        ui.update_select(
            "analyse_control", choices=_NO_CONTROL | names, selected=control if control in names else ""
        )
        ui.update_checkbox_group(
            "analyse_keep",
            choices=names,
            selected=[each for each in kept or () if each in names],
            inline=True,
        )

    @tab.on("analyse_to_plan")
    def _(_: str) -> None:
        reading = {key: value for key, value in given.options().items() if key not in ("trait", "design")}
        slots["plan_pilot"].files.set(given.slot.files())
        slots["plan_pilot"].answers.set((Choice("", reading),) if reading else ())
        slots["plan_pilot_key"].files.set(given.key.files())
        ui.update_select("plan_source", selected="pilot")
        ui.update_navset("screen", "Plan")
