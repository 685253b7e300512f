"""Run many tasks on local cores or a Dask cluster, saving each result so that a rerun resumes.

with Runner(folder, jobs=2) as runner:
    for outcome in runner.run(tasks, total, "Simulating"):
        ...
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

import joblib
from threadpoolctl import threadpool_limits

from panelsim.runtime import store
from panelsim.runtime.digest import engine_version
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.progress import progress, silence

TASKS_IN_MEMORY = 4096
CONNECT_SECONDS = 10
WORKER_SECONDS = 60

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
        self._scheduler = scheduler
        self._jobs = min(jobs or joblib.cpu_count(), joblib.cpu_count())
        self._stack = ExitStack()
        self._client: Any = None

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            self._client = self._stack.enter_context(_connect(self._scheduler))
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def run(self, tasks: Iterable[Task], total: int, label: str = "Running") -> Iterator[Outcome]:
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
        finishing = self._compute({index: task for index, task in enumerate(tasks) if index not in ready})
        for wanted in range(len(tasks)):
            while wanted not in ready:
                index, value, error = next(finishing)
                if self.folder:
                    _save(self.folder, tasks[index], value, error)
                ready[index] = Outcome(tasks[index], value, error, reused=False)
            yield ready.pop(wanted)
        next(finishing, None)  # lets joblib see that it has finished

    def _compute(self, tasks: dict[int, Task]) -> Iterator[tuple[int, Any, str | None]]:
        if not tasks:
            return
        if self._client is None:
            backend, jobs, engine = "loky", min(self._jobs, len(tasks)), None
            settings: dict[str, Any] = {"inner_max_num_threads": 1}
        else:
            backend, jobs, engine = "dask", -1, engine_version()
            settings = {"client": self._client}
        with joblib.parallel_config(backend, **settings):
            parallel = joblib.Parallel(
                jobs, return_as="generator_unordered", batch_size=1, pre_dispatch="4*n_jobs"
            )
        try:
            yield from parallel(
                joblib.delayed(_attempt)(index, task, engine) for index, task in tasks.items()
            )
        except BrokenExecutor:
            raise InputError(
                "A worker process was stopped, most often for lack of memory. Run the same command again, "
                "with fewer jobs if need be, to go on from the saved work."
            ) from None


def _attempt(index: int, task: Task, engine: str | None) -> tuple[int, Any, str | None]:
    if engine not in {None, engine_version()}:
        raise InputError(
            "A Dask worker has another version of panelsim or of its libraries, and would give other "
            "results. Install the same versions on every machine and restart the workers."
        )
    try:
        with silence(), threadpool_limits(1):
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


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install it with: pip install 'panelsim[dask]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give the "
            "address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
    return client
