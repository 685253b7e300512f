"""Files that are never seen half written."""

import uuid
from pathlib import Path

STAGING_PREFIX = ".panelsim-unfinished-"


def write_atomic(path: Path, content: bytes) -> None:
    """Write a file that is either whole or absent, whenever the program stops."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{STAGING_PREFIX}{uuid.uuid4().hex}")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
