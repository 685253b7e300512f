"""Every command and its Python call, at three sizes, with peak memory; then the races against peers.

python -m analysis.speed [commands] [large] [workers] [peers]. Run it on an idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

SIZES = (60, 420, 4200)
SCENARIO = """
products.count = 12
panel = {{ assessors = {assessors}, segments = 3 }}
design.per_assessor = {each}
plan = {{ replicates = 10, goal.power = 0 }}
"""
RATINGS = "ratings = panelsim.read_ratings('made/responses.csv')"
# The command's arguments, and the Python call. {n} is the number of assessors.
JOBS = {
    "run study.toml": "panelsim.run('study.toml').scores",
    "design --products 12 --per-assessor 6 --assessors {n}": "panelsim.design(12, 6, {n} + warm).table()",
    "simulate study.toml": "panelsim.simulate('study.toml').tables()",
    "compare made/responses.csv": f"{RATINGS}; panelsim.compare(ratings).means",
    "segment made/responses.csv": f"{RATINGS}; panelsim.segment(ratings).assignments",
    "launch made/responses.csv": f"{RATINGS}; panelsim.launch(ratings).gains",
    "analyse made/responses.csv": f"{RATINGS}; panelsim.analyse(ratings).tables()",
    "model made/responses.csv --products made/products.csv": (
        f"{RATINGS}; panelsim.fit_models(ratings, 'made/products.csv').formulas"
    ),
    "calibrate made/responses.csv": f"{RATINGS}; panelsim.calibrate(ratings).scenario",
    "plan study.toml --jobs 1": "panelsim.plan('study.toml', jobs=1)",
    "benchmark --runs 1 --map 3 --samples {samples} --jobs 1": (
        "panelsim.benchmark(runs=1, maps=[3], samples=[{samples}], jobs=1).table"
    ),
}
TIMED = """
import time, panelsim
for warm in (1, 0):
    start = time.perf_counter()
    {call}
print(time.perf_counter() - start)
"""


def process(*arguments, folder):
    """Wall seconds, peak megabytes and what it printed."""
    start, quiet = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, *arguments], cwd=folder, text=True, **quiet)
    printed = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024, printed


def command(line, folder):
    out = [] if "--out" in line or "--help" in line else ["--out", tempfile.mkdtemp(dir=folder)]
    seconds, peak, _ = process("-m", "panelsim", *line.split(), *out, folder=folder)
    return f"{seconds:.2f} s, {peak:,.0f} MB"


def commands(folder):
    cells = {}
    for n, samples in zip(SIZES, (40, 100, 1000), strict=True):
        (folder / "study.toml").write_text(SCENARIO.format(assessors=n, each=6))
        command("run study.toml --out made", folder)  # also compiles whatever is not yet cached
        for line, call in JOBS.items():
            _, peak, printed = process(
                "-c", TIMED.format(call=call.format(n=n, samples=samples)), folder=folder
            )
            name = line.split()[0]
            cells.setdefault(f"`{name}` | command", []).append(
                command(line.format(n=n, samples=samples), folder)
            )
            cells.setdefault(f"`{name}` | Python", []).append(f"{float(printed):.3f} s, {peak:,.0f} MB")
    print(*(f"| {name} | {' | '.join(row)} |" for name, row in cells.items()), sep="\n")
    for line in ("--help", "init bread"):
        print(f"| `{line}` | {command(line, folder)} |")


def large(folder):
    for n in (100_000, 1_000_000):
        (folder / "study.toml").write_text(SCENARIO.format(assessors=n, each=12))
        print(f"| `simulate`, {n:,} × 12 | {command('simulate study.toml', folder)} |")
        sizes = f"--products 12 --per-assessor 6 --assessors {n}"
        print(f"| `design`, {n:,} × 6 | {command(f'design {sizes}', folder)} |")
    for n in (10_000, 100_000):
        (folder / "study.toml").write_text(SCENARIO.format(assessors=n, each=6))
        command("simulate study.toml --out large", folder)
        for line in (
            "compare {}",
            "segment {}",
            "launch {}",
            "model {} --products large/products.csv",
            "calibrate {}",
        ):
            print(
                f"| `{line.split()[0]}`, {n:,} × 6 | {command(line.format('large/responses.csv'), folder)} |"
            )


def workers(folder):
    for jobs in (1, 2):
        print(f"| `plan bread --jobs {jobs}` | {command(f'plan bread --jobs {jobs}', folder)} |")


def peers(folder):
    from threadpoolctl import threadpool_limits

    for topic in ("simulation", "segmentation", "models", "planning", "reading"):
        module = import_module(f"analysis.peers.{topic}")
        with threadpool_limits(1):
            for race in module.measure():
                ours, peer = race.seconds, race.peer_seconds
                print(f"| {race.job} | {ours:.3g} s | {race.peer} | {peer:.3g} s | {peer / ours:.3g} |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, large, workers, peers)}
    with tempfile.TemporaryDirectory() as scratch:
        # Peers run last: a child process would inherit their peak memory.
        for name in sorted(sys.argv[1:] or parts, key=list(parts).index):
            parts[name](Path(scratch))
