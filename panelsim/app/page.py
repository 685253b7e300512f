"""The page: a bar with the four screens."""

from pathlib import Path
from typing import Any

from htmltools import HTMLDependency
from shiny import App, Inputs, Outputs, Session, ui

from panelsim.app.desk import Desk
from panelsim.app.parts.form import Form
from panelsim.app.parts.tab import Tab
from panelsim.app.screens import analyse, design, plan, watch

SCREENS = {"Analyse": analyse, "Plan": plan, "Design": design, "Watch a panel": watch}
# Shiny would load these for inputs that the app does not have. An empty, later version takes their place.
_UNUSED = ("bootstrap-datepicker", "ionrangeslider", "selectize", "shiny-busy-indicators", "strftime")


def shiny_app(desk: Desk) -> App:
    def layout(request: Any = None) -> Any:
        form = Form(desk)
        return ui.page_navbar(
            *(ui.nav_panel(title, screen.layout(form)) for title, screen in SCREENS.items()),
            ui.nav_spacer(),
            ui.nav_control(ui.span("Your data stay on this computer", class_="promise")),
            ui.head_content(
                ui.tags.link(rel="icon", href="static/icon.svg"),
                ui.tags.link(rel="stylesheet", href="static/app.css"),
                ui.tags.script(src="static/app.js", defer=True),
            ),
            title=ui.span(ui.img(src="static/icon.svg", alt=""), "panelsim"),
            window_title="panelsim",
            header=ui.TagList(*(HTMLDependency(name, "9999") for name in _UNUSED)),
            id="screen",
            selected=form.value("screen", next(iter(SCREENS))),
            lang="en",
        )

    def connect(input: Inputs, output: Outputs, session: Session) -> None:
        tab = Tab(desk, session)
        for screen in SCREENS.values():
            screen.connect(tab)

    layout()  # which declares the fields and the slots
    return App(layout, connect, static_assets={"/static": Path(__file__).parent / "static"})
