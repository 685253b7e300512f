"""The `[panel.behaviour]` table: how liking is distorted on its way to a rating."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from panelsim.runtime.errors import InputError
from panelsim.scenario.keys import Number, Positive, Share, Size, Switch, Table

Preset = Literal["ideal", "consumer", "strong", "strong-fatigue"]


class Evolving(Table):
    """A value that fatigue moves from `initial` towards `final` (equation 1.15 of Noel et al.)."""

    initial: Number = 0
    final: Number = 0
    between: Size = 0  # SD between assessors: of the logarithm for PROPORTIONAL values, else of the value

    @classmethod
    def _long_form(cls, given: Any) -> Any:
        if isinstance(given, list | tuple) and len(given) == 2:
            return {"initial": given[0], "final": given[1]}
        if isinstance(given, dict | Evolving):
            return given
        if isinstance(given, bool) or not isinstance(given, int | float):
            raise InputError("give a number, a pair [initial, final], or false to switch it off.")
        return {"initial": given, "final": given}


def _off(neutral: float) -> BeforeValidator:
    return BeforeValidator(lambda given: neutral if given is False else given)


Distortion = Annotated[Evolving, _off(0)]
Spread = Annotated[Size, _off(0)]
LogSpread = Annotated[Size, Field(le=2), _off(0)]
Chance = Annotated[Share, _off(0)]

PROPORTIONAL = ("inconsistency", "sensitivity", "first_query", "exaggeration")
EVOLVING = (*PROPORTIONAL, "mood", "first_bonus", "contrast")
# How a value changes with the length of the scale. Presets are stated for 9 points.
_POWER = {"exaggeration": -1} | dict.fromkeys(
    ["inconsistency", "mood", "first_query", "first_bonus", "generosity", "sitting_mood"], 1
)

PRESETS: dict[str, dict[str, Any]] = {
    # Table 1-3 of Noel et al.
    "ideal": {"rounding": False},
    "strong": {"inconsistency": 0.75, "sensitivity": 0.5, "mood": 1, "first_query": 2, "exaggeration": 0.25},
    "strong-fatigue": {
        "inconsistency": (0.75, 2.25),
        "sensitivity": (0.5, 0.2),
        "mood": (1, -1),
        "first_query": 2,
        "exaggeration": (0.25, 0.5),
    },
    # Set so that the rounded ratings match public studies: docs/methods/assessors.md gives each source.
    "consumer": {
        "inconsistency": (1.0, 2.5),
        "sensitivity": (1, 0.4),
        "mood": (0, -0.4),
        "first_bonus": 0.7,
        "contrast": 0.1,
        "generosity": 1.13,
        "scale_use": 0.28,
        "sitting_mood": 0.28,
        "uneven": True,
    },
}


class Behaviour(Table):
    """A preset and what overrides it. In a scenario every value is resolved, in points of its scale."""

    preset: Preset = "consumer"
    inconsistency: Distortion = Evolving()
    sensitivity: Annotated[Evolving, _off(1)] = Evolving(initial=1, final=1)
    mood: Distortion = Evolving()
    first_query: Distortion = Evolving()
    first_bonus: Distortion = Evolving()
    exaggeration: Distortion = Evolving()
    contrast: Distortion = Evolving()
    fatigue: Switch = False
    tau: Positive = 20
    tau_between: LogSpread = 0
    recovery: Chance = 1
    generosity: Spread = 0
    scale_use: LogSpread = 0
    sitting_mood: Spread = 0
    clipping: Switch = True
    rounding: Switch = True
    uneven: Switch = False
    dropout: Chance = 0
    skipping: Chance = 0
    careless: Chance = 0

    @classmethod
    def named(cls, preset: Preset) -> Self:
        """A preset's values on the 9-point scale."""
        return cls(preset=preset).on_scale(1)

    @classmethod
    def _long_form(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Behaviour) else {"preset": given}

    def on_scale(self, unit: float) -> Self:
        """With the preset's value for whatever was not typed, stretched to a scale of this `unit`."""
        preset, values = _PRESET_VALUES[self.preset], dict[str, Any]()
        for key in type(self).model_fields.keys() - {"preset"}:
            usual, stretch = getattr(preset, key), unit ** _POWER.get(key, 0)
            if key in EVOLVING:
                own = getattr(self, key) if self.states(key) else Evolving()
                final = own.initial if own.states("initial") else usual.final * stretch
                values[key] = _checked(key, own.filled(initial=usual.initial * stretch, final=final))
            elif not self.states(key):
                values[key] = usual * stretch if key in _POWER else usual
        evolves = any(values[key].initial != values[key].final for key in EVOLVING)
        return self.resolved(**values).filled(fatigue=evolves or bool(self.states("tau")))


def _checked(key: str, value: Evolving) -> Evolving:
    if key in PROPORTIONAL and min(value.initial, value.final) < 0:
        raise InputError(f"panel.behaviour.{key} cannot be negative. Use 0 or more.")
    if key in PROPORTIONAL and value.between > 2:
        raise InputError(f"panel.behaviour.{key}.between is the SD of a logarithm. Use at most 2.")
    if key == "sensitivity" and max(value.initial, value.final) > 1:
        raise InputError("panel.behaviour.sensitivity is the share of liking that is felt. Use 0 to 1.")
    return value


_PRESET_VALUES = {name: Behaviour(**values) for name, values in PRESETS.items()}
