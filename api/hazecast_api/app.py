"""The application: routes, probes and documentation."""

import asyncio
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from hazecast.settings import Settings
from hazecast.times import Clock, utc_now
from hazecast_api import weather
from hazecast_api.problems import add_problem_handlers
from hazecast_api.replies import Health, Problem, Readiness
from hazecast_api.routes import Now, router
from hazecast_store import forecasts, hourly
from hazecast_store.database import POOL_SIZE, Database

MAX_BODY_BYTES = 2_000_000

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    code: {"model": Problem, "description": "A problem, as application/problem+json"} for code in ("4XX", 503)
}


def create_app(database: Database, settings: Settings, clock: Clock = utc_now) -> FastAPI:
    app = FastAPI(
        title="Hazecast",
        version=version("hazecast"),
        summary=settings.notice,  # unlike the description, this is shown as plain text
        description="Current air quality and 72-hour forecasts. Start with `GET /v1/aqi`.",
        docs_url=None,
        redoc_url=None,
    )
    app.state.database, app.state.settings, app.state.clock = database, settings, clock
    app.state.turns = asyncio.Semaphore(POOL_SIZE)
    add_problem_handlers(app)
    app.include_router(router, responses=_PROBLEMS)
    app.include_router(weather.router, responses=_PROBLEMS)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.get("/healthz", tags=["health"])(liveness)
    app.get("/readyz", tags=["health"], responses=_PROBLEMS)(readiness)
    app.get("/docs", include_in_schema=False)(_docs)
    app.get("/", include_in_schema=False)(lambda: RedirectResponse("docs"))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


async def liveness() -> Health:
    """The process answers."""
    return Health()


def readiness(context: Now) -> Readiness:
    """The database answers. Old data does not fail this probe, since replies mark it themselves."""
    _, until = hourly.pollutant_extent(context.connection, context.now) or (None, None)
    _, run = forecasts.find_run(context.connection, context.now) or (None, None)
    return Readiness(
        observed_until=until and context.local(until),
        data_stale=context.is_stale(until),
        forecast_issued_at=context.local(run.issued_at) if run else None,
        forecast_stale=context.is_stale(run.origin if run else None),
    )


def _docs() -> HTMLResponse:
    """Served from our own files, so that it works without the internet."""
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Hazecast API",
        swagger_js_url="static/vendor/swagger-ui/swagger-ui-bundle.js",
        swagger_css_url="static/vendor/swagger-ui/swagger-ui.css",
        swagger_favicon_url="data:,",
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
