"""Design: serving sheets and labels for a new study, or for its next wave."""

from typing import Any

from htmltools import TagChild
from shiny import reactive, ui

from panelsim.app.jobs import Request
from panelsim.app.parts import ratings, results
from panelsim.app.parts.form import Form, button, folded, hint, row, screen, when
from panelsim.app.parts.tab import Tab
from panelsim.app.work.commands import command_line
from panelsim.app.work.designing import run_design
from panelsim.runtime.errors import InputError

RATINGS = "design_ratings"
_TASKS = {"new": "A new study", "wave": "The next wave, from the ratings so far"}
_SIZES = ("assessors", "per_assessor")
_NUMBERS = ("sessions", "replicates", "spare", "seed")
_IF_BLANK = {"reference": "none", "warm_up": "none", "sessions": "1", "replicates": "1"}
_REPEAT = (
    "Run this in the folder that holds any files that you gave. It needs no scenario file. "
    "The one below serves these very sheets to simulated people, with panelsim run."
)


def layout(form: Form) -> TagChild:
    fields: list[TagChild] = [
        form.one_of("design_task", "Make sheets for", _TASKS),
        when(
            "design_task",
            "new",
            form.lines("design_products", "Products, a name on each line", "12"),
            hint("A count will do, if they have no names yet."),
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
            form.number("design_wave_line_size", "Products that you could launch", blank="1"),
        ),
        row(
            form.text("design_reference", "Reference product"),
            form.text("design_warm_up", "Warm-up sample"),
        ),
        folded(
            "Sittings, spares and your own lists",
            row(
                form.number("design_sessions", "Sittings"),
                form.number("design_replicates", "Replicates"),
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
    slots, keep_in, so_far = tab.desk.slots, tab.desk.keep_in, ratings.Ratings(tab, RATINGS, 40)

    def numbers() -> dict[str, str]:
        """The field behind each option that takes a number."""
        fields = {name: f"design_{name}" for name in _NUMBERS}
        if tab["design_task"] == "new":
            return {name: f"design_{name}" for name in _SIZES} | fields
        return {name: f"design_wave_{name}" for name in (*_SIZES, "line_size")} | fields

    def ask() -> Request:
        options: dict[str, Any] = {name: tab[field] for name, field in numbers().items()}
        options |= {name: tab[f"design_{name}"].strip() for name in ("warm_up", "reference")}
        options |= {name: slots[f"design_{name}"].name for name in ("ids", "profile")}
        if options["ids"]:
            del options["assessors"]
        elif options["assessors"] is None:
            raise InputError("Say how many assessors there will be.")
        files, people = tab.desk.files_in("design_ids", "design_profile"), options.get("assessors", "your")
        if tab["design_task"] == "wave":
            command = so_far.command("design", options, under="after")
            return Request(
                run_design, (command, keep_in), (*so_far.files, *files), title=f"A wave of {people} assessors"
            )
        products = _products(tab["design_products"])
        if not (products or options["profile"]):
            raise InputError("Name the products, or say how many there are.")
        command = command_line("design", None, {"products": products} | options)
        return Request(run_design, (command, keep_in), files, title=f"Sheets for {people} assessors")

    results.connect(tab, "design", ask, numbers, _REPEAT)

    @reactive.effect
    async def _() -> None:
        is_new = tab["design_task"] == "new"
        blank = {f"design_{name}": usual if is_new else "as before" for name, usual in _IF_BLANK.items()}
        if not (is_new or so_far.key.name):
            blank["design_warm_up"] = "none"  # the ratings do not show it
        await tab.session.send_custom_message("placeholders", {**blank})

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


def _products(typed: str) -> str | list[str]:
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    return lines if len(lines) > 1 and any("," in line for line in lines) else ",".join(lines)
