"""A doubt about a file, as a message and as choices that a program can offer."""

import csv
import io
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from panelsim.runtime.errors import InputError

MOST_ADVICE = 4
_TO_FILL_IN = {"labels": '"LOW,...,HIGH"', "scale": "LOW-HIGH"}


@dataclass(frozen=True)
class Choice:
    """One answer, and the arguments of `read_ratings` that it adds.

    `fill_in` names one more argument whose value only the user knows, to be made from `among` if given.
    """

    label: str  # reads on from "if"
    options: Mapping[str, Any] = field(default_factory=dict)
    fill_in: str | None = None
    among: tuple[str, ...] = ()

    def added_to(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Lists of things to leave out or accept grow. Any other option is replaced."""
        growing = ("ignore_column", "ignore_row", "is_product", "missing", "rename", "where")
        before = {name: _several(options[name]) for name in growing if options.get(name) is not None}
        grown = {name: [*before[name], *self.options[name]] for name in before if name in self.options}
        return {**options, **self.options, **grown}

    def arguments(self) -> str:
        """As typed after the command."""
        typed = []
        for name, value in self.options.items():
            option = f"--{name.replace('_', '-')}"
            values = [_joined(value)] if name == "labels" else _several(value)
            typed += [option] if value is True else [f"{option} {pasteable(each)}" for each in values]
        if self.fill_in:
            typed.append(f"--{self.fill_in.replace('_', '-')} {_TO_FILL_IN.get(self.fill_in, 'NAME')}")
        return " ".join(typed)


class Question(InputError):
    """Reading stopped, since the file could mean several things. There may be no choice but to mend it.

    `account` says what was understood of the sheet so far, if it could be opened.
    """

    def __init__(self, question: str, choices: Sequence[Choice] = (), *, shown: int = MOST_ADVICE) -> None:
        # The options stand in mid-sentence, so that no full stop is pasted along with them.
        advice = [f"Add {choice.arguments()} if {choice.label}." for choice in choices[:shown]]
        super().__init__(" ".join([question, *advice]))
        self.question, self.choices = question, tuple(choices)
        self.account: Any = None


def pasteable(text: object) -> str:
    """Whole and on one line. Double quotes work in every shell, unless the text has a shell's own marks."""
    line = " ".join("".join(each if each.isprintable() else " " for each in str(text)).split())
    if re.fullmatch(r"[\w.\-]+", line):
        return line
    return shlex.quote(line) if re.search(r'["$`\\]|!(?![=\s]|$)', line) else f'"{line}"'


def headings_listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    shown = [text if text[0] in "\"'" else f'"{text}"' for text in (pasteable(n[:500]) for n in names[:most])]
    shown += [f"{len(names) - most:,} more"] * (len(names) > most)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _several(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, values in value.items() for each in _several(values)]
    return list(value) if isinstance(value, list | tuple) else [value]


def _joined(labels: Sequence[str]) -> str:
    csv.writer(line := io.StringIO()).writerow(labels)
    return line.getvalue().strip()
