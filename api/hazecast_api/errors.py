"""Errors as application/problem+json, each with a code that a program can test."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from hazecast.alerts.lifecycle import DecisionError
from hazecast.errors import HazecastError
from hazecast.identifiers import printable
from hazecast_api.schemas.problem import Problem, ProblemCode, ProblemReason
from hazecast_store.db.engine import StoreUnavailableError
from hazecast_store.services.alerts import UnknownWarningError
from hazecast_store.services.nodes import UnknownNodeError
from hazecast_store.services.radio_commands import GatewayUnavailableError
from hazecast_store.services.stations import UnknownStationError

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_CODES: dict[type[Exception], tuple[int, ProblemCode]] = {
    UnknownNodeError: (404, "unknown_node"),
    UnknownWarningError: (404, "unknown_warning"),
    DecisionError: (409, "warning_changed"),
    GatewayUnavailableError: (409, "gateway_unavailable"),
}


class ProblemError(Exception):
    def __init__(
        self, status: int, code: ProblemCode, detail: str, reason: ProblemReason | None = None
    ) -> None:
        super().__init__(detail)
        self.status, self.code, self.reason = status, code, reason


def add_problem_handlers(app: FastAPI) -> None:
    for kind in (HazecastError, ProblemError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _handle)
    app.add_exception_handler(
        Exception,
        lambda *_: problem(500, "internal_error", "This is a fault in Hazecast. Its log has the cause."),
    )


def document_problems(schema: dict[str, Any]) -> None:
    """FastAPI would list its own form of 422, and every model under application/json."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for operation in (each for path in schema["paths"].values() for each in path.values()):
        operation["responses"].pop("422", None)
        operation["responses"] |= {
            status: {"description": "A problem", "content": content} for status in ("4XX", "503")
        }
        if "requestBody" not in operation:
            operation["responses"]["304"] = {"description": "The ETag in If-None-Match still holds"}
    schemas = schema["components"]["schemas"]
    for unused in ("HTTPValidationError", "ValidationError"):
        schemas.pop(unused, None)
    schemas["Problem"] = Problem.model_json_schema()


def problem(
    status: int,
    code: ProblemCode,
    detail: str,
    headers: Mapping[str, str] | None = None,
    reason: ProblemReason | None = None,
) -> JSONResponse:
    body = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        code=code,
        reason=reason,
        detail=printable(detail, 2000),
    )
    return JSONResponse(
        body.model_dump(), status, {"Cache-Control": "no-store", **(headers or {})}, MEDIA_TYPE
    )


def _handle(request: Request, error: Exception) -> JSONResponse:
    match error:
        case StoreUnavailableError():
            log.error("%s", error)  # where the database is stays out of the reply
            return problem(
                503, "store_unavailable", "The database cannot be reached. Try again.", {"Retry-After": "5"}
            )
        case UnknownStationError():
            return problem(404, "unknown_station", f"{error.finding} GET /v1/stations lists the stations.")
        case ProblemError():
            challenge = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
            return problem(error.status, error.code, str(error), challenge, error.reason)
        case RequestValidationError():
            return problem(422, "bad_request", "; ".join(_fault(**each) for each in error.errors()[:5]))
        case HTTPException():
            return problem(
                error.status_code, "http_error", f"{error.detail}. /docs lists the routes.", error.headers
            )
    return problem(*_CODES.get(type(error), (422, "bad_request")), str(error))


def _fault(loc: tuple[object, ...], msg: str, **_: object) -> str:
    return f"{'.'.join(str(part)[:40] for part in loc[1:] or loc)}: {msg}"
