"""Progress on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

QUIET_SECONDS = 2.0
SECONDS_BETWEEN_LINES = 15.0

_inside_progress = ContextVar("inside_progress", default=False)
# If set, it is given the label, the steps done and their total, and nothing is printed.
listener: ContextVar[Callable[[str, int, int], object] | None] = ContextVar("listener", default=None)


@contextmanager
def silence() -> Iterator[None]:
    """Hide the progress of inner work, such as the fits inside a plan's replicate."""
    token = _inside_progress.set(True)
    try:
        yield
    finally:
        _inside_progress.reset(token)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[..., None]]:
    """Yield `advance(steps=1)`. Only the outermost of nested calls shows anything."""
    hidden, listen = _inside_progress.get(), listener.get()
    due = time.monotonic() + QUIET_SECONDS
    done = 0
    show: Callable[[int], None] | None = None

    def advance(steps: int = 1) -> None:
        nonlocal done, show
        done += steps
        if listen and not hidden:
            listen(label, done, total)
        if hidden or listen or time.monotonic() < due:
            return
        if show is None:
            show = stack.enter_context((_bar if sys.stderr.isatty() else _lines)(label, total))
        show(done)

    with ExitStack() as stack, silence():
        yield advance


@contextmanager
def _bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def _lines(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A log file or a notebook cannot redraw a bar, so it gets a line now and then."""
    due = 0.0

    def show(done: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + SECONDS_BETWEEN_LINES
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    yield show
