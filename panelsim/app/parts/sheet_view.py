"""A ratings sheet with each column's role marked, and the reader's questions about it."""

from htmltools import Tag, TagChild
from shiny import ui

from panelsim.app.parts.form import button, hint
from panelsim.app.parts.wording import for_the_page
from panelsim.app.work.sheet import MOST_COLUMNS, Column, Sheet
from panelsim.files.questions import Choice

MOST_CHOICES = 24
OPTIONS = {
    "assessor_column": "The assessors are in the column",
    "product_column": "The products are in the column",
    "rating_column": "The liking is in the column",
    "position_column": "The serving order is in the column",
    "session_column": "The sittings are in the column",
    "ignore_column": "Leave out the column",
    "ignore_row": "Leave out the row labelled",
    "is_product": "This is a product",
    "where": "Use only rows with COLUMN=VALUE",
    "rename": "Rename a product, as OLD=NEW",
    "scale": "The scale runs, as 1-9",
    "labels": "The scale's words, worst first, between commas",
    "missing": "This mark means no rating",
    "layout": "The layout is long, assessors-in-rows or products-in-rows",
    "sheet": "The ratings are on the worksheet",
    "encoding": "The text's encoding is, as cp1250",
    "reverse": "Low numbers mean more liking",
    "repeats": "Ratings that nothing tells apart are replicates",
}
SWITCHES = ("reverse", "repeats")
_ROLES = {"position": "serving order", "session": "sitting"}
_EXAMPLES = {"scale": "1-9", "labels": "Bad,Fair,Good"}


def question(name: str, sheet: Sheet) -> Tag:
    choices = [_choice(name, index, each) for index, each in enumerate(sheet.choices[:MOST_CHOICES])]
    return ui.div(
        ui.h2("A question about your file" if choices else "This file cannot be read as it is"),
        ui.p(for_the_page(sheet.problem)),
        ui.div(choices, class_="choices")
        if choices
        else hint("Mend it and give it again, or use “Read it differently” below."),
        class_="panel question" if choices else "panel problem",
        role="alert",
    )


def _choice(name: str, index: int, choice: Choice) -> Tag:
    label = choice.label[:1].upper() + choice.label[1:]
    if not choice.fill_in:
        return button(ui.TagList(label, ui.code(choice.arguments())), f"{name}_choose", index, "choice")
    return ui.tags.form(
        ui.tags.input(type="hidden", value=index),
        ui.p(label),
        _blanks(choice.fill_in, choice.among),
        ui.tags.button("Use this", class_="plain"),
        data_event=f"{name}_fill_in", class_="choice",
    )  # fmt: skip


def _blanks(option: str, among: tuple[str, ...]) -> TagChild:
    """A scale's words are put in order by choosing one for each point."""
    if not among:
        field = ui.tags.input(type="text", required=True, placeholder=_EXAMPLES.get(option))
        return ui.tags.label(OPTIONS.get(option, option), field)
    titles = [OPTIONS.get(option, option)]
    if option == "labels":
        titles = ["Worst", *(f"Point {number}" for number in range(2, len(among))), "Best"]
    offered = [ui.tags.option(each, value=each) for each in ("", *among)]
    return [
        ui.tags.label(title, ui.tags.select(offered, required=True, aria_label=title)) for title in titles
    ]


def overview(name: str, file: str, sheet: Sheet, answers: tuple[Choice, ...], offers_traits: bool) -> Tag:
    counts = [
        ui.span(ui.strong(f"{sheet.counts[f'n_{noun}']:,}"), f" {noun}")
        for noun in ("assessors", "products", "ratings")
        if sheet.counts
    ]
    said = [ui.code(each.arguments()) for each in answers]
    cut = len(sheet.cells[0]) == MOST_COLUMNS if sheet.cells else False
    return ui.div(
        ui.div(ui.h2(file), ui.div(counts, class_="counts"), class_="bar"),
        ui.p(for_the_page(sheet.read_as), class_="hint read-as") if sheet.read_as else None,
        ui.div("You said:", said, button("Undo the last", f"{name}_undo", look="link"), class_="said")
        if said
        else None,
        _table(name, sheet, offers_traits and bool(sheet.read_as)) if sheet.cells else None,
        hint(f"Only the first {MOST_COLUMNS} columns are shown.") if cut else None,
        _other_reading(name, sheet),
        class_="panel",
    )


def _table(name: str, sheet: Sheet, offers_traits: bool) -> Tag:
    columns = [sheet.columns.get(number, Column()) for number in range(1, len(sheet.cells[0]) + 1)]
    roles = [
        ui.tags.th(_role(name, number, column, offers_traits), data_role=column.role, scope="col")
        for number, column in enumerate(columns, 1)
    ]
    rows = [
        ui.tags.tr(
            ui.tags.th(number, scope="row"),
            [ui.tags.td(cell, data_role=column.role) for cell, column in zip(cells, columns, strict=True)],
            class_="header"
            if number in sheet.header_rows
            else "left-out"
            if number in sheet.rows_left_out
            else None,
            title=f"Left out: {sheet.rows_left_out[number]}" if number in sheet.rows_left_out else None,
        )
        for number, cells in enumerate(sheet.cells, 1)
    ]
    table = ui.tags.table(ui.tags.thead(ui.tags.tr(ui.tags.td(), roles)), ui.tags.tbody(rows))
    return ui.div(table, class_="sheet", tabindex="0", role="group", aria_label="The top of the sheet")


def _role(name: str, number: int, column: Column, offers_traits: bool) -> TagChild:
    may_be_trait = offers_traits and column.role == "left out" and column.heading
    return ui.TagList(
        ui.span(_ROLES.get(column.role, column.role), class_="role", title=column.reason or None)
        if column.role
        else None,
        button(
            "Use as a trait", f"{name}_trait", number, "link", aria_label=f"Use {column.heading} as a trait"
        )
        if may_be_trait
        else None,
    )


def _other_reading(name: str, sheet: Sheet) -> Tag:
    options = [
        ui.tags.option(f"{label} (--{key.replace('_', '-')})", value=key) for key, label in OPTIONS.items()
    ]
    headings = [ui.tags.option(value=each.heading) for each in list(sheet.columns.values())[:MOST_COLUMNS]]
    form = ui.tags.form(
        ui.tags.select(options, aria_label="What to change"),
        ui.tags.input(type="text", aria_label="Its value", list=f"{name}_headings"),
        ui.tags.button("Apply", class_="plain"),
        data_event=f"{name}_option", class_="bar",
    )  # fmt: skip
    return ui.tags.details(
        ui.tags.summary("Read it differently"), form, ui.tags.datalist(headings, id=f"{name}_headings")
    )
