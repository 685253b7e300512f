"""A Dask cluster, whose workers may come and go."""

import logging
import platform
import queue
import sys
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from panelsim.runtime.errors import InputError

CONNECT_SECONDS = 10
WORKER_SECONDS = 45
LOOK_SECONDS = 0.5
TASKS_A_THREAD = 3

LOGGERS = ("distributed.client", "distributed.utils", "distributed.core", "distributed.batched")

_RESUME = "Then run the same command again; it will go on from any work already saved."


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs them, even after closing, for the faults that get a message here."""
    return not record.exc_info


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "A scheduler needs Dask. Install it with: pip install 'panelsim[dask]'"
            ) from None
        self._address, self._checked, self._threads = address, set[str](), 0
        self._looked, self._idle_since = -float("inf"), float("inf")
        for name in LOGGERS:
            logging.getLogger(name).addFilter(_has_no_traceback)
        try:
            with warnings.catch_warnings(action="ignore"):  # of other versions, which are checked below
                self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except OSError, ValueError:
            raise InputError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give the "
                "address that it prints, such as tcp://127.0.0.1:8786."
            ) from None

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=2)

    def map[Value](
        self, function: Callable[..., Value], calls: Sequence[tuple[Any, ...]]
    ) -> Generator[Value]:
        """In any order. Only a few tasks a thread are handed out at once, so late workers get their share."""
        waiting, running = list(reversed(calls)), dict[Any, tuple[Any, ...]]()
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        while waiting or running:
            with self._explained():
                self._look()
                while waiting and len(running) < TASKS_A_THREAD * self._threads:
                    future = self._client.submit(function, *waiting[-1], pure=False)
                    running[future] = waiting.pop()
                    future.add_done_callback(finished.put)
                try:
                    call = running.pop(future := finished.get(timeout=LOOK_SECONDS))
                    value = self._ask(self._client.gather, future, asynchronous=True)
                except queue.Empty:
                    continue
                except TimeoutError:
                    if future.status == "error":
                        raise
                    # A worker may have left with the result. The next look shows what is still there.
                    waiting.append(call)
                    continue
            yield value

    def _ask(self, question: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """A scheduler whose machine has gone closes no connection, so every wait has a limit."""

        async def ask() -> Any:
            return await question(*arguments, **options)

        return self._client.sync(ask, callback_timeout=3 * CONNECT_SECONDS)

    def _look(self) -> None:
        if (now := time.monotonic()) < self._looked + LOOK_SECONDS:
            return
        if self._client.status != "running":
            raise ConnectionError
        workers, self._looked = self._ask(self._client.nthreads), now
        self._threads = sum(workers.values())
        if workers.keys() - self._checked:
            self._check_pythons()
            self._checked |= workers.keys()
        if workers:
            self._idle_since = float("inf")
        elif now < self._idle_since:
            self._idle_since = now
            print(f"The cluster has no workers. Waiting {WORKER_SECONDS} seconds for one.", file=sys.stderr)
        elif now > self._idle_since + WORKER_SECONDS:
            raise InputError(
                f"The cluster has no workers. Start some with `dask worker {self._address}`. {_RESUME}"
            )

    def _check_pythons(self) -> None:
        versions, own = self._ask(self._client.get_versions), platform.python_version_tuple()[:2]
        for name, each in {self._address: versions["scheduler"], **versions["workers"]}.items():
            if (theirs := tuple(each["host"]["python"].split(".")[:2])) != own:
                raise InputError(
                    f"Dask at {name} runs Python {'.'.join(theirs)}, but this is Python {'.'.join(own)}. "
                    f"Restart it with the same version. {_RESUME}"
                )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except InputError, MemoryError:
            raise
        except KilledWorker:
            raise InputError(
                f"Dask workers keep dying, most often for lack of memory. Give them more. {_RESUME}"
            ) from None
        except (Exception, CancelledError) as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise InputError(
                    f"The Dask scheduler at {self._address} was lost. Start it again. {_RESUME}"
                ) from None
            raise InputError(
                f"The cluster could not run panelsim ({type(error).__name__}: {str(error).strip()[:200]}). "
                f"Install the same version on the scheduler and every worker. {_RESUME}"
            ) from None
