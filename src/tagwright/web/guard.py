"""Keeps other web sites from reaching a local server through the user's browser."""

from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK = frozenset({"127.0.0.1", "localhost", "[::1]"})


class SameOriginGuard:
    """Refuses a Host that is not in `hosts` (DNS rebinding) and an Origin that is not the Host (forgery).

    `hosts` are lower-case names without a port; none allows any.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None = LOOPBACK) -> None:
        self.app = app
        self.hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        await (JSONResponse({"detail": refusal}, 403) if refusal else self.app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if self.hosts is not None and (name if port.isdigit() else host) not in self.hosts:
            return "This server does not answer to that Host. Use the address that it printed."
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return "Requests from other web sites are refused."
        return None
