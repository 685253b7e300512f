"""A result laid out for a reader, before it becomes a page and files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, Self

import pandas as pd
from matplotlib.figure import Figure


class Answering(Protocol):
    def answer(self) -> list[str]: ...
    def tables(self) -> dict[str, pd.DataFrame]: ...
    def summary(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Section:
    """A heading, a paragraph a line, then a figure or a table or both. All text is shown as typed."""

    title: str
    text: str = ""
    figure: Figure | None = None
    table: pd.DataFrame | None = None
    opens_part: bool = False  # of a report that joins several


@dataclass(frozen=True)
class Findings:
    title: str
    answer: Sequence[str]
    sections: Sequence[Section]
    method: Sequence[str]  # paragraphs
    summary: Mapping[str, Any]
    tables: Mapping[str, pd.DataFrame]  # each becomes NAME.csv and a sheet of the workbook
    files: Mapping[str, Callable[[Path], object]] = field(default_factory=dict)  # other files' writers

    @classmethod
    def of(
        cls,
        result: Answering,
        title: str,
        sections: Sequence[Section],
        method: Sequence[str],
        files: Mapping[str, Callable[[Path], object]] | None = None,
    ) -> Self:
        return cls(title, result.answer(), sections, method, result.summary(), result.tables(), files or {})

    def adding(self, sentence: str) -> Self:
        """With one more sentence in the answer."""
        return replace(self, answer=[*self.answer, sentence])
