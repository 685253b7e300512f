"""What is cached is shared, so no caller may change it."""

from typing import Any, NoReturn


def freeze(*values: Any) -> None:
    """Make the arrays among `values` read-only."""
    for value in values:
        if hasattr(value, "setflags"):
            value.setflags(write=False)


class FrozenDict(dict[Any, Any]):
    """Unlike a mapping proxy, it can be pickled for a worker."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("This table is shared, and cannot be changed. Change a copy.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)
