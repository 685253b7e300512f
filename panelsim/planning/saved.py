"""Reading the replicates that a plan or a benchmark saved."""

from collections.abc import Iterator
from pathlib import Path

from panelsim.runtime.store import Record, read_record


def read_saved(folder: Path | str) -> Iterator[Record]:
    """Every record in `folder`, whichever release saved it."""
    return filter(None, map(read_record, sorted(Path(folder).glob("*/*/*.json"))))
