"""`panelsim app`."""

from pathlib import Path
from typing import Annotated

import typer


def open_app(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="By default, any free one.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder in which designs and plans are kept.")
    ] = Path("~/panelsim results"),
) -> None:
    """Open panelsim in your browser. It runs on this machine only."""
    from panelsim.app.server import serve

    serve(port or 0, out.expanduser().absolute(), open_browser=not no_browser)
