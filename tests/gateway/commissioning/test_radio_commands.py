"""The `radio` commands on a laptop: a serial port, and no uplink."""

import json
import stat
import time
import tomllib
from datetime import timedelta

import pytest
from digi.xbee.devices import ZigBeeDevice

from hazecast.protocol.radio_commands import Finding, Join, Setup
from hazecast.runtime.mqtt_inbox import IncomingMessage
from hazecast.times import utc_now
from hazecast_gateway.clock.timestamps import Timekeeper
from hazecast_gateway.commissioning import find_radio, network_commands
from hazecast_gateway.commissioning.requests import perform_request
from hazecast_gateway.commissioning.setup_plan import plan_changes, stranding_warning
from hazecast_gateway.uplink.remote_commands import RemoteCommandRunner
from hazecast_gateway.xbee.topology import Topology
from hazecast_simulator.faults import ActiveFaults, faults_at
from tests.support.processes import eventually
from tests.support.radio import address_of, reporting_nodes, running_coordinator


@pytest.fixture(autouse=True)
def quick_joining(monkeypatch):
    monkeypatch.setattr(network_commands, "JOIN_WINDOW_S", 1.5)


def findings(hazecast, radio, *arguments, kind):
    lines = hazecast("radio", *arguments, "--serial", radio.port, "--json").out.splitlines()
    return [each["data"] for each in map(json.loads, lines) if each["kind"] == kind]


@pytest.mark.parametrize(("mode", "baud"), [(1, 9600), (2, 115_200), (0, 9600)])
def test_probe_finds_the_port_the_speed_and_the_mode(hazecast, monkeypatch, mode, baud):
    with running_coordinator(reporting_nodes(1), mode, baud=baud) as radio:
        monkeypatch.setattr(find_radio, "usb_ports", lambda: [radio.port])
        result = hazecast("radio", "probe", "--json")
    [found, *advice] = map(json.loads, result.out.splitlines())
    assert [found["data"][name] for name in ("port", "baud", "api_mode")] == [radio.port, baud, mode]
    assert any("radio setup" in each["text"] for each in advice) == (mode != 2)
    assert ("baud = 115200" in result.err) == (baud != 9600)


def test_probe_without_a_radio_says_what_to_check(hazecast, monkeypatch):
    monkeypatch.setattr(find_radio, "usb_ports", list)
    assert "Plug the radio in" in hazecast("radio", "probe", code=1).err
    monkeypatch.setattr(find_radio, "BAUD_RATES", ())
    with running_coordinator([], baud=1200) as radio:
        assert "No radio answers" in hazecast("radio", "probe", "--serial", radio.port, code=1).err


def test_from_the_box_to_a_reporting_network(hazecast, home, caplog):
    with running_coordinator(reporting_nodes(4), 0) as radio:
        port, factory = ("--serial", radio.port), dict(radio.registers.saved)
        asked = hazecast("radio", "setup", "coordinator", *port, code=1)
        assert ("EE: 0 -> 1" in asked.out, "--yes" in asked.err, radio.registers.saved) == (
            True,
            True,
            factory,
        )
        done = hazecast("radio", "setup", "coordinator", "--name", "roof", "--yes", *port)
        shared = tomllib.loads((home / "radio-network.toml").read_text())
        wanted = {
            "CE": 1,
            "AP": 2,
            "EE": 1,
            "EO": 2,
            "NJ": 0,
            "ID": int(shared["pan_id"], 16),
            "KY": int(shared["key"], 16),
        }
        assert radio.registers.saved.items() >= wanted.items()
        assert shared["key"] not in (done.out + done.err + caplog.text).lower()
        assert stat.S_IMODE((home / "radio-network.toml").stat().st_mode) == 0o600
        assert "already set up" in hazecast("radio", "setup", "coordinator", *port).out
        assert findings(hazecast, radio, "scan", kind="node") == []
        assert [each["address"] for each in findings(hazecast, radio, "join", kind="node")] == list(
            map(address_of, range(4))
        )
        heard = findings(hazecast, radio, "watch", address_of(2), "--seconds", 2, kind="packet")
        assert {(each["address"], each["values"]["pm25"], each["simulated"]) for each in heard} == {
            (address_of(2), 12, True)
        }


def test_setup_warns_before_it_strands_nodes(hazecast):
    with running_coordinator(reporting_nodes(1)) as radio:
        before, command = (
            dict(radio.registers.saved),
            ("radio", "setup", "coordinator", "--serial", radio.port, "--yes"),
        )
        refused = hazecast(*command, code=1)
        assert ("stranded" in refused.out, "--force" in refused.err, radio.registers.saved) == (
            True,
            True,
            before,
        )
        hazecast(*command, "--force")
        assert radio.mesh.route(radio.mesh.members[0]) is None


@pytest.mark.parametrize(("role", "sleep_mode"), [("router", 0), ("end-device", 4)])
def test_a_node_is_set_up_from_the_network_file(hazecast, tmp_path, role, sleep_mode):
    path = tmp_path / "network.toml"
    with running_coordinator([], 0) as radio:
        command = "radio", "setup", role, "--serial", radio.port, "--network", path, "--api-mode", 4, "--yes"
        assert "coordinator first" in hazecast(*command, code=1).err
        path.write_text(f'pan_id = "{"12" * 8}"\nkey = "{"34" * 16}"\n')
        hazecast(*command)
        assert (
            radio.registers.saved.items()
            >= {"CE": 0, "SM": sleep_mode, "AP": 4, "NJ": 0, "KY": int("34" * 16, 16)}.items()
        )


