"""A field engineer's commands through a running gateway, by the command line and by the API."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_gateway.outbox.queue import Outbox
from hazecast_simulator.faults import ActiveFaults
from hazecast_store.tables import readings
from tests.support.data import listed
from tests.support.processes import eventually, get_json, kill
from tests.support.radio import address_of, arrival, reporting_nodes, running_coordinator, stamp

pytestmark = pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)


def test_from_joining_to_a_verdict(broker, services, hazecast, home, monkeypatch):
    monkeypatch.setenv("HAZECAST_GATEWAY_ID", "roof")
    token, port = hazecast("token", "create", "phone", "--scope", "operate").out.strip(), free_port()
    hazecast("station", "add", "north")
    nodes = [*reporting_nodes(1, pm25=999.9, pm10=1999.9), *reporting_nodes(4)[1:]]
    api = httpx.Client(
        base_url=f"http://127.0.0.1:{port}/v1", headers={"Authorization": f"Bearer {token}"}, trust_env=False
    )
    with running_coordinator(nodes, unjoined=1) as radio, api:
        services.start("ingest")
        server = services.start("api", "--port", port)
        services.start("gateway", "--serial", radio.port)
        eventually(lambda: listed(hazecast, "gateways") and get_json(port, "/readyz"))
        assert "--gateway" in hazecast("radio", "scan", "--serial", radio.port, code=1).err
        assert "in API mode 2; on a network" in hazecast("radio", "probe").out
        assert "stranded" in hazecast("radio", "setup", "coordinator", "--dry-run").out

        command = api.post("/gateways/roof/commands", json={"kind": "join"}).json()["id"]
        eventually(lambda: f"Joined: {address_of(3)}" in api.get(f"/commands/{command}").text)
        assert f"parent {address_of(1)}" in hazecast("radio", "scan").out
        assert (
            "FAILED: 0013A20051A00004, at the station hop"
            in hazecast("node", "check", address_of(3), code=1).out
        )
        api.post(f"/nodes/{address_of(3)}/placement", json={"station": "north"})
        steps = listed(hazecast, "node", "check", address_of(3))["steps"]
        assert (
            " ".join(step["hop"] for step in steps if step["state"] == "ok")
            == "gateway radio report payload values store station api"
        )
        assert "pm25 999.9 is saturated" in hazecast("node", "check", address_of(0), code=1).out
        check = api.post(f"/nodes/{address_of(3)}/checks").json()["id"]
        eventually(lambda: api.get(f"/checks/{check}").json()["verdict"] == "passed")

        radio.mesh.faults = ActiveFaults(router_down=True)
        eventually(lambda: api.get(f"/nodes/{address_of(2)}").json()["route"] == [address_of(1)])
        assert eventually(lambda: api.get(f"/nodes/{address_of(3)}").json()["signal_dbm"]) < 0
        kill(server)
        assert "at the api hop" in hazecast("node", "check", address_of(3), code=1).out

        hazecast("radio", "setup", "coordinator", "--yes", "--force")
        key = (home / "radio-network.toml").read_text().split('"')[3]
        assert radio.registers.saved["KY"] == int(key, 16)
        with closing(sqlite3.connect(home / "hazecast.db")) as stored:
            assert key not in "".join(stored.iterdump()) + services.log("gateway") + services.log("ingest")
        assert {each["author"].split()[0] for each in listed(hazecast, "audit")} == {"user", "token"}


def test_70000_reports_that_waited_through_a_restart_are_stored_once(broker, services, database, home):
    home.mkdir(exist_ok=True)
    with closing(Outbox(home / "outbox.db", 100_000, "earlier")) as outbox:
        first = arrival(0)
        reports = (first.report.model_copy(update={"sequence": number}) for number in range(70_000))
        outbox.put([first._replace(report=report, numbering=None) for report in reports], stamp())

    def stored():
        with database.read() as connection:
            return readings.count_live(connection)

    with running_coordinator([]) as radio:
        services.start("ingest")
        gateway = services.start("gateway", "--serial", radio.port)
        eventually(lambda: stored() > 10_000)
        kill(gateway)
        services.start("gateway", "--serial", radio.port)
        with closing(sqlite3.connect(home / "outbox.db")) as waiting:
            eventually(lambda: waiting.execute("SELECT count(*) FROM reports").fetchone() == (0,), 240)
    assert stored() == 70_000


def test_a_short_soak(broker, database_url_for, tmp_path):
    """Its uplink drops everything for 60 s, and each service is killed."""
    soak = Path(__file__).parents[2] / "benchmarks" / "report_loss.py"
    command = [
        sys.executable,
        soak,
        database_url_for("timescaledb", tmp_path),
        "--reports",
        "3000",
        "--faults",
        "6",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "3,000 sent, 3,000 stored, 0 lost, 0 stored twice" in done.stdout
