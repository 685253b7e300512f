"""What the analysis scripts share: outside data, outside tools and a timer."""

import functools
import importlib.util
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import joblib
import pandas as pd

SHARED = Path(__file__).parents[2] / "shared"
DATA = SHARED / "data"
FIRST_SEED = 1000


@dataclass(frozen=True)
class Race:
    job: str
    seconds: float
    peer: str
    peer_seconds: float


@functools.cache
def _tool(name: str) -> ModuleType:
    path = SHARED / "tools" / f"{name}.py"
    if not path.exists():
        sys.exit(f"This script needs ../shared/tools/{name}.py, which is not part of the project.")
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module  # one tool imports another
    spec.loader.exec_module(module)
    return module


def yardstick() -> ModuleType:
    """Studies with a known truth, made without panelsim."""
    return _tool("yardstick")


def populations() -> ModuleType:
    """Populations of many shapes, made without panelsim."""
    yardstick()
    return _tool("populations")


def plain_mesa() -> ModuleType:
    """The paper's distortions in ordinary, object-at-a-time Mesa."""
    return _tool("plain_mesa")


def cpu_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of `repeats` calls, which leaves out imports and compiling."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def print_means(rows, score, shares) -> None:
    """Each row's mean scores. The command line gives the number of panels, and a pattern that picks rows."""
    panels, pattern = int(sys.argv[1]) if sys.argv[1:] else 100, "".join(sys.argv[2:])
    seeds = range(FIRST_SEED, FIRST_SEED + panels)
    with joblib.Parallel(-1) as parallel:
        for name, make in rows:
            if re.search(pattern, name):
                means = pd.DataFrame(parallel(joblib.delayed(score)(make, seed) for seed in seeds)).mean()
                cells = (f"{key} {each:{'.0%' if key in shares else '.3f'}}" for key, each in means.items())
                print(f"{name}:", ", ".join(cells), flush=True)
