"""The end of every command: write its files as a whole, then print its answer."""

import json
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from panelsim.files.output import Placed, fill_folder
from panelsim.files.writing import write_csv, write_workbook
from panelsim.report.files_read import files_read
from panelsim.report.findings import Findings
from panelsim.report.page import render_page

REPORT = "report.html"
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "mesa", "scikit-learn", "gplearn")


def write_results(findings: Findings, out: Path, **about: Any) -> None:
    """Save, and print the answer. `about` is as for `save_findings`."""
    placed = save_findings(findings, out, **about)
    print(*findings.answer, *filter(None, [placed.remark]), f"Report: {placed.folder / REPORT}", sep="\n")


def save_findings(
    findings: Findings,
    out: Path,
    *,
    command: str,
    inputs: Mapping[str, Any],
    seed: int | None = None,
    source: Any = None,
    protect: Sequence[Path] = (),
) -> Placed:
    """Write the tables, summary.json, report.html and results.xlsx into `out`.

    `source` is the ratings file as it was read, and `protect` lists any other input files.
    """
    versions = {"panelsim": version("panelsim"), "python": platform.python_version()}
    versions |= {name: version(name) for name in LIBRARIES}
    provenance = {"command": command, "seed": seed, "versions": versions}
    summary = {"answer": findings.answer, **findings.summary}
    if source is not None:
        summary |= source.summary()
        inputs = {**source.inputs(), **inputs}
        protect = [*source.paths, *protect]
    summary |= {"inputs": inputs, "files_read": files_read(), **provenance}
    page = render_page(findings, provenance, files_read())

    def write(folder: Path) -> None:
        for name, table in findings.tables.items():
            write_csv(table, folder / f"{name}.csv")
        for name, write_file in findings.files.items():
            write_file(folder / name)
        if findings.tables:
            write_workbook(findings.tables, folder / "results.xlsx")
        (folder / "summary.json").write_text(_json(summary), encoding="utf-8")
        (folder / REPORT).write_text(page, encoding="utf-8")

    return fill_folder(out, write, command, protect)


def _json(summary: Mapping[str, Any]) -> str:
    """Strict JSON: numpy values become plain ones, and NaN becomes null."""
    plain = to_jsonable_python(summary, fallback=lambda value: value.tolist(), inf_nan_mode="null")
    return json.dumps(plain, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
