"""Choosing a scenario: an example, or the user's own file."""

from htmltools import TagChild
from shiny import ui

from panelsim.app.folder import File
from panelsim.app.parts.form import Form, when
from panelsim.app.parts.tab import Tab
from panelsim.runtime.errors import InputError
from panelsim.scenario.shipped import examples

SOURCES = {"example": "An example", "file": "A scenario file"}
_EXAMPLES = {name: file for name, file in examples().items() if file.suffix == ".toml"}


def fields(form: Form, screen: str, example: str) -> TagChild:
    """For the choices of SOURCES, in the screen's field `source`. `example` is the first on offer."""
    return ui.TagList(
        when(
            f"{screen}_source",
            "example",
            form.menu(
                f"{screen}_example", "Example", {name: name.capitalize() for name in (example, *_EXAMPLES)}
            ),
            [when(f"{screen}_example", name, ui.p(_about(name), class_="hint")) for name in _EXAMPLES],
        ),
        when(
            f"{screen}_source",
            "file",
            form.drop(f"{screen}_scenario", "Scenario", "Drop or choose a .toml file", large=True),
            form.drop(
                f"{screen}_named",
                "Files that the scenario names",
                "Recipes or a design, if any",
                several=True,
            ),
        ),
    )


def chosen(tab: Tab, screen: str) -> tuple[File, ...]:
    """The scenario, and then the files that go with it."""
    if tab[f"{screen}_source"] == "example":
        file = _EXAMPLES[tab[f"{screen}_example"]]
        return (File(file.name, file),)
    if not tab.desk.slots[f"{screen}_scenario"].name:
        raise InputError("Give a scenario file first.")
    return tab.desk.files_in(f"{screen}_scenario", f"{screen}_named")


def _about(name: str) -> str:
    return _EXAMPLES[name].read_text(encoding="utf-8").partition("\n")[0].strip("# ")
