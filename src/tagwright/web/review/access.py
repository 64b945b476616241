"""Only the holder of this run's address gets in, and the page can reach nothing but this server."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REFUSAL = "Open the whole address that `tagwright review` printed. It changes each time."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class TokenGate:
    """Serves the app under `/token/`. A cookie would not do: browsers send it to every port of the host."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self.token = secrets.token_urlsafe(18)
        self.ticket: str | None = secrets.token_urlsafe(18)
        """Leads to the token once. It starts the browser, whose command line other users can read."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        given = scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
        app: ASGIApp = PlainTextResponse(_REFUSAL, 403)
        if secrets.compare_digest(given, self.token.encode()):
            app, scope = self._app, {**scope, "root_path": f"/{self.token}"}
        elif self.ticket and secrets.compare_digest(given, self.ticket.encode()):
            app, self.ticket = RedirectResponse(f"/{self.token}/"), None
        await app(scope, receive, send_guarded)
