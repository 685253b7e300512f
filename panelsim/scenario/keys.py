"""What every table of a scenario shares: strict values, no unknown keys, and messages that name the fix."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from panelsim.files.words import listed, quoted
from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import FrozenDict

LARGEST = 1e12  # keeps every square and sum finite

Count = Annotated[int, Field(strict=True, ge=1)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-LARGEST, le=LARGEST)]
Size = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=LARGEST)]
Positive = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=0, le=LARGEST)]
Share = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=1)]
Switch = Annotated[bool, Field(strict=True)]
Name = Annotated[str, Field(coerce_numbers_to_str=True, pattern=r"\S")]

# A key with several forms tags each, so that only the form that was typed is checked.
ONE, LIST, TABLE = "<one>", "<list>", "<table>"


def _form(value: Any) -> str:
    return LIST if isinstance(value, list | tuple) else TABLE if isinstance(value, dict) else ONE


def forms(wanted: str, choose: Callable[[Any], str] = _form) -> Discriminator:
    return Discriminator(choose, custom_error_type="form", custom_error_message=f"Input should be {wanted}")


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        given = cls._long_form(given)
        if not isinstance(given, dict):
            return given
        known, table = {field.alias or name: field for name, field in cls.model_fields.items()}, {}
        for key, value in given.items():
            name = key if str(key).lower() in given else str(key).lower()  # letter case does not matter
            if name not in known:
                raise UnknownKey(key, list(known))
            is_choice = isinstance(value, str) and get_origin(known[name].annotation) is Literal
            table[name] = value.lower() if is_choice else value
        return table

    @field_validator("*")
    @classmethod
    def _frozen(cls, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(FrozenDict(each) if isinstance(each, dict) else each for each in value)
        return FrozenDict(value) if isinstance(value, dict) else value

    @classmethod
    def _long_form(cls, given: Any) -> Any:
        """The table that a short form stands for."""
        return given

    def __hash__(self) -> int:
        """Tables may hold dicts, so equality alone tells them apart in a cache."""
        return hash(type(self))

    def states(self, *keys: str) -> list[str]:
        """Those of `keys` that were typed, and not left to their defaults."""
        return [key for key in keys if key in self.model_fields_set]

    def filled(self, **defaults: Any) -> Self:
        """A copy with these values for the keys that were not typed."""
        return self.resolved(**{key: value for key, value in defaults.items() if not self.states(key)})

    def resolved(self, **values: Any) -> Self:
        """A copy with these values, which remembers what was typed so that defaults can follow a change."""
        copy = self.model_copy()
        vars(copy).update(values)
        return copy


class UnknownKey(ValueError):
    def __init__(self, key: str, known: Sequence[str]) -> None:
        self.key, self.known = str(key), known


def typed(value: Any) -> Any:
    """`value` as the dicts, lists and numbers that were, or could have been, typed."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        return {
            fields[key].alias or key: typed(getattr(value, key))
            for key in fields
            if key in value.model_fields_set
        }
    if isinstance(value, Mapping):
        return {key: typed(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [typed(each) for each in value]
    if hasattr(value, "to_dict") and value.index.inferred_type == "string":
        return typed(value.to_dict())
    return value.tolist() if hasattr(value, "tolist") else value


def in_order[Value](
    values: Sequence[Value] | Mapping[str, Value], names: Sequence[str], key: str, noun: str
) -> list[Value]:
    """One value for each of `names`, from a list in their order or a table by name."""
    if not isinstance(values, Mapping):
        if len(values) != len(names):
            raise InputError(f"{key} has {len(values)} entries for {len(names)} {noun}s. Give one for each.")
        return list(values)
    require_among(values, names, key, noun)
    if missing := [name for name in names if name not in values]:
        raise InputError(f"{key} leaves out {listed(missing)}. Give an entry for each {noun}.")
    return [values[name] for name in names]


def require_among(used: Iterable[str], names: Sequence[str], key: str, noun: str) -> None:
    for name in used:
        if name not in names:
            raise InputError(f"{key} names {quoted(name)}, which is no {noun}. Choose from {listed(names)}.")


_PLAIN_WORDS = {
    "int_type": "a whole number, without quotes",
    "float_type": "a number, without quotes",
    "bool_type": "true or false, without quotes",
    "string_type": "text in quotes",
    "path_type": "a file's name in quotes",
    "string_pattern_mismatch": "a name that is not empty",
    "tuple_type": "a list in square brackets",
    "dict_type": "a table of keys and values",
    "model_type": "a table of keys and values",
}


def explain(error: ValidationError, homes: Mapping[str, str]) -> str:
    """The first fault as one paragraph. `homes` gives the table that each known key belongs in."""
    fault = error.errors()[0]
    parts = [
        part + 1 if isinstance(part, int) else part for part in fault["loc"] if not str(part).startswith("<")
    ]
    key, context = ".".join(map(str, parts)), fault.get("ctx", {})
    cause = context.get("error")
    if isinstance(cause, UnknownKey):
        return _unknown(key, cause, homes)
    if cause is not None:
        return str(cause) if not key or str(cause).startswith(key) else f"{key}: {cause}"
    if fault["type"] == "extra_forbidden":
        return f"{key} is not a scenario key. Check its spelling, or remove it."
    if fault["type"] == "missing":
        return f"{key} is missing. Add it."
    if fault["type"] in ("too_short", "too_long"):
        bound = (
            f"at least {context['min_length']}"
            if "min_length" in context
            else f"at most {context['max_length']}"
        )
        return f"{key} has {len(fault['input'])} entries. Give it {bound}."
    wanted = _PLAIN_WORDS.get(fault["type"], fault["msg"].removeprefix("Input should be "))
    return f"{key} is {_shown(fault['input'])}, but it must be {wanted}."


def _unknown(table: str, unknown: UnknownKey, homes: Mapping[str, str]) -> str:
    name = quoted(f"{table}.{unknown.key}".lstrip("."))
    if unknown.key in homes:
        return f"There is no key {name}. Move {unknown.key} {homes[unknown.key]}."
    if close := get_close_matches(unknown.key.lower(), unknown.known, 1, 0.7):
        return f"There is no key {name}. Did you mean {quoted(close[0])}?"
    return f"There is no key {name}. Remove it, or use one of: {', '.join(unknown.known)}."


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    return quoted(value) if isinstance(value, str) else str(value).lower()[:40]
