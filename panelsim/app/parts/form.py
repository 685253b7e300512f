"""A screen's fields. Each starts from its latest value in any tab."""

from collections.abc import Mapping
from typing import Any

from htmltools import Tag, TagChild
from shiny import ui

from panelsim.app.desk import Desk, Slot


def button(label: TagChild, event: str, value: object = "", look: str = "plain", **attributes: Any) -> Tag:
    """A click sends `value` to whatever handles `event`. Its id lets it keep the focus when redrawn."""
    return ui.tags.button(
        label, type="button", id=f"{event}-{value}", class_=look, data_event=event, data_value=str(value),
        **attributes,
    )  # fmt: skip


def when(field: str, values: str | list[str], *children: TagChild) -> Tag:
    """Shown only while the field has one of these values."""
    return ui.panel_conditional(
        f"{[values] if isinstance(values, str) else values}.includes(input.{field})", *children
    )


def group(title: str, *children: TagChild) -> Tag:
    return ui.tags.section(ui.h2(title), *children, class_="group")


def folded(title: str, *children: TagChild) -> Tag:
    return ui.tags.details(ui.tags.summary(title), *children, class_="group")


def row(*fields: TagChild) -> Tag:
    return ui.div(*fields, class_="fields")


def hint(text: str) -> Tag:
    return ui.p(text, class_="hint")


def screen(name: str, title: str, fields: list[TagChild], action: TagChild, *main: TagChild) -> Tag:
    """The fields on the left, with the main button always in view, and the results on the right."""
    side = ui.div(
        ui.div(ui.h1(title), *fields, class_="settings"), ui.div(action, class_="action"), class_="side"
    )
    return ui.div(
        side, ui.div(*main, class_="main", role="region", aria_label="Results"), class_="screen", id=name
    )


class Form:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def value(self, name: str, usual: Any) -> Any:
        return self._desk.typed.setdefault(name, usual)

    def number(
        self, name: str, label: str, usual: float | None = None, step: float = 1, blank: str = ""
    ) -> Tag:
        """`blank` says what an empty field means."""
        self._desk.labels[name] = label
        field = ui.input_numeric(name, label, self.value(name, usual), step=step, width="100%")
        field.children[-1].attrs["placeholder"] = blank  # type: ignore[union-attr]
        return field

    def text(self, name: str, label: str) -> Tag:
        return ui.input_text(name, label, self.value(name, ""), width="100%")

    def lines(self, name: str, label: str, usual: str) -> Tag:
        return ui.input_text_area(
            name, label, self.value(name, usual), rows=3, width="100%", spellcheck="false"
        )

    def one_of(self, name: str, label: str, choices: Mapping[str, str]) -> Tag:
        selected = self.value(name, next(iter(choices)))
        return ui.input_radio_buttons(name, label, dict(choices), selected=selected, width="100%")

    def menu(self, name: str, label: str, choices: Mapping[str, str]) -> Tag:
        selected = self.value(name, next(iter(choices))) or ""
        return ui.input_select(
            name,
            label,
            {selected: selected, **choices} if selected not in choices else dict(choices),
            selected=selected,
            width="100%",
        )

    def some_of(self, name: str, label: str) -> Tag:
        """Its choices come later."""
        selected = list(self.value(name, ()) or ())
        return ui.input_checkbox_group(name, label, selected, selected=selected, inline=True, width="100%")

    def drop(self, name: str, label: str, about: str, *, several: bool = False, large: bool = False) -> Tag:
        self._desk.slots.setdefault(name, Slot(several))
        chooser = ui.tags.input(
            type="file",
            multiple=several or None,
            data_slot=name,
            data_shiny_no_bind_input=True,
            aria_label=label,
        )
        target = ui.tags.label(
            ui.strong(label), ui.span(about), chooser, class_="drop large" if large else "drop"
        )
        return ui.div(target, ui.output_ui(f"{name}_held"), class_="slot")
