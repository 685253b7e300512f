"""One browser tab's connection to the desk."""

from collections.abc import Callable, Mapping
from typing import Any

from htmltools import TagChild
from shiny import Session, reactive, render, ui

from panelsim.app.desk import Desk, Slot
from panelsim.app.parts.form import button

_UNSENT = "The browser could not send that. Give a file, not a folder, and close it in other programs."


class Tab:
    def __init__(self, desk: Desk, session: Session) -> None:
        self.desk, self.session = desk, session
        for name in desk.typed:
            self._remember(name)
        for name, slot in desk.slots.items():
            self._show_files(name, slot)

    def __getitem__(self, field: str) -> Any:
        return self.session.input[field]()

    def labels(self, fields: Mapping[str, str]) -> dict[str, str]:
        """The labels of those fields that are filled in. A blank one cannot be what was refused."""
        return {key: self.desk.labels[name] for key, name in fields.items() if self[name] is not None}

    def draws[Function: Callable[..., Any]](self, output: str) -> Callable[[Function], Function]:
        """The function fills that output, again whenever anything that it reads changes."""

        def register(draw: Function) -> Function:
            draw.__name__ = output  # which is how Shiny knows it
            self.session.output(render.ui(draw))
            return draw

        return register

    def on[Function: Callable[..., Any]](self, event: str) -> Callable[[Function], Function]:
        """The function is given the value of each such event."""

        def register(handle: Function) -> Function:
            @reactive.effect
            def _() -> None:
                value = self[event]
                with reactive.isolate():
                    handle(value)

            return handle

        return register

    def _remember(self, field: str) -> None:
        self.on(field)(lambda value: self.desk.typed.update({field: value}))

    def _show_files(self, name: str, slot: Slot) -> None:
        self.on(f"{name}_remove")(lambda _: slot.clear())
        self.on(f"{name}_unsent")(lambda _: slot.refusal.set(_UNSENT))

        @self.draws(f"{name}_held")
        def _() -> TagChild:
            names = ", ".join(file.name for file in slot.files())
            remove = button("Remove", f"{name}_remove", look="link", aria_label=f"Remove {names}")
            return ui.TagList(
                ui.div(ui.span(names), remove, class_="held") if names else None,
                ui.p(slot.refusal(), class_="problem", role="alert") if slot.refusal() else None,
            )
