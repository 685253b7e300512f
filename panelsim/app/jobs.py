"""Work that the page has asked for. It belongs to the app, so no reload or closed tab disturbs it."""

import asyncio
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import Context
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from shiny import reactive

from panelsim.app.folder import File
from panelsim.app.workers import News, Worker, Workers

State = Literal["running", "done", "failed", "cancelled"]


def shared[Held](value: Held) -> reactive.Value[Held]:
    """A reactive value that outlives the tab in which it was made."""
    return Context().run(lambda: reactive.Value(value, name="shared"))


@dataclass(frozen=True)
class Request:
    """`function(*arguments)`, in a folder of its own that holds `files` and nothing else of the user's."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    files: tuple[File, ...] = ()
    is_quick: bool = False  # quick requests take turns, so that typing does not start many workers
    title: str = field(default="", compare=False, repr=False)
    fit: Request | None = field(default=None, compare=False, repr=False)  # of a scenario to its ratings


class Job:
    def __init__(self, request: Request, folder: Path, workers: Workers, turn: asyncio.Lock) -> None:
        self.request, self.folder, self.id = request, folder, folder.name
        self.started = time.strftime("%H:%M")
        self.state: reactive.Value[State] = shared("running")
        self.told: dict[str, reactive.Value[Any]] = {
            kind: shared(None) for kind in ("progress", "scenario", "curves")
        }
        self.outcome: Any = None  # the function's value, or the message of its failure
        self._workers, self._turn = workers, turn
        self._worker: Worker | None = None
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Also after a cancel. A command then resumes from whatever it saved in the folder."""
        self.state.set("running")
        self.told["progress"].set(None)
        self._task = asyncio.create_task(self._run(), context=Context())

    def cancel(self) -> None:
        if self._task and self.state() == "running":
            self._task.cancel()
            if self._worker:
                self._worker.stop()
            self.state.set("cancelled")

    async def _run(self) -> None:
        async with self._turn if self.request.is_quick else nullcontext():
            self._worker = worker = self._workers.take()
            if not self.request.is_quick:
                self._workers.keep_one_ready()
            try:
                kind, value = await self._follow(worker)
            except OSError as error:
                kind, value = "failed", f"The files could not be made ready: {error.strerror}."
            finally:
                self._worker = None
                self._workers.give_back(worker)
        self.outcome = value
        self.state.set("done" if kind == "done" else "failed")

    async def _follow(self, worker: Worker) -> News:
        def begin() -> None:
            self.folder.mkdir(exist_ok=True)
            for file in self.request.files:
                file.place_in(self.folder)
            worker.begin(self.folder, self.request.function, self.request.arguments)

        await asyncio.to_thread(begin)
        while True:
            kind, value = await asyncio.to_thread(worker.news)
            if kind in ("done", "failed"):
                return kind, value
            if kind == "fault":
                print(value, file=sys.stderr)
                continue
            self.told[kind].set(value)


class Jobs:
    def __init__(self, folder: Path, workers: Workers) -> None:
        self._folder, self._workers, self._turn = folder, workers, asyncio.Lock()
        self._by_request: dict[str, Job] = {}
        self.by_id: dict[str, Job] = {}

    def of(self, request: Request) -> Job:
        """The job that was started for the same request before, or else a new one."""
        if (key := repr(request)) not in self._by_request:
            job = Job(request, self._folder / str(len(self.by_id) + 1), self._workers, self._turn)
            self._by_request[key] = self.by_id[job.id] = job
            job.start()
        return self._by_request[key]
