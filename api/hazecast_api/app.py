"""The application: routes, middleware, probes, documentation and the dashboard's files."""

import asyncio
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from hazecast.settings.model import Settings
from hazecast.times import Clock, utc_now
from hazecast_api.auth import READ
from hazecast_api.dashboard import add_dashboard
from hazecast_api.errors import add_problem_handlers, document_problems
from hazecast_api.middleware import request_metrics
from hazecast_api.middleware.rate_limit import RequestLimits
from hazecast_api.middleware.response_cache import Caching
from hazecast_api.routes import (
    alerts,
    aqi,
    audit,
    forecasts,
    gateways,
    health,
    history,
    metrics,
    nodes,
    readings,
    reports,
    site,
    stations,
    warnings,
    weather,
)
from hazecast_store.db.engine import POOL_SIZE, Database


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
    for router in (
        warnings.router,
        alerts.router,
        nodes.router,
        gateways.router,
        audit.router,
        weather.router,
    ):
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
    app.include_router(health.router)
    app.include_router(metrics.router)
    app.get("/docs", include_in_schema=False)(_docs)
    add_dashboard(app, settings.tile_url)
    return app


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
