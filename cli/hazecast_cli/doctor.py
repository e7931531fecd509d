"""`hazecast doctor`: each part in turn, with how to mend what is wrong. It prints no secret."""

import logging
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal, NamedTuple

from hazecast.errors import HazecastError
from hazecast.health.gateway import MAX_CLOCK_SKEW_S
from hazecast.protocol.mqtt_messages import topic
from hazecast.runtime.mqtt_client import MqttClient
from hazecast.settings.home_files import NETWORK_FILE
from hazecast.settings.loader import load_settings
from hazecast.settings.model import LOOPBACK_HOSTS, Settings
from hazecast.times import HOUR, utc_now
from hazecast_gateway.clock.timestamps import is_set

if TYPE_CHECKING:
    from hazecast_store.db.engine import Connection

ROUND_TRIP_TIMEOUT_S = 6.0
MIN_FREE_BYTES = 500_000_000


class Finding(NamedTuple):
    part: str
    state: Literal["ok", "warning", "failed", "skipped"]
    text: str


def examine() -> Iterator[Finding]:
    try:
        settings = load_settings()
    except HazecastError as error:
        yield Finding("settings", "failed", str(error))
        return
    yield from _settings(settings)
    yield _judged(
        "clock",
        is_set(utc_now()),
        f"{utc_now():%Y-%m-%d %H:%M} UTC.",
        "It is not set. Let this machine reach a time server.",
    )
    yield _broker(settings)
    if find_spec("sqlalchemy") is None:
        yield Finding(
            "database", "skipped", "This is a gateway's install. Run doctor on the server for the rest."
        )
        return
    from hazecast_store.connect import has_database, open_database

    if not has_database(settings):
        yield Finding(
            "database",
            "skipped",
            f"There is none in {settings.home}, and no database_url. A gateway needs none.",
        )
        return
    try:
        with closing(open_database(settings)) as database, database.read() as connection:
            kind, own_time = database.describe(connection)
            yield Finding("database", "ok", f"{kind} at {database}.")
            if own_time and abs(skew_s := (own_time - utc_now()).total_seconds()) > MAX_CLOCK_SKEW_S:
                yield Finding(
                    "clock", "failed", f"The database's is {skew_s:+.0f} s off. Let both reach a time server."
                )
            yield from _system(connection, settings, utc_now())
    except HazecastError as error:
        yield Finding("database", "failed", str(error))


def _judged(part: str, is_well: bool, fact: str, remedy: str, *, mild: bool = False) -> Finding:
    return (
        Finding(part, "ok", fact)
        if is_well
        else Finding(part, "warning" if mild else "failed", f"{fact} {remedy}")
    )


def _settings(settings: Settings) -> Iterator[Finding]:
    yield Finding(
        "settings", "ok", f"Home {settings.home}, zone {settings.timezone}, standard {settings.standard}."
    )
    has_secrets = any(
        (settings.database_url, settings.mqtt_url, settings.channels, settings.open_meteo_api_key)
    )
    for path in (settings.home / name for name in (NETWORK_FILE, *["hazecast.toml"] * has_secrets)):
        if path.exists() and path.stat().st_mode & 0o044 and settings.home.stat().st_mode & 0o011:
            yield Finding(
                "settings",
                "failed",
                f"Other users can read {path}, which may hold secrets. Run: chmod 600 {path}",
            )
    broker = settings.broker
    if not broker.tls and broker.host not in LOOPBACK_HOSTS:
        yield Finding(
            "settings", "warning", "mqtt_url has no TLS, so passwords travel in clear. Use mqtts://."
        )
    if settings.home.exists():
        free = shutil.disk_usage(settings.home).free
        yield _judged(
            "disk",
            free >= MIN_FREE_BYTES,
            f"{free / 1e9:.1f} GB free.",
            "Make room, or readings will be lost.",
        )


