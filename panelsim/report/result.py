"""What every result offers: an answer in words, its tables and its headline figures."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from html import escape
from importlib import import_module
from inspect import isfunction
from pathlib import Path
from typing import Any

import pandas as pd

from panelsim.report.files_read import FileRead, announce, gathering_files_read, ratings_counted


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
        read, counts = vars(self).get("_sources", ([], {}))
        with gathering_files_read():
            for each in read:
                announce(each)
            findings = replace(findings, summary={**findings.summary, **counts})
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


def accounts_for_its_files[**Arguments, Found: Result](
    analyse: Callable[Arguments, Found],
) -> Callable[Arguments, Found]:
    """Let an analysis's result save how its tables were read, as its command does."""

    @wraps(analyse)
    def analysed(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Found:
        result = analyse(*args, **kwargs)
        tables = [each for each in (*args, *kwargs.values()) if isinstance(each, pd.DataFrame)]
        tables = [table for table in tables if "source" in table.attrs and "left_out" in table.attrs]
        read = [
            FileRead(each.attrs["source"], [each.attrs["read_as"]], each.attrs["left_out"]) for each in tables
        ]
        counts = [ratings_counted(each) for each in tables if {"assessor", "product", "rating"} <= set(each)]
        vars(result)["_sources"] = read, counts[0] if counts else {}
        return result

    return analysed
