"""A user's own classes: what their code says, and sending them to workers that lack their file."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from types import CodeType
from typing import Any


def own_classes(value: Any) -> list[type]:
    """Those behind a class, an instance or a mapping's keys, without the ones that libraries supply."""
    given = list(value) if isinstance(value, Mapping) else [value]
    bases = (base for each in given for base in (each if isinstance(each, type) else type(each)).__mro__)
    return [
        base
        for base in bases
        if base.__module__.split(".")[0] not in ("panelsim", "mesa", "builtins", "abc", "typing")
    ]


def code_of(value: Any) -> Iterator[str]:
    """Each method's instructions, names and constants. A notebook's classes have no source file to read."""
    for each in own_classes(value):
        for name, member in vars(each).items():
            code = getattr(inspect.unwrap(getattr(member, "fget", member)), "__code__", None)
            if code:
                yield from (name, *_instructions(code))
            elif isinstance(member, int | float | str | tuple) and not name.startswith("__"):
                yield f"{name}={member!r}"


def _instructions(code: CodeType) -> Iterator[str]:
    yield from (code.co_code.hex(), *code.co_names)
    for each in code.co_consts:
        yield from (
            _instructions(each)
            if isinstance(each, CodeType)
            else [repr(sorted(map(repr, each)) if isinstance(each, frozenset) else each)]
        )


def send_by_value(value: Any) -> None:
    import cloudpickle

    for each in own_classes(value):
        if module := sys.modules.get(each.__module__):
            cloudpickle.register_pickle_by_value(module)
