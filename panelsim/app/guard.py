"""Who may talk to the app, and what its pages may do.

The secret is the first part of every path. A cookie would also be sent to other ports of this machine.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

# Shiny evaluates the conditions of its conditional panels, which the app itself writes.
PAGE_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": PAGE_POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_REFUSAL = "Open the whole address that panelsim app printed when it started."


class Guard:
    def __init__(self, inner: ASGIApp, port: int) -> None:
        self._inner = inner
        self._root = f"/{secrets.token_urlsafe(24)}"
        self._hosts = [name if port == 80 else f"{name}:{port}" for name in (HOST, "localhost")]
        self.address = f"http://{self._hosts[0]}{self._root}/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if self._admits(scope):
            await self._inner({**scope, "root_path": self._root}, receive, send_guarded)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send_guarded)

    def _admits(self, scope: Scope) -> bool:
        """Host stops a site whose name was pointed at this machine, and Origin any other page."""
        headers = Headers(scope=scope)
        host, only_reads = headers.get("host"), scope.get("method") in ("GET", "HEAD")
        start = scope["path"][: len(self._root) + 1].encode(errors="replace")
        return (
            secrets.compare_digest(start, f"{self._root}/".encode())
            and host in self._hosts
            and headers.get("origin") in (f"http://{host}", *[None] * only_reads)
        )