@pytest.mark.parametrize("explicit", [False, True])
def test_scan_shows_the_children_of_a_failed_router_on_another_route(hazecast, explicit):
    with running_coordinator(reporting_nodes(4), explicit=explicit) as radio:
        before = {each["address"]: each for each in findings(hazecast, radio, "scan", kind="node")}
        radio.mesh.faults = ActiveFaults(router_down=True)
        after = {
            each["address"]: each["route"]
            for each in findings(hazecast, radio, "scan", kind="node")
            if each["answered"]
        }
    assert [(each["role"], each["parent"], each["route"]) for each in before.values()] == [
        *[("router", "coordinator", [])] * 2,
        ("router", address_of(0), [address_of(0)]),
        ("end-device", address_of(1), [address_of(1)]),
    ]
    assert after == {address_of(1): [], address_of(2): [address_of(1)], address_of(3): [address_of(1)]}


@pytest.mark.parametrize("mode", [1, 2])
def test_at_commands_here_and_afar(hazecast, mode):
    with running_coordinator(reporting_nodes(1), mode) as radio:

        def at(*arguments, code=0):
            result = hazecast("radio", "at", *arguments, "--serial", radio.port, code=code)
            return result.out + result.err

        assert at("sl") == "SL = 51A00000\n"
        at("NI", "~north}", "--remote", address_of(0))
        assert at("NI", "--remote", address_of(0)) == "NI = ~north}\n"
        assert "did not answer" in at("DB", "--remote", address_of(7), code=1)
        assert "no such command" in at("ZZ", code=1)
        assert "--force" in at("ID", "1", code=1)
        assert "holds a key" in at("KY", "1234", code=1)


@pytest.mark.parametrize("mode", [1, 2])
def test_digis_own_library_opens_the_simulator_and_discovers_its_nodes(mode):
    with running_coordinator(reporting_nodes(4, 600), mode) as radio:
        device = ZigBeeDevice(radio.port, 9600)
        device.open()
        try:
            network = device.get_network()
            network.start_discovery_process()
            eventually(lambda: not network.is_discovery_running())
            found = {str(each.get_64bit_addr()): each for each in network.get_devices()}
            assert {address: each.get_node_id() for address, each in found.items()} == {
                address_of(n): f"pole-{n}" for n in range(4)
            }
            assert int.from_bytes(found[address_of(0)].get_parameter("%V")) == 3300
        finally:
            device.close()


def test_rehearsed_faults_come_and_go():
    assert [faults_at(["router", "cable"], at_s).cable_pulled for at_s in (0, 45, 75, 135)] == [
        False,
        True,
        False,
        True,
    ]
    assert faults_at(["battery"], 300) == ActiveFaults(battery_v=2.1)


def test_a_command_runs_once_and_never_late_or_after_a_reconnect():
    ran, now = [], utc_now()

    def perform(request):
        ran.append(request.kind)
        yield Finding(kind="note", text="done")

    def send(number, *, left_s=10, retained=False, connection=None):
        expires_at = (now + timedelta(seconds=left_s)).isoformat()
        command = {
            "id": f"{number:016x}",
            "connection": connection or orders.connection,
            "expires_at": expires_at,
        }
        orders.accept(
            IncomingMessage("", json.dumps(command | {"request": {"kind": "join"}}).encode(), now, retained),
            now,
        )

    orders = RemoteCommandRunner(perform)
    orders.reconnected()
    earlier = orders.connection
    orders.reconnected()
    send(1, connection=earlier)
    send(2, left_s=-1)
    send(3, retained=True)
    send(4)
    send(4)
    outcomes = [
        (int(reply.id, 16), reply.outcome) for reply in (orders.replies.get(timeout=30) for _ in range(4))
    ]
    time.sleep(0.1)
    assert (outcomes, ran, orders.replies.empty()) == (
        [(1, "failed"), (2, "failed"), (4, None), (4, "done")],
        ["join"],
        True,
    )


def test_a_router_that_is_to_sleep_may_strand_its_children():
    now = {"AI": 0, "CE": 0, "SM": 0, "ID": 1, "EE": 1}
    changes = plan_changes(now, Setup(kind="setup", role="end-device", pan_id=f"{1:016}"))
    assert "stranded" in stranding_warning(now, changes)


def test_join_says_how_long_a_radios_own_window_outlasts_it(hazecast):
    with running_coordinator([]) as radio:
        radio.registers.values["NJ"] = 254
        assert "stays open for 252.5 s more" in hazecast("radio", "join", "--serial", radio.port).out


def test_a_join_of_no_minutes_ends_the_running_one():
    with running_coordinator([]) as simulated, find_radio.open_radio(simulated.port, 9600, print) as radio:
        tools = radio, Topology(), Timekeeper(utc_now)
        running = perform_request(Join(kind="join", minutes=10), *tools)
        assert "is open" in next(running).text
        [stopped] = perform_request(Join(kind="join", minutes=0), *tools)
        [replaced] = running
    assert ("Stopped" in stopped.text, "taken this one's place" in replaced.text) == (True, True)
