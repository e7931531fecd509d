"""Prometheus metrics: the requests of this process, and the state of the whole system as the store has it."""

import time
from collections.abc import Iterator
from datetime import datetime

from prometheus_client import CollectorRegistry, Counter, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hazecast.times import EARLIEST
from hazecast_api.context import Context
from hazecast_store.services import network_health
from hazecast_store.tables import alerts, forecasts, heartbeats, hourly_values, model_versions, notifications

_REQUESTS = Counter("hazecast_api_requests", "Requests answered.", ["status"])
_SECONDS = Counter("hazecast_api_request_seconds", "Time until the reply began.")


class Counting:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._by_status: dict[int, Counter] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began_s = time.perf_counter()

        async def count(message: Message) -> None:
            if status := message.get("status"):
                (
                    self._by_status.get(status)
                    or self._by_status.setdefault(status, _REQUESTS.labels(status))
                ).inc()
                _SECONDS.inc(time.perf_counter() - began_s)
            await send(message)

        try:
            await self._app(scope, receive, count)
        except Exception:  # it is answered with 500 further out, where this would not see it
            _REQUESTS.labels(500).inc()
            raise


class _State(Collector):
    """Totals only. Which node or gateway it is stays behind the network scope."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[GaugeMetricFamily]:
        connection, now = self._context.connection, self._context.now

        def gauge(
            name: str, meaning: str, values: dict[str, float], label: str | None = None
        ) -> GaugeMetricFamily:
            family = GaugeMetricFamily(f"hazecast_{name}", meaning, labels=[label] if label else [])
            for key, value in values.items():
                family.add_metric([key] if label else [], value)
            return family

        def age_s(moments: dict[str, datetime | None]) -> dict[str, float]:
            return {key: (now - moment).total_seconds() for key, moment in moments.items() if moment}

        nodes, gateways = network_health.health(connection, self._context.settings, now)
        placed = [node for node in nodes if node.station]
        for name, things in (("nodes", placed), ("gateways", gateways)):
            online = sum(each.online for each in things)
            yield gauge(
                name,
                "By state. A node counts once it is placed.",
                {"online": online, "offline": len(things) - online},
                "state",
            )
        waiting = sum(each.outbox_reports or 0 for each in gateways)
        yield gauge("outbox_reports", "Reports that wait at gateways, as last heard.", {"": waiting})
        yield gauge(
            "dropped_reports",
            "Reports that gateways had to drop.",
            {"": sum(g.reports.dropped or 0 for g in gateways)},
        )
        _, until = hourly_values.pollutant_extent(connection, now) or (EARLIEST, None)
        yield gauge("data_age_seconds", "Since the end of the newest hour with data.", age_s({"": until}))
        _, run = forecasts.find_run(connection, now) or (0, None)
        yield gauge(
            "forecast_age_seconds",
            "Since the origin of the served forecast.",
            age_s({"": run.origin if run else None}),
        )
        trained = {name: each.trained_at for name, each in model_versions.latest(connection).items()}
        yield gauge("model_age_seconds", "Since each model was last trained.", age_s({**trained}), "model")
        beats = {name: each.at for name, each in heartbeats.list_all(connection).items()}
        yield gauge(
            "heartbeat_age_seconds",
            "Since each service last showed that it runs.",
            age_s({**beats}),
            "service",
        )
        yield gauge(
            "open_alerts",
            "Operational alerts that are open.",
            {"": len(alerts.current(connection, "operational"))},
        )
        failing = len(notifications.failing(connection))
        yield gauge("failing_notices", "Notices that failed and are being tried again.", {"": failing})


def exposition(context: Context) -> bytes:
    registry = CollectorRegistry()
    registry.register(_State(context))
    return generate_latest() + generate_latest(registry)
