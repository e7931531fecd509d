"""Several ingest workers and API processes, and what must not stall them."""

import threading
from contextlib import contextmanager
from typing import NamedTuple

import pytest

from benchmarks.common.postgres import hours_are_up_to_date, query
from benchmarks.common.publishers import deliver
from benchmarks.common.simulated_city import create_stations, make_reports, this_hour
from hazecast.protocol.topics import topic
from hazecast.runtime.mqtt_client import MqttClient
from hazecast.settings.loader import load_settings
from hazecast.times import HOUR
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_store.tables import rejected_messages
from tests.support.processes import eventually, get_json, kill

pytestmark = pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)

NODES = 100
HOURS = 3
TOO_LARGE = "x" * 2_000_000
TOO_DEEP = "[" * 900_000
TOO_MANY_REPORTS = '{"reports": [' + "{}," * 200_000 + "{}]}"
BAD_MESSAGES = [TOO_LARGE, TOO_DEEP, TOO_MANY_REPORTS]


class Outcome(NamedTuple):
    """What is stored after a delivery, and the history that one API process serves of it."""

    readings: list
    hours: list
    stored_counts: list
    history: dict


def served_history(port, start):
    path = f"/v1/history?start={start:%FT%TZ}&end={start + HOURS * HOUR:%FT%TZ}"
    return eventually(lambda: get_json(port, path))


@pytest.fixture
def run_workers(broker, services, database_url_for, tmp_path, monkeypatch):
    """Give a function that delivers the same reports to a new database, and returns an outcome for each API.

    It starts as many API processes as workers, and kills all workers but one halfway through.
    """
    monkeypatch.setenv("HAZECAST_INGEST_GROUP", "workers")
    start = this_hour() - (HOURS + 1) * HOUR
    reports = make_reports(start, minutes=HOURS * 60, node_count=NODES)
    all_workers = []

    def run(worker_count):
        url = database_url_for("timescaledb", tmp_path)
        monkeypatch.setenv("HAZECAST_DATABASE_URL", url)
        create_stations(url, tmp_path, NODES)
        workers = [services.start("ingest") for _ in range(worker_count)]
        all_workers.extend(workers)
        ports = [free_port() for _ in workers]
        servers = [services.start("api", "--port", port) for port in ports]
        eventually(lambda: services.log("ingest").count("Connected") == len(all_workers))

        def kill_all_workers_but_one():
            for worker in workers[1:]:
                kill(worker)

        deliver(broker.port, reports, when_half_done=kill_all_workers_but_one)
        eventually(lambda: hours_are_up_to_date(url))
        readings = query(url, "SELECT * FROM readings ORDER BY 1, 2")
        hours = query(url, "SELECT * FROM hourly ORDER BY 1, 2")
        stored_counts = query(url, "SELECT DISTINCT stored FROM node_states")
        outcomes = [Outcome(readings, hours, stored_counts, served_history(port, start)) for port in ports]
        for process in workers + servers:
            kill(process)
        return outcomes

    return run


def test_two_workers_store_what_one_does_though_one_is_killed(run_workers):
    [alone] = run_workers(worker_count=1)
    assert len(alone.readings) == HOURS * 60 * NODES
    assert len(alone.hours) == HOURS * NODES
    assert alone.stored_counts == [(HOURS * 60,)]
    assert [period["stations"] for period in alone.history["periods"]] == [NODES] * HOURS

    assert run_workers(worker_count=2) == [alone, alone]


@contextmanager
def flood_of_bad_messages():
    """Let the gateway "bad" publish each bad message ten times a second."""
    stop = threading.Event()
    with MqttClient(load_settings().broker, [topic("bad", "receipts")]) as client:
        eventually(lambda: client.ready)

        def flood():
            while not stop.wait(0.1):
                for payload in BAD_MESSAGES:
                    client.publish(topic("bad", "reports"), payload)

        threading.Thread(target=flood).start()
        try:
            yield
        finally:
            stop.set()


def test_a_flood_of_bad_messages_does_not_hold_up_another_gateway(broker, services, database):
    services.start("ingest")
    eventually(lambda: "Connected" in services.log("ingest"))
    with flood_of_bad_messages():
        eventually(lambda: "rejected" in services.log("ingest"))
        # This returns only when every report has its receipt.
        deliver(broker.port, make_reports(this_hour() - HOUR, minutes=30, node_count=NODES))

    with database.read() as connection:
        reasons = {message.reason for message in rejected_messages.newest(connection, 100)}
    assert len(reasons) == len(BAD_MESSAGES)
