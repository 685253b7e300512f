"""The one error that users are meant to see."""

from numbers import Integral
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message is one paragraph that names the cause and the fix."""


def check_count(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)
