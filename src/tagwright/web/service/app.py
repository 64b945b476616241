"""The routes."""

import asyncio
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Response
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST

from tagwright.web.guard import SameOriginGuard
from tagwright.web.service import schema
from tagwright.web.service.guards import KEY_VARIABLE, KeyGuard, SizeGuard
from tagwright.web.service.intake import feedback_photos, ignored
from tagwright.web.service.live import LiveModel
from tagwright.web.service.metrics import Measure, Metrics
from tagwright.web.service.problems import HANDLERS
from tagwright.web.service.suggester import Suggester

_DESCRIPTION = f"""
Suggests keywords for photos, in each user's own words.

This is a back end for a platform's own servers. The caller vouches for `user`, and suggestions reveal
that user's keywords, so never let browsers or apps call it directly.

A request holds at most {schema.MAX_BODY_BYTES >> 20} MiB and {schema.MAX_PHOTOS:,} photos.
No path or URL in a request is ever opened.
"""
_REFUSALS: dict[int | str, dict[str, Any]] = {"4XX": {"model": schema.Problem, "description": "Refused"}}
_NO_TELEMETRY = {"auto_configure": False, "tracing": False, "metrics": False, "logs": False}


def create_app(live: LiveModel, key: str | None, hosts: frozenset[str] | None) -> FastAPI:
    """`hosts` are the names that the server answers to, or None for any."""
    app = FastAPIOffline(
        title="tagwright",
        description=_DESCRIPTION,
        version=version("tagwright"),
        redoc_url=None,  # it fetches a logo from its maker
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers=HANDLERS,
        responses=_REFUSALS,
        telemetry=_NO_TELEMETRY,
    )
    suggester, metrics = Suggester(live), Metrics()
    keyed = [Depends(HTTPBearer(auto_error=False))] if key else []  # for the docs; KeyGuard enforces it
    app.add_middleware(SizeGuard)
    if key:
        app.add_middleware(KeyGuard, key=key)
    app.add_middleware(SameOriginGuard, hosts=hosts)
    app.add_middleware(Measure, metrics=metrics)

    def require_key() -> None:
        if not key:
            raise HTTPException(403, f"this needs an API key; start the server with {KEY_VARIABLE} set")

    @app.post("/v1/suggest", dependencies=keyed, response_model=schema.SuggestAnswer)
    async def suggest(request: schema.SuggestRequest) -> dict[str, Any]:
        """Suggest keywords. The photos of a shoot inform each other, so send them together."""
        lists = await suggester.suggest(request)
        metrics.suggested.inc(len(lists))
        lines = [
            {"id": row.id, "tags": row.tags, "suggestions": suggestions}
            for row, suggestions in zip(request.photos, lists, strict=True)
        ]
        return {"results": lines, "warnings": ignored(request.photos, live.served)}

    @app.post("/v1/feedback", dependencies=keyed)
    async def feedback(request: schema.FeedbackRequest) -> schema.Stored:
        """Record the keywords that users chose and rejected. Once answered, it is on disk and it counts."""

        def store() -> None:
            served = live.current()
            live.log.add(feedback_photos(request.photos, served), served.encoder_id)

        pictures = any(row.image_base64 for row in request.photos)
        await asyncio.get_running_loop().run_in_executor(suggester.slow if pictures else None, store)
        metrics.feedback.inc(len(request.photos))
        return schema.Stored(stored=len(request.photos))

    @app.delete("/v1/users/{user:path}", dependencies=keyed, status_code=204)
    def delete_user(user: str) -> None:
        """Erase a user's feedback, and never serve from their photos again. Always needs the API key."""
        require_key()
        if not user:
            raise HTTPException(404, "name the user to delete")
        live.log.delete_user(user)

    @app.post("/v1/model/reload", dependencies=keyed)
    def reload_model() -> schema.Health:
        """Switch to the model that the served folder holds now. Always needs the API key."""
        require_key()
        return schema.Health(revision=live.reload().revision)

    @app.get("/health")
    def health() -> schema.Health:
        return schema.Health(revision=live.current().revision)

    @app.get("/metrics", dependencies=keyed, response_class=Response)
    def prometheus_metrics() -> Response:
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)

    return app
