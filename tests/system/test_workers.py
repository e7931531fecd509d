"""Several ingest workers and API processes, and what must not stall them."""

import threading
from contextlib import closing

import pytest

from benchmarks import city
from hazecast.protocol.topics import topic
from hazecast.runtime.mqtt_client import MqttClient
from hazecast.settings.loader import load_settings
from hazecast.times import HOUR
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_store.connect import open_database
from hazecast_store.tables import rejected_messages
from tests.support.processes import eventually, get_json, kill

pytestmark = pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)
NODES = 100


def test_two_workers_store_what_one_does_though_one_is_killed(
    broker, services, database_url_for, tmp_path, monkeypatch
):
    start = city.this_hour() - 4 * HOUR
    reports, results, started = city.reports_for(start, 180, NODES), [], 0
    monkeypatch.setenv("HAZECAST_INGEST_GROUP", "workers")
    for count in (1, 2):
        monkeypatch.setenv("HAZECAST_DATABASE_URL", url := database_url_for("timescaledb", tmp_path))
        city.found(url, tmp_path, NODES)
        ports, started = [free_port() for _ in range(count)], started + count
        running = [services.start("ingest") for _ in ports] + [
            services.start("api", "--port", p) for p in ports
        ]
        eventually(lambda started=started: services.log("ingest").count("Connected") == started)
        city.deliver(broker.port, reports, midway=lambda second=running[1:count]: list(map(kill, second)))
        eventually(lambda url=url: not city.query(url, "SELECT 1 FROM touched LIMIT 1"))
        tables = [city.query(url, f"SELECT * FROM {name} ORDER BY 1, 2") for name in ("readings", "hourly")]
        counted = city.query(url, "SELECT DISTINCT stored FROM node_states")
        path = f"/v1/history?start={start:%FT%TZ}&end={start + 3 * HOUR:%FT%TZ}"
        results += [(*tables, counted, eventually(lambda p=p, path=path: get_json(p, path))) for p in ports]
        for process in running:
            kill(process)
    readings, hours, counted, history = results[0]
    assert (len(readings), len(hours), counted) == (len(reports), 3 * NODES, [(180,)])
    assert [period["stations"] for period in history["periods"]] == [NODES] * 3
    assert results[1] == results[0]
    assert results[2] == results[0]


def test_a_flood_of_bad_messages_does_not_hold_up_another_gateway(broker, services):
    services.start("ingest")
    eventually(lambda: "Connected" in services.log("ingest"))
    stop, bad = (
        threading.Event(),
        ["x" * 2_000_000, "[" * 900_000, '{"reports": [' + "{}," * 200_000 + "{}]}"],
    )
    with MqttClient(load_settings().broker, [topic("bad", "receipts")]) as link:
        eventually(lambda: link.ready)

        def flood():
            while not stop.wait(0.1):
                for payload in bad:
                    link.publish(topic("bad", "reports"), payload)

        threading.Thread(target=flood).start()
        try:
            eventually(lambda: "rejected" in services.log("ingest"))
            city.deliver(broker.port, city.reports_for(city.this_hour() - HOUR, 30, NODES))
        finally:
            stop.set()
    with closing(open_database(load_settings())) as database, database.read() as connection:
        assert len({each.reason for each in rejected_messages.newest(connection, 100)}) == len(bad)
