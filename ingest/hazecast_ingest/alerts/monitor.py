"""Alerts for whoever keeps the network running."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np

from hazecast.alerts.lifecycle import Cause, Subject
from hazecast.health.gateway import GatewayHealth
from hazecast.health.node import NodeHealth, is_node_online
from hazecast.settings.model import Settings
from hazecast.times import DAY, EARLIEST, hour_start
from hazecast_ingest.quality.apply_flags import load_pollutants
from hazecast_ingest.quality.drift import WINDOW_DAYS, drifts
from hazecast_store.db.engine import Connection, Database
from hazecast_store.services import areas, network_health, stations, system_status
from hazecast_store.tables import alerts, model_versions

# A gateway may be away this long, as for a restart. So may this service, before it can know who is there.
GRACE = timedelta(minutes=5)
# An alert clears when its cause has been gone this long.
HOLD, DRIFT_HOLD = timedelta(minutes=10), timedelta(days=2)
_NODE_RULES = ("silent-node", "low-battery", "bad-values")


class HealthMonitor:
    def __init__(self, database: Database, settings: Settings, started_at: datetime) -> None:
        self._database, self._settings = database, settings
        self._awake_since = self._looked_at = started_at
        # By gateway, the last time that it could not have heard its nodes.
        self._deaf_at: dict[str | None, datetime] = {}

    def check_network(self, now: datetime) -> None:
        if now - self._looked_at > GRACE:  # the database was away, so nothing could be stored
            self._awake_since = now
        self._looked_at = now
        with self._database.read() as connection:
            nodes, gateways = network_health.health(connection, self._settings, now)
            trained = {name: each.trained_at for name, each in model_versions.latest(connection).items()}
            of_forecaster = dict(_of_forecaster(connection, self._settings, now))
            standing = {
                Subject(each.rule, each.subject): each for each in alerts.current(connection, "operational")
            }
        for gateway in gateways:
            if not gateway.online or gateway.port_open is False:
                self._deaf_at[gateway.id] = now
        found = dict(each for node in nodes for each in self._of_node(node, now))
        found |= dict(each for gateway in gateways for each in _of_gateway(gateway, now))
        found |= of_forecaster
        is_awake = now - self._awake_since >= GRACE
        # While its gateway is away nothing is known of a node, so its alerts stay as they are.
        unknown = {node.address for node in nodes if not self._could_be_heard(node, now) and not node.online}

        def was_judged(subject: Subject) -> bool:
            if subject.rule in _NODE_RULES:
                return subject.of not in unknown
            return subject.rule == "gateway-fault" or (
                is_awake and subject.rule in ("silent-gateway", "stale-forecasts", "stale-model")
            )

        found = {subject: cause for subject, cause in found.items() if was_judged(subject)}
        # The forecaster raises these, and does not see a model trained by hand or taken out of use.
        mended = {
            subject
            for subject, alert in standing.items()
            if subject.rule == "failed-training"
            and (
                subject.of not in self._settings.models or trained.get(subject.of, EARLIEST) > alert.raised_at
            )
        }
        if any(was_judged(subject) for subject in standing) or found or mended:
            with self._database.write(lock="alerts") as connection:
                alerts.reconcile(connection, "operational", found, was_judged, now, HOLD)
                alerts.reconcile(connection, "operational", {}, mended.__contains__, now, timedelta(0))

    def check_drift(self, now: datetime) -> None:
        end, found = hour_start(now, self._settings.timezone), {}
        with self._database.read() as connection:
            near, names = (
                stations.neighbours(connection),
                {each.key: each.id for each in stations.list_all(connection)},
            )
            span = end - WINDOW_DAYS * DAY, end
            values = {
                key: load_pollutants(connection, [key], *span)[0][0].astype(np.float32) for key in names
            }
        for key in names:
            for pollutant, times in drifts(values[key], np.array([values[other] for other in near[key]])):
                found[Subject(f"drift-{pollutant}", names[key])] = _notice(
                    f"{pollutant} at {names[key]} has moved {times - 1:+.0%} "
                    "against its neighbours in three months. "
                    "Clean or recalibrate the instrument.",
                    f"{names[key]}的{pollutant}三个月来相对周边站点偏移{times - 1:+.0%}。"
                    "请清洁或重新校准仪器。",
                )
        with self._database.write(lock="alerts") as connection:
            alerts.reconcile(
                connection, "operational", found, lambda each: each.rule.startswith("drift"), now, DRIFT_HOLD
            )

    def _could_be_heard(self, node: NodeHealth, now: datetime) -> bool:
        """For as long as it takes to call a node silent."""
        deaf_at = max(self._deaf_at.get(node.gateway, self._awake_since), self._awake_since)
        return not is_node_online(deaf_at, node.interval_s, now)

    def _of_node(self, node: NodeHealth, now: datetime) -> Iterator[tuple[Subject, Cause]]:
        if node.in_maintenance or node.station is None:
            return
        name, name_zh = f"Node {node.address} at {node.station}", f"{node.station}的节点{node.address}"
        if (
            "silent" in node.concerns
            and (last := node.last_seen or node.since)
            and not is_node_online(last, node.interval_s, now)
        ):
            yield (
                Subject("silent-node", node.address),
                _notice(
                    f"{name} has been silent since {last:%Y-%m-%d %H:%M}. "
                    f"Run `hazecast node check {node.address}`.",
                    f"{name_zh}自{last:%Y-%m-%d %H:%M}起没有数据。"
                    f"请运行 hazecast node check {node.address}。",
                    node,
                ),
            )
        if "low_battery" in node.concerns:
            yield (
                Subject("low-battery", node.address),
                _notice(
                    f"{name} has {node.battery_v:.1f} V left. Replace its battery.",
                    f"{name_zh}电压仅{node.battery_v:.1f} V。请更换电池。",
                    node,
                ),
            )
        if "bad_values" in node.concerns:
            flags = ", ".join(f"{quantity} {flag}" for quantity, flag in node.flags.items())
            yield (
                Subject("bad-values", node.address),
                _notice(
                    f"{name} reads wrong: {flags}. Clean or replace its sensor.",
                    f"{name_zh}读数异常：{flags}。请清洁或更换传感器。",
                    node,
                ),
            )


def _of_gateway(gateway: GatewayHealth, now: datetime) -> Iterator[tuple[Subject, Cause]]:
    if gateway.online:
        if faults := " ".join(gateway.faults()):
            yield (
                Subject("gateway-fault", gateway.id),
                _notice(f"Gateway {gateway.id}: {faults}", f"网关{gateway.id}故障：{faults}"),
            )
    elif (last := gateway.last_seen) and now - last >= GRACE:
        yield (
            Subject("silent-gateway", gateway.id),
            _notice(
                f"Gateway {gateway.id}, with {gateway.nodes} nodes, has been "
                f"silent since {last:%Y-%m-%d %H:%M}. "
                "Check its power and its uplink.",
                f"网关{gateway.id}（{gateway.nodes}个节点）自{last:%Y-%m-%d %H:%M}起离线。"
                "请检查其电源和网络。",
            ),
        )


def _of_forecaster(
    connection: Connection, settings: Settings, now: datetime
) -> Iterator[tuple[Subject, Cause]]:
    """Only while data comes. Without it the fault is the network's."""
    data = system_status.data_status(connection, settings, now)
    if data.stale or data.observed_since is None:
        return
    city = areas.city(connection)
    if system_status.is_forecaster_behind(connection, city, settings, now):
        run = system_status.forecast_status(connection, city, settings, now).run
        since = run.issued_at if run else data.observed_since
        when = f"{since.astimezone(settings.timezone):%Y-%m-%d %H:%M}"
        yield (
            Subject("stale-forecasts"),
            _notice(
                f"No forecast has been issued since {when}. Check that `hazecast forecaster` runs.",
                f"{when}之后没有发布新的预报。请检查 hazecast forecaster 是否在运行。",
            ),
        )
        return
    for model in system_status.model_statuses(connection, settings, now):
        if model.overdue and model.trained_at:
            name = model.name
            when = f"{model.trained_at.astimezone(settings.timezone):%Y-%m-%d %H:%M}"
            yield (
                Subject("stale-model", name),
                _notice(
                    f"{name} has not been retrained since {when}. "
                    "See the forecaster's log, and restart it if a training hangs.",
                    f"模型{name}自{when}起没有重新训练。请查看预报服务的日志，如训练卡住则重启该服务。",
                ),
            )


def _notice(text: str, text_zh: str, node: NodeHealth | None = None) -> Cause:
    return Cause(level="notice", text=text, text_zh=text_zh, simulated=bool(node and node.simulated))
