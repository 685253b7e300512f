"""The end of every command: write its files as a whole, then print its answer."""

import json
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from panelsim.files.output import output_folder
from panelsim.files.still_needed import protect_earlier_results
from panelsim.files.writing import write_csv, write_workbook
from panelsim.report.findings import Findings
from panelsim.report.page import render_page

LIBRARIES = ("numpy", "scipy", "pandas", "numba", "mesa", "scikit-learn", "gplearn")


def write_results(
    findings: Findings,
    out: Path,
    *,
    command: str,
    inputs: Mapping[str, Any],
    seed: int | None = None,
    source: Any = None,
    protect: Sequence[Path] = (),
    keep: Sequence[str] = (),
) -> None:
    """Write the tables, summary.json, report.html and results.xlsx into `out`.

    `source` is the ratings file as it was read, `protect` lists any other input files, and `keep`
    names subfolders that outlive a run.
    """
    protect_earlier_results(out, command)
    versions = {"panelsim": version("panelsim"), "python": platform.python_version()}
    versions |= {name: version(name) for name in LIBRARIES}
    provenance = {"command": command, "seed": seed, "versions": versions}
    summary = {"answer": findings.answer, **findings.summary}
    if source is not None:
        summary |= source.summary()
        inputs = {**source.inputs(), **inputs}
        protect = [source.path, *protect]
    summary |= {"inputs": inputs, **provenance}
    page = render_page(findings, provenance, source.description if source else "")

    with output_folder(out, inputs=protect, keep=keep) as staging:
        for name, table in findings.tables.items():
            write_csv(table, staging / f"{name}.csv")
        for name, write in findings.files.items():
            write(staging / name)
        if findings.tables:
            write_workbook(findings.tables, staging / "results.xlsx")
        (staging / "summary.json").write_text(_json(summary), encoding="utf-8")
        (staging / "report.html").write_text(page, encoding="utf-8")
    print(*findings.answer, f"Report: {out / 'report.html'}", sep="\n")


def _json(summary: Mapping[str, Any]) -> str:
    """Strict JSON: numpy values become plain ones, and NaN becomes null."""
    plain = to_jsonable_python(summary, fallback=lambda value: value.tolist(), inf_nan_mode="null")
    return json.dumps(plain, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
