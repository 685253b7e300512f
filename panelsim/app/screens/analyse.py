"""Analyse: from a file of ratings to a decision."""

from htmltools import TagChild
from shiny import reactive, ui

from panelsim.app.jobs import Request
from panelsim.app.parts import ratings, results
from panelsim.app.parts.form import Form, button, folded, group, hint, row, screen
from panelsim.app.parts.tab import Tab
from panelsim.app.work.commands import run_command
from panelsim.files.questions import Choice

RATINGS = "analyse_ratings"
FILES = {
    "products": ("Recipes", "A row a product, a column an ingredient"),
    "profile": ("Sensory profile", "Attributes, as means or raw scores"),
    "people": ("Traits", "A row an assessor: age, region, habits"),
}
_NO_CONTROL = {"": "None"}
_REPEAT = (
    "Run this in the folder that holds your files. An analysis needs no scenario file; "
    "“Plan the next study” fits one to these ratings."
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
    given = ratings.Ratings(tab, RATINGS, 420, recipes="analyse_products", traits=True)

    def ask() -> Request:
        options = {option: slots[f"analyse_{option}"].name for option in FILES}
        options |= {option: tab[f"analyse_{option}"] for option in ("control", "margin", "size", "keep")}
        files = (*given.files, *tab.desk.files_in(*(f"analyse_{option}" for option in FILES)))
        return Request(run_command, (given.command("analyse", options),), files, title=given.slot.name or "")

    results.connect(tab, "analyse", ask, _REPEAT, button("Plan the next study", "analyse_to_plan"))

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
