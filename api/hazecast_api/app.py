"""The application: routes, middleware, probes, documentation and the dashboard's files."""

import asyncio
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.types import ASGIApp, Receive, Scope, Send

from hazecast.settings.model import Settings
from hazecast.times import Clock, utc_now
from hazecast_api.auth import READ
from hazecast_api.dashboard import add_dashboard
from hazecast_api.dependencies import RequestContext
from hazecast_api.errors import add_problem_handlers, document_problems
from hazecast_api.middleware import request_metrics
from hazecast_api.middleware.rate_limit import RequestLimits
from hazecast_api.middleware.response_cache import Caching
from hazecast_api.routes import (
    aqi,
    forecasts,
    history,
    nodes,
    readings,
    reports,
    site,
    stations,
    warnings,
    weather,
)
from hazecast_api.schemas.health import Health, Readiness
from hazecast_store.db.engine import POOL_SIZE, Database
from hazecast_store.tables import forecasts as stored_forecasts
from hazecast_store.tables import hourly_values


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            document_problems(super().openapi())
        return super().openapi()


class _HeadAsGet:
    """So that HEAD has the access and the headers of GET. The server leaves out the body."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app({**scope, "method": "GET"} if scope.get("method") == "HEAD" else scope, receive, send)


def create_app(database: Database, settings: Settings, clock: Clock = utc_now) -> FastAPI:
    app = _App(
        title="Hazecast",
        version=version("hazecast"),
        summary=settings.notice,  # unlike the description, this is shown as plain text
        description="Current air quality and 72-hour forecasts. Start with `GET /v1/aqi`.",
        docs_url=None,
        redoc_url=None,
    )
    app.state.database, app.state.settings, app.state.clock = database, settings, clock
    app.state.turns = asyncio.Semaphore(POOL_SIZE)
    app.state.boundary = site.read_boundary(settings)
    add_problem_handlers(app)
    for router in (
        site.router,
        stations.router,
        aqi.router,
        history.router,
        readings.router,
        forecasts.router,
        reports.router,
    ):
        app.include_router(router, prefix="/v1", dependencies=[READ])
    for router in (warnings.router, nodes.router, weather.router):
        app.include_router(router, prefix="/v1")
    app.add_middleware(Caching, database, settings, clock)
    app.add_middleware(RequestLimits, settings.requests_per_minute)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["Authorization", "If-None-Match"],
            expose_headers=["ETag", "Retry-After", "X-Next-Cursor"],
        )
    app.add_middleware(request_metrics.Counting)
    app.add_middleware(_HeadAsGet)
    app.get("/healthz", tags=["health"])(liveness)
    app.get("/readyz", tags=["health"])(readiness)
    app.get("/metrics", include_in_schema=False, dependencies=[READ])(_metrics)
    app.get("/docs", include_in_schema=False)(_docs)
    add_dashboard(app, settings.tile_url)
    return app


async def liveness() -> Health:
    """The process answers."""
    return Health()


def readiness(context: RequestContext) -> Readiness:
    """The database answers. Old data does not fail this probe, since replies mark it themselves."""
    _, until = hourly_values.pollutant_extent(context.connection, context.now) or (None, None)
    _, run = stored_forecasts.find_run(context.connection, context.now) or (None, None)
    return Readiness(
        observed_until=until and context.local(until),
        data_stale=context.is_stale(until),
        forecast_issued_at=context.local(run.issued_at) if run else None,
        forecast_stale=context.is_stale(run.origin if run else None),
    )


def _metrics(context: RequestContext) -> Response:
    return Response(request_metrics.exposition(context), media_type=CONTENT_TYPE_LATEST)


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
