"""Serial bytes to HTTP replies, through real processes."""

import json
import os
import signal
import tty

import pytest

from hazecast.payloads.native import NodeSample, encode_sample
from hazecast.times import HOUR, hour_start, utc_now
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_gateway.xbee.framing import encode_frame
from hazecast_simulator.sensor_node import SimulatedNode, samples_of
from hazecast_store.tables import readings
from tests.support.data import BEIJING, CLEAN_AIR, NODE, steady
from tests.support.processes import eventually, get_json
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
        ("timescaledb", "mosquitto", 2, True),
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
    hours = steady(hour_start(utc_now(), BEIJING) - 3 * HOUR, 5, CLEAN_AIR | {"pm25": 115, "pm10": 120})
    node, port = SimulatedNode(NODE, 300, samples_of(hours, 300, 0)), free_port()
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


@pytest.mark.parametrize("broker", ["embedded"], indirect=True)
def test_no_receipt_until_the_database_takes_the_report(broker, services, database, count_stored):
    def rename(old, new):
        with database.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    rename("readings", "away")
    services.start("ingest")
    eventually(lambda: "Connected" in services.log("ingest"))
    node = SimulatedNode(NODE, 60, [(utc_now(), {"pm25": 1})])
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
    good = frame(encode_sample(NodeSample(1, 1, 60, 0, {"pm25": 12})))
    os.write(line, b"\x7e\x01\x00" + encode_frame(b"\x8a\x06", 1) + frame(b"412 PPM") + good + good)
    assert eventually(count_stored) == 1
    [kept] = eventually(lambda: json.loads(hazecast("rejected", "--json").out))
    assert (kept["node"], json.loads(kept["content"])["payload"]) == (NODE, b"412 PPM".hex().upper())
    os.close(line)
