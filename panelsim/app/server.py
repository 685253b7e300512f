"""Starting the app on this machine, and stopping it without leaving the user's files behind."""

import asyncio
import mimetypes
import os
import signal
import socket
import threading
import webbrowser
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from panelsim.app.desk import Desk
from panelsim.app.folder import private_folder
from panelsim.app.guard import HOST, Guard
from panelsim.app.page import shiny_app
from panelsim.app.transfer import routes
from panelsim.app.workers import Workers
from panelsim.runtime.errors import InputError

_GREETING = """panelsim is at {address}
Keep that address to yourself, and this window open. Ctrl-C stops the app.
Designs and plans are kept in {keep_in}
The files that you give and their analyses are removed when the app stops."""


def serve(port: int, keep_in: Path, *, open_browser: bool) -> None:
    with _listening(port) as listener, private_folder() as folder:
        asyncio.run(_serve(listener, folder, keep_in, open_browser))


def _listening(port: int) -> socket.socket:
    listener = socket.socket()
    # On Windows, another user could otherwise take over the port. Elsewhere, a restart may use it at once.
    listener.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind((HOST, port))
    except OSError as error:
        listener.close()
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Leave out --port.") from None
    listener.listen()
    return listener


async def _serve(listener: socket.socket, folder: Path, keep_in: Path, open_browser: bool) -> None:
    os.environ["SHINY_OTEL_COLLECT"] = "none"  # even where the machine is set up to collect traces
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may call it plain text
    desk = Desk(folder, keep_in, workers := Workers())
    site = Starlette(routes=[*routes(desk), Mount("/", shiny_app(desk))])
    guard = Guard(site, listener.getsockname()[1])
    config = uvicorn.Config(
        guard, lifespan="off", log_level="error", proxy_headers=False, timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)
    for name in {"SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"} & set(dir(signal)):
        signal.signal(getattr(signal, name), lambda *_: setattr(server, "should_exit", True))
    try:
        workers.keep_one_ready()
        print(_GREETING.format(address=guard.address, keep_in=keep_in), flush=True)
        if open_browser:
            threading.Thread(target=_open, args=(guard.address, folder), daemon=True).start()
        await server.serve([listener])
    finally:
        workers.stop()


def _open(address: str, folder: Path) -> None:
    """Through a private file, since other users of the machine can read the browser's command line."""
    page = folder / "open.html"
    page.write_text(f'<meta http-equiv="refresh" content="0; url={address}"><a href="{address}">panelsim</a>')
    webbrowser.open(page.as_uri())
