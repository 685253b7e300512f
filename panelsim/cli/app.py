"""The `panelsim` program. Commands import the library only when they run, so help is instant."""

import atexit
import gc
import io
import os
import sys
import threading
from typing import Annotated

import typer

from panelsim import __version__
from panelsim.app.command import open_app
from panelsim.benchmarking.command import benchmark
from panelsim.calibration.command import calibrate
from panelsim.comparison.command import compare
from panelsim.decision.command import analyse
from panelsim.designs.command import design
from panelsim.lines.command import launch
from panelsim.modelling.command import model
from panelsim.panel.command import simulate
from panelsim.planning.command import plan
from panelsim.report.files_read import gathering_files_read
from panelsim.runtime.errors import InputError
from panelsim.scenario.command import init
from panelsim.scoring.command import run
from panelsim.segmentation.command import segment

MAKE_MANY_PANELS = ("plan", "calibrate", "benchmark", "app")

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"panelsim {__version__}")
        raise typer.Exit


@app.callback()
def _panelsim(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Simulate consumer taste panels, plan studies and analyse real liking ratings."""
    # Searching the libraries' objects for garbage, now and at exit, took a quarter of a short command.
    atexit.register(gc.freeze)
    if context.invoked_subcommand not in MAKE_MANY_PANELS:
        gc.set_threshold(200_000)
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # the matrices are so small that more threads only spin


# Commands, in the order that help lists them.
for command in (
    run,
    init,
    calibrate,
    plan,
    design,
    simulate,
    analyse,
    compare,
    segment,
    launch,
    model,
    benchmark,
):
    app.command()(command)
app.command("app")(open_app)


def _report_thread_error(error: threading.ExceptHookArgs) -> None:
    """joblib's manager thread can trip over cancelled work when Ctrl-C or an error stops a run."""
    if not (error.thread and error.thread.name == "ExecutorManagerThread"):
        threading.__excepthook__(error)


def main(arguments: list[str] | None = None) -> None:
    threading.excepthook = _report_thread_error
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, redirected output lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with gathering_files_read(lambda account: print(account, flush=True)):
            app(arguments, prog_name="panelsim")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
