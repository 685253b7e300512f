"""Run many tasks on local cores or a Dask cluster, saving each result so that a rerun resumes.

with Runner(folder, jobs=2) as runner:
    for outcome in runner.run(tasks, total, "Simulating"):
        ...
"""

import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

from threadpoolctl import ThreadpoolController

from panelsim.runtime import store
from panelsim.runtime.cluster import Cluster
from panelsim.runtime.digest import engine_version
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.progress import progress, silence
from panelsim.runtime.workers import in_processes

TASKS_IN_MEMORY = 4096
ALONE_SECONDS = 4.0  # about what starting workers costs, so by default shorter work does without them

# These say something about the machine and nothing about the task, so they stop the run.
NOT_THE_TASKS_FAULT = (MemoryError, OSError, ImportError)


@dataclass(frozen=True)
class Task:
    """`function(*arguments)` returns a dict of JSON-able values.

    `key`, JSON-able too, holds everything that the result depends on besides panelsim's own code.
    """

    key: Mapping[str, Any]
    function: Callable[..., Mapping[str, Any]]
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Outcome:
    task: Task
    value: dict[str, Any] | None  # None if the task failed; NaN within it reads None
    error: str | None
    reused: bool


class Runner:
    """Saves results in `folder`, if given. `jobs` defaults to all cores; `scheduler` is a Dask address."""

    def __init__(
        self,
        folder: PathLike[str] | str | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        if jobs is not None:
            check_count("jobs", jobs)
        if jobs is not None and scheduler is not None:
            raise InputError("Give jobs or a scheduler, not both: a Dask cluster uses all of its workers.")
        self.folder = None if folder is None else Path(folder)
        self._scheduler, self._jobs = scheduler, jobs
        self._cluster: Cluster | None = None
        self._alone = ALONE_SECONDS if jobs is None else 0.0

    def __enter__(self) -> Self:
        self._cluster = None if self._scheduler is None else Cluster(self._scheduler)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._cluster:
            self._cluster.close()

    def run(self, tasks: Iterable[Task], total: int, label: str = "Running") -> Generator[Outcome]:
        """Yield every task's outcome, in the tasks' order whoever finishes first. `total` is for progress."""
        remaining = iter(tasks)
        with progress(label, total) as advance:
            while batch := list(islice(remaining, TASKS_IN_MEMORY)):
                for outcome in self._in_order(batch):
                    advance()
                    yield outcome

    def _in_order(self, tasks: list[Task]) -> Iterator[Outcome]:
        ready = {
            index: Outcome(task, record["value"], record["error"], reused=True)
            for index, task in enumerate(tasks)
            if self.folder and (record := store.load(self.folder, task.key))
        }
        missing = [(index, task) for index, task in enumerate(tasks) if index not in ready]
        with closing(self._compute(missing)) as finishing:
            for wanted in range(len(tasks)):
                while wanted not in ready:
                    index, value, error = next(finishing)
                    if self.folder:
                        _save(self.folder, tasks[index], value, error)
                    ready[index] = Outcome(tasks[index], value, error, reused=False)
                yield ready.pop(wanted)
            next(finishing, None)  # a pool that is closed early is started anew

    def _compute(self, tasks: list[tuple[int, Task]]) -> Generator[tuple[int, Any, str | None]]:
        if self._cluster:
            yield from self._cluster.map(_attempt, [(*each, engine_version()) for each in tasks])
            return
        while tasks and self._alone > 0:
            start, result = time.monotonic(), _attempt(*tasks.pop(0))
            self._alone -= time.monotonic() - start
            yield result
        yield from in_processes(_attempt, tasks, self._jobs, "It will go on from any work already saved.")


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding them takes as long as a small replicate, and only an import can add one."""
    return ThreadpoolController()


def _attempt(index: int, task: Task, engine: str | None = None) -> tuple[int, Any, str | None]:
    if engine is not None and engine != engine_version():
        raise InputError(
            "A Dask worker has another version of panelsim or of its libraries, and would give other "
            "results. Install the same versions on every machine and restart the workers."
        )
    try:
        with silence(), _thread_pools(len(sys.modules)).limit(limits=1):
            return index, store.as_stored(task.function(*task.arguments)), None
    except NOT_THE_TASKS_FAULT:
        raise
    except Exception as error:
        return index, None, failure(error)


def failure(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _save(folder: Path, task: Task, value: Any, error: str | None) -> None:
    try:
        store.save(folder, task.key, value, error)
    except OSError as problem:
        raise InputError(
            f"A result could not be saved in {folder}: {problem.strerror}. Put that right and run the same "
            "command again; it will go on from the work already saved."
        ) from None
