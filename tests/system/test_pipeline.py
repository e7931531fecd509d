"""Serial bytes to HTTP replies, through real processes."""

import json
import os
import signal
import tty
from datetime import timedelta

import pytest

from hazecast.times import HOUR, hour_start, utc_now
from hazecast_cli.broker import free_port
from hazecast_gateway.frames import encode_frame
from hazecast_gateway.payload import Sample, encode_sample
from hazecast_simulator.node import Node, samples_of
from hazecast_store import readings
from tests.support.data import BEIJING, CLEAN_AIR, NODE, exported, steady
from tests.support.processes import eventually, get_json, kill
from tests.support.radio import running_coordinator


@pytest.fixture
def count_stored(database):
    def count():
        with database.read() as connection:
            return readings.count_live(connection)

    return count


@pytest.mark.parametrize(
    ("kind", "broker", "mode", "explicit"),
    [
        ("sqlite", "embedded", 1, False),
        ("sqlite", "mosquitto", 2, True),
        ("timescaledb", "embedded", 1, True),
        ("timescaledb", "mosquitto", 2, False),
        ("postgresql", "mosquitto", 2, False),
    ],
    indirect=["broker"],
)
def test_frames_become_an_aqi_and_a_forecast(
    kind, broker, mode, explicit, database_url_for, tmp_path, monkeypatch, services, hazecast
):
    monkeypatch.setenv("HAZECAST_DATABASE_URL", database_url_for(kind, tmp_path))
    hazecast("station", "add", "roof")
    hazecast("node", "place", NODE, "roof", "--since", "2020-01-01")
    hours = steady(hour_start(utc_now(), BEIJING) - 3 * HOUR, 5, CLEAN_AIR | {"pm25": 115})
    node, port = Node(NODE, 300, samples_of(hours, 300, 0)), free_port()
    with running_coordinator([node], mode, explicit=explicit) as coordinator:
        running = [
            services.start("ingest"),
            services.start("api", "--port", port),
            services.start("gateway", "--serial", coordinator.port),
        ]
        eventually(lambda: (get_json(port, "/v1/stations/roof/aqi") or {}).get("stale") is False)
        running.append(services.start("forecaster"))
        forecast = eventually(lambda: get_json(port, "/v1/stations/roof/forecast"))
        current = get_json(port, "/v1/aqi")["city"]
    assert (current["aqi"], current["primary"], current["simulated"]) == (150, ["pm25"], True)
    assert (forecast["model"], len(forecast["hours"]), forecast["hours"][71]["aqi"]) == (
        "persistence",
        72,
        150,
    )
    for process in running:
        process.send_signal(signal.SIGTERM)
    assert [process.wait(30) for process in running] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("any_database", "broker"), [("sqlite", "embedded"), ("timescaledb", "mosquitto")], indirect=True
)
def test_each_report_is_stored_once_when_each_service_is_killed(
    any_database, broker, services, count_stored, hazecast, tmp_path
):
    start, taken, last = utc_now(), [], []

    def samples(index):
        """Twenty a second, for as long as the test needs them."""
        for number in range(100_000):
            if last:
                return
            taken.append((f"0013A2000000000{index}", float(number % 4000)))
            yield start + timedelta(seconds=number / 20), {"pm25": number % 4000}

    def flows():
        """Reports that were taken after this call reach the store."""
        target = len(taken) + 50
        eventually(lambda: count_stored() >= target)

    def is_online():
        return [each["online"] for each in json.loads(hazecast("gateways", "--json").out)] == [True]

    nodes = [Node(f"0013A2000000000{index}", 1, samples(index)) for index in range(3)]
    with running_coordinator(nodes) as coordinator:
        ingest, gateway = services.start("ingest"), services.start("gateway", "--serial", coordinator.port)
        flows()
        eventually(is_online)
        kill(gateway)
        eventually(lambda: not is_online())  # its last will
        gateway = services.start("gateway", "--serial", coordinator.port)
        flows()
        kill(broker.process)
        acknowledged = nodes[0].acknowledged
        eventually(lambda: nodes[0].acknowledged > acknowledged + 20)
        kill(gateway)  # with reports in its outbox, which the nodes no longer have
        services.start("gateway", "--serial", coordinator.port)
        broker.start()
        flows()
        kill(ingest)
        services.start("ingest")
        flows()
        last.append(True)
        eventually(lambda: all(node.finished for node in nodes))
        eventually(lambda: count_stored() >= len(taken))
        eventually(lambda: json.loads(hazecast("gateways", "--json").out)[0]["outbox_reports"] == 0)
    assert sorted(
        (row["node"], float(row["value"])) for row in exported(hazecast, tmp_path, "--raw")
    ) == sorted(taken)


@pytest.mark.parametrize("broker", ["embedded"], indirect=True)
def test_no_receipt_until_the_database_takes_the_report(broker, services, database, count_stored):
    def rename(old, new):
        with database.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    rename("readings", "away")
    services.start("ingest")
    eventually(lambda: "Connected" in services.log("ingest"))
    node = Node(NODE, 60, [(utc_now(), {"pm25": 1})])
    with running_coordinator([node]) as coordinator:
        services.start("gateway", "--serial", coordinator.port)
        eventually(lambda: "Gateways keep their reports" in services.log("ingest"))
        rename("away", "readings")
        assert eventually(count_stored) == 1


@pytest.mark.parametrize("broker", ["embedded"], indirect=True)
def test_a_pulled_cable_noise_and_a_strange_payload(broker, services, count_stored, hazecast, tmp_path):
    def plug_in():
        line, host_end = os.openpty()
        tty.setraw(host_end)
        (tmp_path / "radio").unlink(missing_ok=True)
        (tmp_path / "radio").symlink_to(os.ttyname(host_end))
        os.close(host_end)
        return line

    def frame(payload):
        return encode_frame(bytes.fromhex(f"90{NODE}7D8401") + payload, 1)

    line = plug_in()
    services.start("ingest")
    services.start("gateway", "--serial", tmp_path / "radio")
    eventually(lambda: "reads" in services.log("gateway"))
    os.close(line)
    eventually(lambda: "Lost the serial port" in services.log("gateway"))
    line = plug_in()
    eventually(lambda: "is back" in services.log("gateway"))
    good = frame(encode_sample(Sample(1, 1, 60, 0, {"pm25": 12})))
    os.write(line, b"\x7e\x01\x00" + encode_frame(b"\x8a\x06", 1) + frame(b"412 PPM") + good + good)
    assert eventually(count_stored) == 1
    [kept] = eventually(lambda: json.loads(hazecast("rejected", "--json").out))
    assert (kept["node"], json.loads(kept["content"])["payload"]) == (NODE, b"412 PPM".hex().upper())
    os.close(line)
