"""Watch a panel: a simulated session, one serving at a time."""

import functools
from typing import Any

from htmltools import TagChild
from shiny import reactive, ui

from panelsim.app.jobs import Job, Request
from panelsim.app.parts import results, scenarios, session_view
from panelsim.app.parts.form import Form, button, group, hint, row, screen
from panelsim.app.parts.tab import Tab
from panelsim.app.work.commands import SCENARIO, command_line
from panelsim.app.work.recording import Recording, record
from panelsim.runtime.errors import InputError

SECONDS_A_SERVING = 1.2
_PRESETS = {
    "": "As in the scenario",
    "consumer": "Typical consumers",
    "ideal": "Perfect instruments",
    "strong": "Erratic",
    "strong-fatigue": "Erratic, and tiring",
}
# Each field's key under [panel.behaviour], its label and its step.
_BEHAVIOUR = {
    "watch_noise": ("inconsistency.initial", "Noise, in points", 0.25),
    "watch_bonus": ("first_bonus.initial", "First-sample bonus", 0.25),
    "watch_tau": ("tau", "Samples to tire", 1),
    "watch_mood": ("mood.final", "Mood when tired", 0.25),
    "watch_sensitivity": ("sensitivity.final", "Tired sensitivity", 0.1),
    "watch_careless": ("careless", "Share who guess", 0.05),
}
_FIELDS = {
    f"panel.behaviour.{part}": name
    for name, (key, _, _) in _BEHAVIOUR.items()
    for part in (key, key.split(".")[0])
}
_REPEAT = (
    "Save the scenario file and run this in the same folder. It writes these ratings, and everyone else's."
)


def layout(form: Form) -> TagChild:
    numbers = [form.number(name, label, step=step) for name, (_, label, step) in _BEHAVIOUR.items()]
    fields: list[TagChild] = [
        form.menu("watch_source", "Start from", scenarios.SOURCES),
        scenarios.fields(form, "watch", "wine"),
        group(
            "How people behave",
            form.menu("watch_preset", "They are", _PRESETS),
            [row(*numbers[start : start + 2]) for start in range(0, len(numbers), 2)],
            hint("Change a figure and the session runs again. Grey figures are the scenario's own."),
        ),
    ]
    controls = ui.div(
        button("Restart", "watch_go", "start"), button("Back", "watch_go", "back"),
        button("Step", "watch_go", "step"), ui.output_ui("watch_play_button"), class_="controls",
    )  # fmt: skip
    outputs = [ui.output_ui(f"watch_{part}") for part in ("lacking", "state", "booths", "person", "repeat")]
    return screen("watch", "Watch a panel", fields, controls, *outputs)


def connect(tab: Tab) -> None:
    playing = reactive.value(False)
    served, chosen = reactive.value(tab.desk.watched[0]), reactive.value(tab.desk.watched[1])
    latest = reactive.value[Recording | None](None)  # which stays on show while the next is made

    @reactive.calc
    def asked() -> Job | str | None:
        if tab["screen"] != "Watch a panel":
            return None
        try:
            files = scenarios.chosen(tab, "watch")
        except InputError as error:
            return str(error)
        return tab.desk.jobs.of(Request(record, (files[0].name, _values(tab)), files, is_quick=True))

    def job() -> Job | None:
        return each if isinstance(each := asked(), Job) else None

    def now() -> tuple[Recording, int, int] | None:
        if (recording := latest()) is None:
            return None
        return recording, min(served(), len(recording.places)), min(chosen(), len(recording.people) - 1)

    results.show_progress(tab, "watch_state", job, lambda: _FIELDS)
    tab.draws("watch_lacking")(lambda: results.card(ui.p(each)) if isinstance(each := asked(), str) else None)
    tab.draws("watch_booths")(lambda: (state := now()) and session_view.booths(*state))
    tab.draws("watch_person")(lambda: (state := now()) and session_view.person(*state))
    tab.draws("watch_repeat")(
        lambda: (
            (each := latest())
            and results.repeat(
                command_line("simulate", SCENARIO), results.scenario_file(each.scenario), _REPEAT
            )
        )
    )
    tab.draws("watch_play_button")(
        lambda: button("Pause" if playing() else "Play", "watch_play", look="primary")
    )
    tab.on("watch_choose")(lambda number: chosen.set(int(number)))

    @reactive.effect
    async def _() -> None:
        if (each := job()) and each.state() == "done":
            latest.set(each.outcome)
            await tab.session.send_custom_message("placeholders", _in_use(each.outcome))
        elif isinstance(asked(), str) or (each and each.state() == "failed"):
            latest.set(None)

    @reactive.effect
    def _() -> None:
        tab.desk.watched = served(), chosen()

    @tab.on("watch_go")
    def _(where: str) -> None:
        playing.set(False)
        if state := now():
            served.set(
                {"start": 1, "back": max(state[1] - 1, 1)}.get(where, min(state[1] + 1, len(state[0].places)))
            )

    @tab.on("watch_play")
    def _(_: str) -> None:
        if state := now():
            playing.set(not playing())
            served.set(0 if playing() and state[1] == len(state[0].places) else state[1])

    @reactive.effect
    def _() -> None:
        if playing():
            reactive.invalidate_later(SECONDS_A_SERVING)
            with reactive.isolate():
                served.set(served() + 1)
                if (state := now()) is None or state[1] == len(state[0].places):
                    playing.set(False)


def _values(tab: Tab) -> dict[str, Any]:
    values = {"panel.behaviour": {"preset": tab["watch_preset"]}} if tab["watch_preset"] else {}
    typed = {f"panel.behaviour.{key}": tab[name] for name, (key, _, _) in _BEHAVIOUR.items()}
    return values | {key: value for key, value in typed.items() if value is not None}


def _in_use(recording: Recording) -> dict[str, object]:
    return {
        name: f"{functools.reduce(dict.__getitem__, key.split('.'), recording.behaviour):.3g}"
        for name, (key, _, _) in _BEHAVIOUR.items()
    }
