"""Every refusal is `{"detail": "what is wrong"}`."""

import json
import logging
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from tagwright.errors import ModelError, TagwrightError, UsageError
from tagwright.web.service.guards import TOO_LARGE

_SHOWN_ERRORS = 5


def _problem(status: int, detail: str) -> Response:
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):
        return _problem(415, "send JSON, with `Content-Type: application/json`")
    causes = (
        f"{'.'.join(map(str, cause['loc']))}: {cause['msg']}" for cause in error.errors()[:_SHOWN_ERRORS]
    )
    return _problem(422, "; ".join(causes).replace("valid tuple", "list"))


async def _too_large(request: Request, error: Exception) -> Response:
    return TOO_LARGE


async def _failed(request: Request, error: TagwrightError) -> Response:
    if isinstance(error, UsageError):
        return _problem(422, str(error))
    if isinstance(error, ModelError):
        return _problem(409, f"still serving the previous model: {error.reason}")
    logging.getLogger("uvicorn.error").error("%s", error)
    return _problem(503, "the server could not do this; its log says why")


HANDLERS: dict[Any, Any] = {RequestValidationError: _invalid, 413: _too_large, TagwrightError: _failed}
