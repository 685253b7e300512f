"""A ratings file on a screen: from the drop, through the reader's questions, to a command's arguments."""

from typing import Any

from htmltools import TagChild
from shiny import reactive, req, ui

from panelsim.app.folder import File
from panelsim.app.jobs import Job, Request
from panelsim.app.parts import results, sheet_view
from panelsim.app.parts.form import Form
from panelsim.app.parts.tab import Tab
from panelsim.app.work import examples
from panelsim.app.work.commands import command_line, run_command
from panelsim.app.work.sheet import Sheet, read_sheet
from panelsim.files.questions import Choice
from panelsim.runtime.errors import InputError

_JOINED = ("assessor_column", "product_column", "session_column", "trait")
_LISTS = (*_JOINED, "ignore_column", "ignore_row", "is_product", "missing", "rename", "where")


def drop(form: Form, name: str, label: str) -> TagChild:
    return form.drop(name, label, "Drop or choose an Excel or CSV file", large=True)


def drop_key(form: Form, name: str) -> TagChild:
    return form.drop(f"{name}_key", "Key to the codes", "design.csv, if the ratings name cups by code")


def question_output(name: str) -> TagChild:
    return ui.TagList(
        ui.output_ui(f"{name}_making"), ui.output_ui(f"{name}_reading"), ui.output_ui(f"{name}_question")
    )


def sheet_output(name: str) -> TagChild:
    return ui.output_ui(f"{name}_sheet")


class Ratings:
    """`name` is its slot's, and `companions` are the slots besides the key's that hold the study's files.

    The example has so many `assessors`, and brings its recipes to the first companion.
    """

    def __init__(self, tab: Tab, name: str, assessors: int, *companions: str, traits: bool = False) -> None:
        self._tab, self._name, self._traits = tab, name, traits
        self.slot, self.key = tab.desk.slots[name], tab.desk.slots[f"{name}_key"]
        self.slot.companions = [self.key, *(tab.desk.slots[each] for each in companions)]
        self._offer_example(assessors, next(iter(companions), None))
        self._show()
        self._take_answers()

    @property
    def files(self) -> tuple[File, ...]:
        return (*self.slot.files(), *self.key.files())

    def sheet(self) -> Sheet | None:
        job = self._job()
        return job.outcome if job and job.state() == "done" else None

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"design": self.key.name} if self.key.name else {}
        for answer in self.slot.answers():
            options = answer.added_to(options)
        return options

    def command(self, name: str, options: dict[str, Any], under: str | None = None) -> str:
        """The ratings are the command's argument, or the value of the option `under`."""
        if not self.slot.name:
            raise InputError("Give a file of ratings first, or try the example.")
        if not ((sheet := self.sheet()) and sheet.read_as):
            raise InputError("The ratings have not been read yet. See the right of the page.")
        if under:
            return command_line(name, None, {under: self.slot.name} | self.options() | options)
        return command_line(name, self.slot.name, self.options() | options)

    def calibration(self) -> Request:
        return Request(run_command, (self.command("calibrate", {"trait": None}),), self.files)

    def _job(self) -> Job | None:
        if not self.slot.name:
            return None
        return self._tab.desk.jobs.of(
            Request(read_sheet, (self.slot.name, self.options()), self.files, is_quick=True)
        )

    def _show(self) -> None:
        tab, name = self._tab, self._name
        results.show_progress(tab, f"{name}_reading", self._job)

        @tab.draws(f"{name}_question")
        def _() -> TagChild:
            return sheet_view.question(name, sheet) if (sheet := self.sheet()) and sheet.problem else None

        @tab.draws(f"{name}_sheet")
        def _() -> TagChild:
            if (job := self._job()) is None:
                return None
            req(job.state() != "running", cancel_output=True)  # the last reading stays meanwhile
            sheet, file = self.sheet() or Sheet(), self.slot.name or ""
            return sheet_view.overview(name, file, sheet, self.slot.answers(), self._traits)

        @reactive.effect
        @reactive.event(self.slot.files, ignore_init=True)
        def _() -> None:
            tab.desk.shelves[name.split("_")[0]].shown.set(None)  # to make room for the new sheet

    def _take_answers(self) -> None:
        tab, name, answers = self._tab, self._name, self.slot.answers
        tab.on(f"{name}_undo")(lambda _: answers.set(answers()[:-1]))

        def add(options: dict[str, Any]) -> None:
            answers.set((*answers(), Choice("", options)))

        def offered(index: str) -> tuple[Choice, ...]:
            """Nothing, after a second click on a question that has gone."""
            return (self.sheet() or Sheet()).choices[int(index) :][:1]

        @tab.on(f"{name}_choose")
        def _(index: str) -> None:
            for choice in offered(index):
                add(dict(choice.options))

        @tab.on(f"{name}_fill_in")
        def _(given: tuple[str, ...]) -> None:
            for choice in offered(given[0]):
                add({**choice.options, **self._option(str(choice.fill_in), *given[1:])})

        @tab.on(f"{name}_option")
        def _(given: tuple[str, str]) -> None:
            if given[0] in sheet_view.OPTIONS and (given[1].strip() or given[0] in sheet_view.SWITCHES):
                add(self._option(*given))

        @tab.on(f"{name}_trait")
        def _(number: str) -> None:
            if column := (self.sheet() or Sheet()).columns.get(int(number)):
                add(self._option("trait", column.heading))

    def _option(self, name: str, text: str, *more: str) -> dict[str, Any]:
        if name in sheet_view.SWITCHES:
            return {name: True}
        if name == "labels":
            return {name: [text, *more] if more else [each.strip() for each in text.split(",")]}
        before = self.options().get(name, []) if name in _JOINED else []
        before = [before] if isinstance(before, str) else before
        return {name: [*before, text.strip()] if name in _LISTS else text.strip()}

    def _offer_example(self, assessors: int, recipes: str | None) -> None:
        tab, making = self._tab, reactive.value[Job | None](None)
        request = Request(examples.write_example, (assessors,), is_quick=True)
        tab.on(f"{self._name}_example")(lambda _: making.set(tab.desk.jobs.of(request)))
        results.show_progress(tab, f"{self._name}_making", making)

        @reactive.effect
        def _() -> None:
            if (job := making()) and job.state() == "done":
                with reactive.isolate():
                    making.set(None)
                    for companion in self.slot.companions:
                        companion.clear()
                    self.slot.put(File(examples.RATINGS, job.folder / examples.RATINGS))
                    if recipes:
                        tab.desk.slots[recipes].put(File(examples.RECIPES, job.folder / examples.RECIPES))

        @reactive.effect
        def _() -> None:
            if (
                recipes
                and tab.desk.slots[recipes].name == examples.RECIPES
                and self.slot.name != examples.RATINGS
            ):
                tab.desk.slots[recipes].clear()  # they must not be taken for the user's own
