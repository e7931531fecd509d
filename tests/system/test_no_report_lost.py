"""Every report is stored exactly once, whatever fails on its way."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from hazecast.times import utc_now
from hazecast_gateway.outbox.queue import Outbox
from hazecast_simulator.sensor_node import SimulatedNode
from tests.support.data import NODE
from tests.support.processes import eventually, kill
from tests.support.radio import arrival, running_coordinator, stamp

REPORT_LOSS_BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "report_loss.py"


def rename_table(database, old_name, new_name):
    with database.write() as connection:
        connection.exec_driver_sql(f"ALTER TABLE {old_name} RENAME TO {new_name}")


def fill_outbox(path, report_count):
    template = arrival(0)
    reports = [template.report.model_copy(update={"sequence": number}) for number in range(report_count)]
    with closing(Outbox(path, 100_000, "earlier")) as outbox:
        outbox.put([template._replace(report=report, numbering=None) for report in reports], stamp())


@pytest.mark.parametrize("broker", ["embedded"], indirect=True)
def test_no_receipt_until_the_database_takes_the_report(broker, services, database, count_stored):
    rename_table(database, "readings", "away")
    services.start("ingest")
    eventually(lambda: "Connected" in services.log("ingest"))
    node = SimulatedNode(NODE, 60, [(utc_now(), {"pm25": 1})])
    with running_coordinator([node]) as coordinator:
        services.start("gateway", "--serial", coordinator.port)
        eventually(lambda: "Gateways keep their reports" in services.log("ingest"))
        rename_table(database, "away", "readings")
        assert eventually(count_stored) == 1


@pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)
def test_70000_reports_that_waited_through_a_restart_are_stored_once(broker, services, count_stored, home):
    fill_outbox(home / "outbox.db", 70_000)
    with running_coordinator([]) as coordinator:
        services.start("ingest")
        gateway = services.start("gateway", "--serial", coordinator.port)
        eventually(lambda: count_stored() > 10_000)
        kill(gateway)
        services.start("gateway", "--serial", coordinator.port)
        with closing(sqlite3.connect(home / "outbox.db")) as outbox:
            eventually(lambda: outbox.execute("SELECT count(*) FROM reports").fetchone() == (0,), 240)
    assert count_stored() == 70_000


# The benchmark starts its own broker. The fixture skips the test where Mosquitto is not installed.
@pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)
def test_a_short_soak_loses_nothing_and_counts_nothing_twice(broker, database_url_for, tmp_path):
    server_url = database_url_for("timescaledb", tmp_path)
    command = [sys.executable, REPORT_LOSS_BENCHMARK, server_url, "--reports", "3000", "--faults", "8"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=500)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "3,000 sent, 0 lost, 0 counted twice" in result.stdout
    assert "5,050 hours, 0 wrong" in result.stdout
