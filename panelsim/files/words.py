"""How users' names are quoted in messages."""

from collections.abc import Iterable


def quoted(text: object) -> str:
    """A user's text in a message: on one line, and short."""
    line = " ".join("".join(each if each.isprintable() else " " for each in str(text)[:200]).split())
    return f"'{line if len(line) <= 40 else line[:39] + '…'}'"


def listed(names: Iterable[object], most: int = 8) -> str:
    names = list(names)
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
