"""Worker processes. Work in one never holds up the page, and can be stopped at any moment."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context, ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any

from panelsim.runtime import progress
from panelsim.runtime.errors import InputError

MOST_IDLE = 2
SECONDS_BETWEEN_REPORTS = 0.25
LOADED_EARLY = ("reading.read", "panel.study", "report.saving")
LOST = "The work stopped unexpectedly, most often for lack of memory. Try again, or try something smaller."

News = tuple[str, Any]  # ("done", value) and ("failed", message) end the work
_send: ContextVar[Callable[[News], object]] = ContextVar("send")


def tell_page(kind: str, value: Any) -> None:
    """From inside a worker, while its work goes on."""
    _send.get()((kind, value))


class Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, other_end = context.Pipe()
        self._process = context.Process(target=_work, args=(other_end,))
        self._process.start()
        other_end.close()

    def begin(self, folder: Path, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        with suppress(OSError):
            self._pipe.send((folder, function, arguments))

    def news(self) -> News:
        """Waits for it."""
        try:
            return self._pipe.recv()
        except EOFError, OSError:
            return "failed", LOST

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()


class Workers:
    """Loading the libraries takes seconds, so workers are used again, and one waits ready."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()

    def keep_one_ready(self) -> None:
        self._idle = [each for each in self._idle if each.is_alive] or [Worker()]

    def take(self) -> Worker:
        self.keep_one_ready()
        self._busy.add(worker := self._idle.pop())
        return worker

    def give_back(self, worker: Worker) -> None:
        self._busy.discard(worker)
        self._idle += [worker] * worker.is_alive
        while len(self._idle) > MOST_IDLE:
            self._idle.pop(0).stop()

    def stop(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.stop()


def _work(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which stops its workers
    threading.Thread(target=_exit_with_server, daemon=True).start()
    for stream in (1, 2):  # results belong on the page, and not in a terminal or its log
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    for name in LOADED_EARLY:
        if not pipe.poll():
            import_module(f"panelsim.{name}")
    while True:
        pipe.send(attempt(pipe.send, *pipe.recv()))


def attempt(
    send: Callable[[News], object], folder: Path, function: Callable[..., Any], arguments: tuple[Any, ...]
) -> News:
    due = 0.0

    def report(label: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + SECONDS_BETWEEN_REPORTS
            send(("progress", (label, done, total)))

    context = Context()  # so that nothing which one job sets is left for the next
    context.run(_send.set, send)
    context.run(progress.listener.set, report)
    try:
        os.chdir(folder)
        return "done", context.run(function, *arguments)
    except (InputError, OSError) as error:
        return "failed", str(error).replace(f"{Path.cwd()}{os.sep}", "")
    except MemoryError:
        return "failed", LOST
    except Exception as error:
        send(("fault", traceback.format_exc()))
        return "failed", f"This is a fault in panelsim, and not in your input: {error!r}"


def _exit_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
