"""Plan: how many people a question needs."""

from htmltools import TagChild
from shiny import reactive, ui

from panelsim.app.parts import ratings, results, scenarios
from panelsim.app.parts.curves import draw_curves
from panelsim.app.parts.form import Form, button, folded, group, hint, row, screen, when
from panelsim.app.parts.tab import Tab
from panelsim.app.parts.wording import for_the_page
from panelsim.app.screens.plan_fields import COSTS, QUESTIONS, ask, calibration, fields, recommended

PILOT = "plan_pilot"
_SOURCES = {"fields": "A few facts", "pilot": "A pilot's ratings", **scenarios.SOURCES}
_REPEAT = "Save the scenario file, with any files that it names, and run this in the same folder."


def layout(form: Form) -> TagChild:
    number = form.number
    settings: list[TagChild] = [
        form.menu("plan_source", "Start from", _SOURCES),
        when(
            "plan_source",
            "fields",
            row(number("plan_products", "Products", 8), number("plan_points", "Points on the scale", 9)),
        ),
        when("plan_source", "pilot", ratings.drop(form, PILOT, "Pilot"), ratings.drop_key(form, PILOT)),
        scenarios.fields(form, "plan", "salt"),
        form.one_of("plan_question", "Your question", QUESTIONS),
        when(
            "plan_question",
            "power",
            number("plan_difference", "Least difference that matters, in points", 0.5, 0.1),
        ),
        when(
            "plan_question",
            "parity",
            number("plan_margin", "Tolerable loss, in points", 0.4, 0.1),
        ),
        when(
            "plan_question",
            "launch_loss",
            row(
                number("plan_line_size", "Products to launch", 2),
                number("plan_loss", "Tolerable loss", 0.05, 0.01),
            ),
            hint("The points of liking lost, on average, by not picking the truly best line."),
        ),
        when(
            "plan_source",
            "fields",
            when(
                "plan_question",
                ["right_count", "launch_loss"],
                row(
                    number("plan_segments", "Likely segments", 2),
                    number("plan_separation", "Points apart", 2, 0.1),
                ),
            ),
        ),
        row(
            when(
                "plan_question",
                ["power", "parity", "right_count"],
                number("plan_chance", "Chance wanted, %", 80, 5),
            ),
            when(
                "plan_question",
                [each for each in QUESTIONS if each != "own"],
                number("plan_per_assessor", "Samples each"),
            ),
        ),
        group(
            "Costs, in any currency",
            row(*(number(f"plan_{key}_cost", label) for key, label in COSTS.items())),
        ),
        folded(
            "Precision",
            number("plan_replicates", "Most simulated studies for each size", step=50, blank="200"),
        ),
    ]
    return screen(
        "plan", "Plan a study", settings, results.action("plan", "Find the panel size"),
        ui.output_ui("plan_welcome"),
        when("plan_source", "pilot", ratings.question_output(PILOT), ui.output_ui("plan_calibrating")),
        results.outputs("plan", ui.output_ui("plan_curves")),
        when("plan_source", "pilot", ui.output_ui("plan_calibration"), ratings.sheet_output(PILOT)),
    )  # fmt: skip


def connect(tab: Tab) -> None:
    pilot, shelf = ratings.Ratings(tab, PILOT, 60), tab.desk.shelves["plan"]
    results.show_progress(tab, "plan_calibrating", lambda: calibration(tab, pilot))
    results.connect(
        tab, "plan", lambda: ask(tab, pilot), lambda: fields(tab), _REPEAT, ui.output_ui("plan_next")
    )

    @reactive.effect
    async def _() -> None:
        blank = {"fields": "all", "pilot": "as in the pilot"}.get(tab["plan_source"], "as it says")
        await tab.session.send_custom_message("placeholders", {"plan_per_assessor": blank})

    @reactive.effect
    @reactive.event(lambda: tab["plan_source"], ignore_init=True)
    def _() -> None:
        if (has_own := tab["plan_source"] in scenarios.SOURCES) or tab["plan_question"] == "own":
            ui.update_radio_buttons("plan_question", selected="own" if has_own else "power")

    @tab.draws("plan_next")
    def _() -> TagChild:
        return button("Design this study", "plan_to_design") if recommended(shelf.shown()) else None

    @tab.on("plan_to_design")
    def _(_: str) -> None:
        if study := recommended(shelf.shown()):
            for key, value in (study | {"task": "new"}).items():
                tab.session.send_input_message(f"design_{key}", {"value": value})
            tab.desk.shelves["design"].shown.set(None)
            ui.update_navset("screen", "Design")

    @tab.draws("plan_welcome")
    def _() -> TagChild:
        from_pilot = tab["plan_source"] == "pilot"
        if pilot.slot.name if from_pilot else shelf.shown():
            return None
        return results.welcome(
            "How many people do you need?",
            "Start from a pilot if you have one. Otherwise the simulated people are typical consumers.",
            "Choose your question, and enter your costs.",
            "panelsim runs the study many times at each size, and finds the smallest that will do.",
            example=button("Try it with an example pilot", f"{PILOT}_example", look="primary")
            if from_pilot
            else button("Try it with the figures on the left", "plan_run", "example", "primary"),
        )

    @tab.draws("plan_calibration")
    def _() -> TagChild:
        if not ((job := calibration(tab, pilot)) and job.state() == "done"):
            return None
        link = ui.a("Open the report on the fit", href=f"results/{job.id}/report.html", target="_blank")
        said = [ui.p(for_the_page(each)) for each in job.outcome.summary["answer"]]
        return results.card(
            ui.h2("Simulated people, fitted to your pilot"),
            said,
            link,
            ui.tags.details(
                ui.tags.summary("The command that repeats the fit"), ui.code(job.outcome.command)
            ),
        )

    @tab.draws("plan_curves")
    def _() -> TagChild:
        job = shelf.shown()
        return (
            [draw_curves(each) for each in job.told["curves"]() or ()]
            if job and job.state() != "done"
            else None
        )
