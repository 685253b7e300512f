"""What every result offers: an answer in words, its tables and its headline figures."""

import os
import sys
from abc import ABC, abstractmethod
from html import escape
from importlib import import_module
from inspect import isfunction
from pathlib import Path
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

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the report and the tables that this result's command writes, and give the report's path.

        Different results that are already in the folder move to `earlier` inside it.
        """
        from panelsim.report.saving import REPORT, save_findings

        # A result's package holds `report.py`, and `command.py` with the one command that makes it.
        ours = next(each for each in type(self).__mro__ if each.__module__.startswith("panelsim."))
        package = ".".join(ours.__module__.split(".")[:2])
        findings = import_module(f"{package}.report").findings(self)
        command = next(
            name
            for name, value in vars(import_module(f"{package}.command")).items()
            if isfunction(value) and value.__module__ == f"{package}.command" and not name.startswith("_")
        )
        placed = save_findings(findings, Path(folder).expanduser(), command=command, inputs={})
        if placed.remark:
            print(placed.remark, file=sys.stderr)
        return placed.folder / REPORT

    def __repr__(self) -> str:
        return "\n".join(self.answer())

    def _repr_html_(self) -> str:
        main = next(iter(self.tables().values()))
        table = main.to_html(index=False, max_rows=30, float_format="{:.2f}".format)
        return f"<p>{escape(' '.join(self.answer()))}</p>{table}"
