"""Design: serving sheets and labels for a new study, or for its next wave."""

from typing import Any

from htmltools import TagChild
from shiny import ui

from panelsim.app.jobs import Request
from panelsim.app.parts import ratings, results
from panelsim.app.parts.form import Form, button, folded, hint, row, screen, when
from panelsim.app.parts.tab import Tab
from panelsim.app.work.commands import command_line, run_design
from panelsim.runtime.errors import InputError

RATINGS = "design_ratings"
_TASKS = {"new": "A new study", "wave": "The next wave, from the ratings so far"}
_SIZES = ("assessors", "per_assessor")
_OPTIONS = ("sessions", "replicates", "warm_up", "reference", "spare", "seed")
_REPEAT = (
    "Run this in the folder that holds any files that you gave. It needs no scenario file. "
    "The one below serves these very sheets to simulated people, with panelsim run."
)
_KEEP = "The labels and the sheets also download the key. Keep it: it turns the codes back into names."


def layout(form: Form) -> TagChild:
    fields: list[TagChild] = [
        form.one_of("design_task", "Make sheets for", _TASKS),
        when(
            "design_task",
            "new",
            form.lines("design_products", "Products: a name on each line, or a count", "12"),
            row(
                form.number("design_assessors", "Assessors", 120),
                form.number("design_per_assessor", "Samples each", 6, blank="all"),
            ),
        ),
        when(
            "design_task",
            "wave",
            ratings.drop(form, RATINGS, "Ratings so far"),
            ratings.drop_key(form, RATINGS),
            row(
                form.number("design_wave_assessors", "Assessors to come", 40),
                form.number("design_wave_per_assessor", "Samples each", blank="as before"),
            ),
            form.number("design_line_size", "Products that you could launch", blank="1"),
        ),
        row(
            form.text("design_reference", "Everyone gets", "no reference"),
            form.text("design_warm_up", "Warm-up sample", "none"),
        ),
        folded(
            "Sittings, spares and your own lists",
            row(
                form.number("design_sessions", "Sittings", blank="1"),
                form.number("design_replicates", "Replicates", blank="1"),
            ),
            row(
                form.number("design_spare", "Spare portions, %", blank="10"),
                form.number("design_seed", "Seed", blank="0"),
            ),
            hint("Another seed gives other orders and codes."),
            form.drop("design_ids", "Your own assessors", "A column of ids, headed assessor"),
            form.drop("design_profile", "Sensory profile", "To serve unlike products together"),
        ),
    ]
    return screen(
        "design", "Design the servings", fields, results.action("design", "Make the sheets"),
        ui.output_ui("design_welcome"), when("design_task", "wave", ratings.question_output(RATINGS)),
        results.outputs("design"), when("design_task", "wave", ratings.sheet_output(RATINGS)),
    )  # fmt: skip


def connect(tab: Tab) -> None:
    slots, so_far = tab.desk.slots, ratings.Ratings(tab, RATINGS, 40)

    def ask() -> Request:
        is_wave = tab["design_task"] == "wave"
        options: dict[str, Any] = {name: tab[f"design_{'wave_' * is_wave}{name}"] for name in _SIZES}
        options |= {name: tab[f"design_{name}"] for name in _OPTIONS}
        options |= {name: slots[f"design_{name}"].name for name in ("ids", "profile")}
        if options["ids"]:
            del options["assessors"]
        elif options["assessors"] is None:
            raise InputError("Say how many assessors there will be.")
        files, people = tab.desk.files_in("design_ids", "design_profile"), options.get("assessors", "your")
        if is_wave:
            command = so_far.command(
                "design", options | {"line_size": tab["design_line_size"]}, under="after"
            )
            return Request(
                run_design, (command,), (*files, *so_far.files), title=f"A wave of {people} assessors"
            )
        products = _products(tab["design_products"])
        if not (products or options["profile"]):
            raise InputError("Name the products, or say how many there are.")
        command = command_line("design", None, {"products": products} | options)
        return Request(run_design, (command,), files, title=f"Sheets for {people} assessors")

    results.connect(tab, "design", ask, _REPEAT, hint(_KEEP))

    @tab.draws("design_welcome")
    def _() -> TagChild:
        if tab["design_task"] == "wave" and not so_far.slot.name:
            return results.welcome(
                "Spend the next wave on the products that could still win",
                "Drop in all the ratings so far, with the key if they name cups by code.",
                "Say how many assessors are coming next. They are numbered on from the last.",
                "The report says when more people would be unlikely to change the decision.",
                example=button("Try it with an example first wave", f"{RATINGS}_example", look="primary"),
            )
        if tab["design_task"] == "wave" or tab.desk.shelves["design"].shown():
            return None
        return results.welcome(
            "Who tastes what, and in which order?",
            "Name the products, and say how many assessors will come and how many samples each can take.",
            "See how evenly products, pairs, positions and neighbours are spread.",
            "Print the serving sheets and the cup labels, and keep the key to their codes.",
            example=button("Try it with the figures on the left", "design_run", "example", "primary"),
        )


def _products(typed: str) -> str:
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    if len(lines) > 1 and any("," in line for line in lines):
        raise InputError("Put each product on a line of its own, with no comma in its name.")
    return ",".join(lines)
