"""What is checked before a request's body is read."""

from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tagwright.web.service.schema import MAX_BODY_BYTES

KEY_VARIABLE = "TAGWRIGHT_API_KEY"
TOO_LARGE = JSONResponse({"detail": f"a request may hold {MAX_BODY_BYTES >> 20} MiB at most"}, 413)


class KeyGuard:
    """Once there is a key, the API and the metrics need it. The docs and the health check never do."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app = app
        self._key = key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        guarded = scope["type"] == "http" and scope["path"].startswith(("/v1/", "/metrics"))
        if guarded and not self._admits(Headers(scope=scope)):
            problem = {"detail": "send the API key, as `Authorization: Bearer KEY`"}
            await JSONResponse(problem, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _admits(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and compare_digest(given.strip().encode("latin-1"), self._key)


class SizeGuard:
    """Starlette's limit, which counts the bytes as they come, with a refusal that states it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = int(Headers(scope=scope).get("content-length", 0)) if scope["type"] == "http" else 0
        await (TOO_LARGE if declared > MAX_BODY_BYTES else self._app)(scope, receive, send)
