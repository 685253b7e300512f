"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

import joblib

from panelsim.runtime.errors import InputError


def in_processes[Value](
    function: Callable[..., Value], calls: Sequence[tuple[Any, ...]], jobs: int | None, advice: str = ""
) -> Generator[Value]:
    """`function(*call)` for each call, in order. `jobs` defaults to all cores; with 1 no worker starts.

    `advice` is added to the message that a killed worker gives.
    """
    jobs = min(jobs or joblib.cpu_count(), joblib.cpu_count())
    if jobs == 1 or len(calls) < 2:
        yield from (function(*call) for call in calls)
        return
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(
            jobs,
            return_as="generator",
            pre_dispatch="4*n_jobs",
            initializer=_exit_with,
            initargs=(os.getpid(),),
        )
    with _ignoring_ctrl_c():
        results = parallel(joblib.delayed(function)(*call) for call in calls)
    report = threading.excepthook
    threading.excepthook = lambda error: None if _is_from_cancelling(error) else report(error)
    try:
        for result in results:  # noqa: UP028  # `yield from` would close it before the warning is silenced
            yield result
    except BrokenExecutor:
        raise InputError(
            "A worker process was stopped, most often for lack of memory. Run the same command again, "
            f"with fewer jobs if need be. {advice}".strip()
        ) from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # of the work that a cancelled run leaves undone
            results.close()
        threading.excepthook = report


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Workers that start meanwhile inherit this, and so print no traceback if stopped while they load."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _is_from_cancelling(error: threading.ExceptHookArgs) -> bool:
    """Once its workers are killed, loky looks for the calls that it has just dropped."""
    return error.exc_type is KeyError and type(error.thread).__name__ == "_ExecutorManagerThread"


def _exit_with(parent: int) -> None:
    """A killed parent cannot stop its workers, so each watches for itself."""

    def watch() -> None:
        if os.name == "nt" and (process := multiprocessing.parent_process()):
            process.join()  # there, an orphan keeps its parent's id
        while os.name != "nt" and os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then stops its workers
    threading.Thread(target=watch, daemon=True).start()