def _broker(settings: Settings) -> Finding:
    """A broker may grant a subscription and take a message, and still deliver nothing.

    Only a round trip tells.
    """
    logging.getLogger("hazecast.runtime.mqtt_client").addHandler(logging.NullHandler())
    name, word, sent_s = topic(settings.gateway_id, "probe"), secrets.token_hex(8), None
    until_s = time.monotonic() + ROUND_TRIP_TIMEOUT_S
    try:
        with MqttClient(settings.broker, [name]) as link:
            while time.monotonic() < until_s and not link.complaint:
                if link.ready and sent_s is None:
                    sent_s = time.monotonic()
                    link.publish(name, word)
                if sent_s and any(each.payload == word.encode() for each in link.receive(0.1)):
                    return Finding(
                        "broker",
                        "ok",
                        f"{settings.broker}: a round trip took {1000 * (time.monotonic() - sent_s):.0f} ms.",
                    )
                time.sleep(0 if sent_s else 0.02)
            complaint = link.complaint
    except HazecastError as error:
        return Finding("broker", "failed", str(error))
    silent = (
        "took a message but did not deliver it. Check its access list, and that the user is the gateway's id"
    )
    fault = complaint or (
        silent if sent_s else "does not answer. Check the port, and mqtt:// against mqtts://"
    )
    return Finding("broker", "failed", f"{settings.broker} {fault}.")


def _system(connection: "Connection", settings: Settings, now: datetime) -> Iterator[Finding]:
    from hazecast_store.services import alerts, areas, network_health, notifications, system_status

    def ago(moment: datetime) -> str:
        hours = (now - moment) / HOUR
        return f"{hours * 60:.0f} min ago" if hours < 2 else f"{hours:.0f} h ago"

    for service in system_status.service_statuses(connection, now).values():
        fact = f"Last seen {ago(service.last_seen)}." if service.last_seen else "It has never run."
        yield _judged(service.name, service.alive, fact, f"Start `hazecast {service.name}`.")
    nodes, gateways = network_health.health(connection, settings, now)
    for gateway in gateways:
        faults = gateway.describe_faults()
        yield _judged(
            "gateway",
            not faults,
            f"{gateway.id}, with {gateway.nodes} nodes and {gateway.outbox_reports} reports waiting.",
            faults,
        )
    if not gateways:
        yield Finding(
            "gateway", "warning", "None has reported. Start `hazecast gateway --serial PORT` on this broker."
        )
    if troubled := sum(bool(node.concerns) and not node.in_maintenance for node in nodes):
        yield Finding(
            "nodes", "warning", f"{troubled} of {len(nodes)} need attention. See `hazecast node list`."
        )
    data = system_status.data_status(connection, settings, now)
    until = data.observed_until
    fact = f"The newest hour ended {ago(until)}." if until else "There are no hourly values."
    yield _judged(
        "data",
        not data.stale,
        fact,
        "Check the nodes and their placements.",
        mild=not until,
    )
    for problem in alerts.warning_rule_problems(areas.city(connection), settings):
        yield Finding("warnings", "warning", problem)
    forecast = system_status.forecast_status(connection, areas.city(connection), settings, now)
    run = forecast.run
    fact = f"{run.model}, from {ago(run.origin)}." if run else "None has been issued."
    yield _judged(
        "forecast",
        not forecast.stale,
        fact,
        "See the forecaster's log.",
        mild=not until,
    )
    for model in system_status.model_statuses(connection, settings, now):
        name, at = model.name, model.trained_at
        is_fresh = at is not None and not model.overdue
        fact = f"{name} was trained {ago(at)}." if at else f"{name} is not trained."
        yield _judged(
            "model",
            is_fresh,
            fact,
            f"`hazecast train --model {name}` trains it, or says why not.",
            mild=not at,
        )
    if failing := {each.channel: each.error for each in notifications.failing_deliveries(connection)}:
        yield Finding(
            "notices", "failed", "; ".join(f"{name}: {error}" for name, error in failing.items()) + "."
        )
    if opened := len(alerts.list_open(connection, "operational")):
        yield Finding("alerts", "warning", f"{opened} are open. See `hazecast alerts`.")
