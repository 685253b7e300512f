"""A design, with a scenario in which simulated people are served those very sheets."""

from dataclasses import replace
from pathlib import Path

import tomli_w

from panelsim.app.work.commands import OUT, Finished, run_command
from panelsim.app.work.keeping import keep


def run_design(command: str, keep_in: Path) -> Finished:
    finished = run_command(command)
    tables = {
        "products": {"names": finished.summary["inputs"]["products"]},
        "design": {"file": f"{OUT}/design.csv"},
    }
    return keep(replace(finished, scenario=tomli_w.dumps(tables)), "design", keep_in)
