"""Errors as application/problem+json, each with a code that a program can test."""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from hazecast.errors import HazecastError
from hazecast_api.replies import Problem
from hazecast_store.database import StoreUnavailableError
from hazecast_store.stations import UnknownStationError

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"


class NotFoundError(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


def add_problem_handlers(app: FastAPI) -> None:
    for kind in (HazecastError, NotFoundError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _handle)


def _handle(request: Request, error: Exception) -> JSONResponse:
    match error:
        case StoreUnavailableError():
            log.error("%s", error)  # where the database is stays out of the reply
            return _problem(
                503, "store_unavailable", "The database cannot be reached. Try again.", {"Retry-After": "5"}
            )
        case UnknownStationError():
            return _problem(404, "unknown_station", f"{error.finding} GET /v1/stations lists the stations.")
        case NotFoundError():
            return _problem(404, error.code, str(error))
        case RequestValidationError():
            return _problem(422, "bad_request", "; ".join(_fault(**each) for each in error.errors()[:5]))
        case HTTPException(status_code=401):
            return _problem(401, "unauthorized", error.detail, {"WWW-Authenticate": "Bearer"})
        case HTTPException():
            return _problem(
                error.status_code,
                "http_error",
                f"{error.detail}. /docs lists the routes.",
                dict(error.headers or {}),
            )
    return _problem(422, "bad_request", str(error))


def _fault(loc: tuple[object, ...], msg: str, **_: object) -> str:
    return f"{'.'.join(str(part)[:40] for part in loc[1:] or loc)}: {msg}"


def _problem(status: int, code: str, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    problem = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return JSONResponse(problem.model_dump(), status, headers, MEDIA_TYPE)
