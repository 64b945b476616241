"""The routes. Each is a line or two; the work is in the modules beside this one."""

import json
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from tagwright.errors import TagwrightError
from tagwright.library import APPLICATIONS
from tagwright.web.review import deciding, seeking, selection
from tagwright.web.review.deciding import Change, TypedKeyword
from tagwright.web.review.session import Session
from tagwright.web.review.sheet import Filters

STATIC = Path(__file__).with_name("static")
_WHY_PHOTOS = 4

Photo = Annotated[int, Body(embed=True)]
Photos = Annotated[list[int], Body(embed=True)]
Word = Annotated[TypedKeyword, Body(embed=True)]
Flag = Annotated[bool, Body(embed=True)]


def reply(content: object, status: int = 200) -> Response:
    """JSON, without FastAPI's walk over every value. Escapes carry a file name that is not valid text."""
    return Response(json.dumps(content, default=str, separators=(",", ":")), status, None, "application/json")


def create_app(session: Session) -> FastAPI:
    app = FastAPI(openapi_url=None)
    _add_browsing(app, session)
    _add_keywording(app, session)
    _add_writing(app, session)
    app.mount("/", StaticFiles(directory=STATIC, html=True))

    @app.exception_handler(TagwrightError)
    @app.exception_handler(OSError)
    def explain(request: Request, error: Exception) -> Response:
        return reply({"detail": str(error)}, 409)

    @app.exception_handler(RequestValidationError)
    def refuse(request: Request, error: RequestValidationError) -> Response:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        return reply({"detail": f"Nothing was changed: {reason}."}, 422)

    return app


def _add_browsing(app: FastAPI, session: Session) -> None:
    sheet = session.sheet

    @app.get("/api/status")
    def status() -> Response:
        return reply(session.status())

    @app.post("/api/look-again")
    def look_again() -> None:
        session.indexer.look_again()

    @app.get("/api/skipped")
    def skipped() -> Response:
        return reply([f"{path}: {reason}" for path, reason in session.activity.skipped_files.copy().items()])

    @app.get("/api/folders")
    def folders() -> Response:
        return reply(sheet.folders())

    @app.get("/api/keywords")
    def keywords() -> Response:
        return reply(sheet.keywords())

    @app.post("/api/view")
    def view(filters: Filters) -> Response:
        return reply(sheet.view(filters))

    @app.post("/api/captions")
    def captions(photos: Photos) -> Response:
        session.indexer.shown.set()
        return reply(selection.captions(sheet.rows(photos), session.library))

    @app.get("/pictures/{size}/{photo}")
    def picture(size: Literal["small", "large"], photo: int) -> Response:
        found = sheet.rows([photo])
        if found.is_empty():
            return reply({"detail": "The library has no such photo."}, 404)
        make = session.thumbnails.small if size == "small" else session.thumbnails.large
        headers = {"Cache-Control": "private, max-age=600"}
        return Response(make(Path(found["image"][0])), 200, headers, "image/jpeg")


def _add_keywording(app: FastAPI, session: Session) -> None:
    sheet, learner = session.sheet, session.learner

    @app.post("/api/selection")
    def describe(photos: Photos) -> Response:
        return reply(selection.describe(sheet.rows(photos), session.library))

    @app.post("/api/suggestions")
    def suggest(photos: Photos) -> Response:
        if photos:
            session.indexer.hurry(photos[0])
        return reply(selection.suggest(photos, sheet, learner))

    @app.post("/api/why")
    def why(photo: Photo, keyword: Word) -> Response:
        ids = learner.similar(sheet.rows([photo]), keyword, _WHY_PHOTOS)
        return reply([{"photo": sheet.numbers[each], "id": each} for each in ids])

    @app.post("/api/likeness")
    def likeness(photo: Photo, photos: Photos) -> Response:
        return reply(seeking.likeness(sheet.rows([photo]), sheet.rows(photos), learner))

    @app.post("/api/missing")
    def missing(keyword: Word, filters: Filters) -> Response:
        return reply(seeking.seek(keyword, filters, sheet, learner))

    @app.post("/api/decisions")
    def decide(changes: list[Change], exact: Flag = False) -> Response:
        reverse = deciding.decide(changes, exact, sheet, learner)
        return reply({"reverse": [change.model_dump() for change in reverse], "pending": session.pending()})


def _add_writing(app: FastAPI, session: Session) -> None:
    @app.get("/api/applications")
    def applications() -> Response:
        return reply({name: application.title for name, application in APPLICATIONS.items()})

    @app.post("/api/plan/write")
    def plan_write(application: Annotated[str | None, Body()] = None, embed: Flag = False) -> Response:
        return reply(session.writer.plan_write(application, embed))

    @app.post("/api/plan/undo")
    def plan_undo() -> Response:
        return reply(session.writer.plan_undo())

    @app.post("/api/carry-out")
    def carry_out(plan: Annotated[int, Body(embed=True)]) -> Response:
        return reply(session.writer.carry_out(plan))
