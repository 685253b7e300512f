"""What every result offers: an answer in words, its tables and its headline figures."""

from abc import ABC, abstractmethod
from html import escape
from typing import Any

import pandas as pd


class Result(ABC):
    """Subclasses that are dataclasses pass `repr=False`, so that printing one gives its answer."""

    @abstractmethod
    def answer(self) -> list[str]:
        """Two or three plain sentences: what was found and how sure that is."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that a command writes, by file name without `.csv`. The main one is first."""

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """The headline figures for `summary.json`."""

    def __repr__(self) -> str:
        return "\n".join(self.answer())

    def _repr_html_(self) -> str:
        main = next(iter(self.tables().values()))
        table = main.to_html(index=False, max_rows=30, float_format="{:.2f}".format)
        return f"<p>{escape(' '.join(self.answer()))}</p>{table}"
