"""CPU time of whole `plan` commands, beside an earlier version's: python -m analysis.plan_speed ITS_FOLDER.

That version runs every replicate, so it is timed with 2 and with 12, and the line is carried on to 200.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from analysis.real_studies import FILES
from analysis.shared import DATA

HERE = Path(__file__).parents[1]


def seconds(version, *arguments):
    with tempfile.TemporaryDirectory() as out:
        before = os.times()
        arguments = arguments if "--out" in arguments else (*arguments, "--out", out)
        command = [sys.executable, "-m", "panelsim", *map(str, arguments)]
        subprocess.run(
            command,
            cwd=version,
            env=os.environ | {"PYTHONPATH": str(version)},
            check=True,
            capture_output=True,
        )
        return sum(os.times()[2:4]) - sum(before[2:4])


def calibrated(version, folder, question):
    seconds(version, "calibrate", DATA / FILES["perfumes"][0], "--out", folder)
    file = folder / "scenario.toml"
    file.write_text(file.read_text().partition("[plan]")[0] + f"[plan]\nsearch = true\n{question}\n")
    return file


def earlier_seconds(version, scenario):
    few, more = (seconds(version, "plan", scenario, "--jobs", 1, "--replicates", count) for count in (2, 12))
    return few + (more - few) * 198 / 10


def main(earlier):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        old = earlier_seconds(earlier, calibrated(earlier, folder / "old", "goal.power = 0.8"))
        for goal, margin in (("power", ""), ("parity", "margin = 0.4")):
            new = seconds(HERE, "plan", calibrated(HERE, folder / goal, f"goal.{goal} = 0.8\n{margin}"))
            print(
                f"a search for {goal}: {new:.1f} s; earlier, for power, {old:.0f} s; ratio {new / old:.3f}",
                flush=True,
            )
    new, old = seconds(HERE, "plan", "bread", "--jobs", 1), earlier_seconds(earlier, "bread")
    print(f"plan bread: {new:.0f} s; earlier {old:.0f} s; ratio {new / old:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
