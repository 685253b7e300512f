"""Results that a study goes on depending on, which another command must not sweep away."""

import json
from pathlib import Path

from panelsim.runtime.errors import InputError

# By the command that wrote them.
STILL_NEEDED = {"design": "design.csv", "calibrate": "scenario.toml"}


def protect_earlier_results(out: Path, command: str) -> None:
    for writer, name in STILL_NEEDED.items():
        if writer != command and (out / name).exists() and _last_command(out) == writer:
            raise InputError(
                f"{out} holds {name} from panelsim {writer}, which new results there would remove. "
                f"Choose another folder, such as --out {out / command}, or move it."
            )


def _last_command(out: Path) -> str | None:
    try:
        return json.loads((out / "summary.json").read_bytes())["command"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
