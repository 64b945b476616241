"""The routes. Each is a line or two; the work is in the modules beside this one."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tagwright.errors import TagwrightError
from tagwright.library import APPLICATIONS
from tagwright.web.review import deciding, seeking, selection
from tagwright.web.review.deciding import Change, TypedKeyword
from tagwright.web.review.session import Session
from tagwright.web.review.sheet import Filters

STATIC = Path(__file__).with_name("static")
_WHY_PHOTOS = 4
_ARGUMENTS = TypeAdapter(dict[str, object])


def create_app(session: Session) -> Starlette:
    """Starlette alone, since importing FastAPI would take a fifth of the time to the first screen."""
    sheet, learner, writer = session.sheet, session.learner, session.writer

    def view(filters: Filters) -> object:
        return sheet.view(filters)

    def captions(photos: list[int]) -> object:
        return selection.captions(sheet.rows(photos), session.library)

    def describe(photos: list[int]) -> object:
        return selection.describe(sheet.rows(photos), session.library)

    def suggest(photos: list[int]) -> object:
        if photos:
            session.indexer.hurry(photos[0])
        return selection.suggest(photos, sheet, learner)

    def why(photo: int, keyword: str) -> object:
        ids = learner.similar(sheet.rows([photo]), keyword, _WHY_PHOTOS)
        return [{"photo": sheet.numbers[each], "id": each} for each in ids]

    def likeness(photo: int, photos: list[int]) -> object:
        return seeking.likeness(sheet.rows([photo]), sheet.rows(photos), learner)

    def missing(keyword: TypedKeyword, filters: Filters) -> object:
        return seeking.seek(keyword, filters, sheet, learner)

    def decide(changes: list[Change], exact: bool = False) -> object:
        reverse = deciding.decide(changes, exact, sheet, learner)
        return {"reverse": [change.model_dump() for change in reverse], "pending": session.pending()}

    def picture(make: Callable[[Path], bytes], request: Request) -> Response:
        found = sheet.rows([request.path_params["photo"]])
        if found.is_empty():
            return _reply({"detail": "The library has no such photo."}, 404)
        return Response(make(Path(found["image"][0])), 200, {"Cache-Control": "max-age=600"}, "image/jpeg")

    routes = [
        _call("status", session.status, "GET"),
        _call("skipped", session.activity.reasons, "GET"),
        _call("folders", sheet.folders, "GET"),
        _call("keywords", sheet.keywords, "GET"),
        _call("applications", lambda: {name: each.title for name, each in APPLICATIONS.items()}, "GET"),
        _call("look-again", session.indexer.look_again),
        _call("view", view),
        _call("captions", captions),
        _call("selection", describe),
        _call("suggestions", suggest),
        _call("why", why),
        _call("likeness", likeness),
        _call("missing", missing),
        _call("decisions", decide),
        _call("plan/write", writer.plan_write),
        _call("plan/undo", writer.plan_undo),
        _call("carry-out", writer.carry_out),
        Route("/pictures/small/{photo:int}", partial(picture, session.thumbnails.small)),
        Route("/pictures/large/{photo:int}", partial(picture, session.thumbnails.large)),
        Mount("/", StaticFiles(directory=STATIC, html=True)),
    ]
    return Starlette(routes=routes, exception_handlers={TagwrightError: _explain, OSError: _explain})


def _call(name: str, function: Callable[..., object], method: str = "POST") -> Route:
    """The body's fields are the function's arguments, checked against its annotations."""
    checked = validate_call(function)

    async def endpoint(request: Request) -> Response:
        try:
            arguments = _ARGUMENTS.validate_json(await request.body() or b"{}")
            return _reply(await run_in_threadpool(partial(checked, **arguments)))
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            return _reply({"detail": f"Nothing was changed: {reason}."}, 422)

    return Route(f"/api/{name}", endpoint, methods=[method])


def _explain(request: Request, error: Exception) -> Response:
    return _reply({"detail": str(error)}, 409)


def _reply(content: object, status: int = 200) -> Response:
    """In ASCII, whose escapes can carry a file name that is not valid text."""
    return Response(json.dumps(content, default=str, separators=(",", ":")), status, None, "application/json")
