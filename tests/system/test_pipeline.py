"""From bytes on a serial line to the API's replies, through real processes."""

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
from tests.support.data import BEIJING, CLEAN_AIR, NODE, listed, steady
from tests.support.processes import eventually, get_json
from tests.support.radio import running_coordinator

AIR_WITH_AQI_150 = CLEAN_AIR | {"pm25": 115, "pm10": 120}


def has_current_aqi(port):
    reply = get_json(port, "/v1/stations/roof/aqi")
    return reply is not None and reply["stale"] is False


@pytest.mark.parametrize(
    ("database_kind", "broker", "api_mode", "explicit"),
    [
        ("sqlite", "embedded", 1, False),
        ("timescaledb", "mosquitto", 2, True),
        ("postgresql", "mosquitto", 2, False),
    ],
    indirect=["broker"],
)
def test_frames_become_an_aqi_and_a_forecast(
    database_kind, broker, api_mode, explicit, database_url_for, tmp_path, monkeypatch, services, hazecast
):
    monkeypatch.setenv("HAZECAST_DATABASE_URL", database_url_for(database_kind, tmp_path))
    hazecast("station", "add", "roof")
    hazecast("node", "place", NODE, "roof", "--since", "2020-01-01")
    hours = steady(hour_start(utc_now(), BEIJING) - 3 * HOUR, 5, AIR_WITH_AQI_150)
    node = SimulatedNode(NODE, 300, samples_of(hours, 300, 0))
    port = free_port()

    with running_coordinator([node], api_mode, explicit=explicit) as coordinator:
        processes = [
            services.start("ingest"),
            services.start("api", "--port", port),
            services.start("gateway", "--serial", coordinator.port),
        ]
        eventually(lambda: has_current_aqi(port))
        processes.append(services.start("forecaster"))
        forecast = eventually(lambda: get_json(port, "/v1/stations/roof/forecast"))
        city = get_json(port, "/v1/aqi")["city"]

    assert city["aqi"] == 150
    assert city["primary"] == ["pm25"]
    assert city["simulated"] is True
    assert forecast["model"] == "persistence"
    assert len(forecast["hours"]) == 72
    assert forecast["hours"][-1]["aqi"] == 150

    for process in processes:
        process.send_signal(signal.SIGTERM)
    assert [process.wait(30) for process in processes] == [0, 0, 0, 0]


def plug_in(device_path):
    """Let a path lead to a new pseudo-terminal, and return the file descriptor of the radio's end."""
    radio_end, host_end = os.openpty()
    tty.setraw(host_end)
    device_path.unlink(missing_ok=True)
    device_path.symlink_to(os.ttyname(host_end))
    os.close(host_end)
    return radio_end


def frame_from_node(payload):
    return encode_frame(bytes.fromhex(f"90{NODE}7D8401") + payload, 1)


@pytest.mark.parametrize("broker", ["embedded"], indirect=True)
def test_a_pulled_cable_noise_and_a_strange_payload(broker, services, count_stored, hazecast, tmp_path):
    device_path = tmp_path / "radio"
    line = plug_in(device_path)
    services.start("ingest")
    services.start("gateway", "--serial", device_path)
    eventually(lambda: "reads" in services.log("gateway"))
    os.close(line)
    eventually(lambda: "Lost the serial port" in services.log("gateway"))
    line = plug_in(device_path)
    eventually(lambda: "is back" in services.log("gateway"))

    false_start = b"\x7e\x01\x00"
    modem_status = encode_frame(b"\x8a\x06", 1)
    strange_payload = b"412 PPM"
    reading = frame_from_node(encode_sample(NodeSample(1, 1, 60, 0, {"pm25": 12})))
    os.write(line, false_start + modem_status + frame_from_node(strange_payload) + reading + reading)

    assert eventually(count_stored) == 1
    [rejected] = eventually(lambda: listed(hazecast, "rejected"))
    assert rejected["node"] == NODE
    assert json.loads(rejected["content"])["payload"] == strange_payload.hex().upper()
    os.close(line)
