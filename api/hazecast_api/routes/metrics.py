"""The Prometheus metrics: those of this process, and the state of the whole system as the store has it."""

from collections.abc import Iterator
from datetime import datetime

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from hazecast.times import EARLIEST
from hazecast_api.auth import READ
from hazecast_api.context import Context
from hazecast_api.dependencies import RequestContext
from hazecast_store.services import alerts, network_health, notifications
from hazecast_store.tables import forecasts, heartbeats, hourly_values, model_versions

router = APIRouter()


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
        beats: dict[str, datetime] = {name: each.at for name, each in heartbeats.list_all(connection).items()}
        yield gauge(
            "heartbeat_age_seconds",
            "Since each service last showed that it runs.",
            age_s({**beats}),
            "service",
        )
        yield gauge(
            "open_alerts",
            "Operational alerts that are open.",
            {"": len(alerts.list_open(connection, "operational"))},
        )
        failing = len(notifications.failing_deliveries(connection))
        yield gauge("failing_notices", "Notices that failed and are being tried again.", {"": failing})


@router.get("/metrics", include_in_schema=False, dependencies=[READ])
def metrics(context: RequestContext) -> Response:
    """Return all metrics in Prometheus's text format."""
    registry = CollectorRegistry()
    registry.register(_State(context))
    return Response(generate_latest() + generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
