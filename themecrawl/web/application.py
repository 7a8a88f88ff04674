"""Puts the routes, the guard and the handling of errors together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.records import storable
from themecrawl.web import api, bookmarks, bookmarks_api, pages
from themecrawl.web.guard import Admission, Guard
from themecrawl.web.rendering import render
from themecrawl.web.state import ServerState


def application(state: ServerState, admission: Admission) -> FastAPI:
    """The ASGI application. It closes the state when it shuts down."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(state):
            yield

    # FastAPI's own pages for the API load scripts from a CDN; /api stands in for them.
    app = FastAPI(title="themecrawl", version=version("themecrawl"), docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.server = state
    for routes in (api, bookmarks_api, pages, bookmarks):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(packages=[("themecrawl.web", "static"), ("themecrawl.report", "static")]))
    for kind in (ThemecrawlError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explained)
    app.add_middleware(Guard, admission=admission)
    specification = app.openapi()
    specification["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    specification["security"] = [{"token": []}] if admission.token else []
    return app


async def _explained(request: Request, error: Exception) -> Response:
    """One sentence, as JSON for a program and as a page for a person."""
    match error:
        case HTTPException():
            status = error.status_code
            detail = error.detail
        case RequestValidationError():
            status = 422
            detail = " ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors()[:5])
        case _:
            status = 400
            detail = str(error)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": storable(detail)}, status, getattr(error, "headers", None))
    return render("problem", status, status=status, detail=storable(detail))
