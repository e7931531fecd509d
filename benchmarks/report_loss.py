"""Count the reports that are lost or stored twice while every part of the system is killed or cut off.

Simulated nodes send through a real gateway, Mosquitto and ingest to TimescaleDB, and faults strike in a
seeded order. The stored readings are then compared with what the nodes sent. The target is that none is
lost and none is stored twice; the script fails if it is missed.
"""

import random
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial
from urllib.parse import urlsplit

import psycopg

from common.options import add_number, add_server, new_parser
from common.postgres import count_stored_reports, query, scratch_database
from common.processes import run_hazecast, running_radio, scratch_services, wait_until
from common.relay import Relay
from hazecast.times import DAY, utc_now
from hazecast_simulator.faults import ActiveFaults
from hazecast_simulator.radio.coordinator import SimulatedCoordinator
from hazecast_simulator.sensor_node import SimulatedNode

NODES = 20
LONG_SILENCE_S = 60
# This is longer than a gateway waits before it sends a batch again, which would bring any second copy.
RESENDING_S = 12


def pm25_of(sequence):
    """Return the value that a node sends with a sequence number."""
    return sequence % 900


class HeldNodes:
    """Nodes with a backlog, of which each may send only the first `released` reports."""

    def __init__(self, reports_per_node):
        self.reports_per_node = reports_per_node
        self.released = 0
        start = utc_now().replace(microsecond=0) - DAY
        samples = [
            (start + timedelta(seconds=sequence), {"pm25": pm25_of(sequence)})
            for sequence in range(reports_per_node)
        ]
        self.nodes = [SimulatedNode(f"0013A200000000{index:02X}", 1, samples) for index in range(NODES)]
        for node in self.nodes:
            node.has_due = partial(self._has_released_report, node)

    def all_reports(self):
        """Return the address, the sequence number and the value of every report."""
        reports = set()
        for node in self.nodes:
            for sequence in range(self.reports_per_node):
                reports.add((node.address, sequence, pm25_of(sequence)))
        return reports

    def _has_released_report(self, node, now):
        return node.acknowledged < self.released


class FailingSystem:
    """The services, with relays on the gateway's uplink and on ingest's connection to the database."""

    def __init__(self, services, url, radio, generator):
        self._services = services
        self._url = url
        self._radio = radio
        self._generator = generator
        server = urlsplit(url)
        self.uplink = Relay("127.0.0.1", services.broker_port)
        self._database_link = Relay(server.hostname, server.port or 5432)
        _, _, host_and_port = server.netloc.rpartition("@")
        relayed_database = url.replace(host_and_port, f"127.0.0.1:{self._database_link.port}")
        relayed_broker = f"mqtt://127.0.0.1:{self.uplink.port}"
        self._starters = {
            "broker": services.start_broker,
            "ingest": partial(services.start, "ingest", database_url=relayed_database),
            "gateway": partial(services.start, "gateway", "--serial", radio.port, mqtt_url=relayed_broker),
        }

    def start(self):
        """Create the database's tables, and start the services."""
        run_hazecast(self._services.home, "station", "list", database_url=self._url)
        for start_service in self._starters.values():
            start_service()

    def short_faults(self):
        """Return the faults by name. Each is a function that strikes, and returns when it has mended."""
        faults = {f"{name} killed": partial(self._kill_and_restart, name) for name in self._starters}
        faults["database cut off"] = partial(self._cut, self._database_link)
        faults["uplink cut"] = partial(self._cut, self.uplink)
        faults["cable pulled"] = self._pull_cable
        return faults

    def count_stored(self):
        """Count the stored reports, or return 0 while the database is down."""
        try:
            return count_stored_reports(self._url)
        except psycopg.OperationalError:
            return 0

    def run_until(self, is_done, *, timeout_s, every_s):
        """Wait, and restart as systemd would any service that met a fault while it was starting."""

        def restart_and_check():
            for name, start_service in self._starters.items():
                if self._services.processes[name].poll() is not None:
                    start_service()
            return is_done()

        wait_until(restart_and_check, timeout_s, every_s)

    def run_until_stored(self, report_count, *, timeout_s=300, every_s=0.05):
        """Wait until at least so many reports are stored."""
        self.run_until(lambda: self.count_stored() >= report_count, timeout_s=timeout_s, every_s=every_s)

    def _kill_and_restart(self, name):
        self._services.kill(name)
        time.sleep(self._generator.uniform(0, 1))
        self._starters[name]()

    def _cut(self, relay):
        relay.cut(self._generator.uniform(0.5, 3))

    def _pull_cable(self):
        self._radio.mesh.faults.cable_pulled = True
        time.sleep(1)
        self._radio.mesh.faults.cable_pulled = False


def plan_faults(system, options, generator):
    """Return named faults in a shuffled order: one long silence, and the short kinds equally often."""
    kinds = system.short_faults()
    if options.crash_database:
        crash_command = shlex.split(options.crash_database)
        kinds["database killed"] = partial(subprocess.run, crash_command, check=True, capture_output=True)
    plan = (list(kinds.items()) * options.faults)[: options.faults - 1]
    plan.append((f"uplink silent for {LONG_SILENCE_S} s", partial(system.uplink.silence, LONG_SILENCE_S)))
    generator.shuffle(plan)
    return plan


def send_through_faults(system, senders, plan):
    """Release a share of the reports before each fault, so that it strikes reports that are on their way."""
    for step, (_, strike) in enumerate(plan, start=1):
        released_before = NODES * senders.released
        senders.released = senders.reports_per_node * step // (len(plan) + 1)
        system.run_until_stored(released_before + 1)
        strike()

    senders.released = senders.reports_per_node
    system.run_until(lambda: all(node.finished for node in senders.nodes), timeout_s=600, every_s=0.5)
    # If reports are lost this times out, and the comparison says how many.
    with suppress(TimeoutError):
        system.run_until_stored(NODES * senders.reports_per_node, timeout_s=120, every_s=0.5)
    time.sleep(RESENDING_S)


def compare_with_store(url, sent):
    """Print how many reports were lost or stored twice, and return whether there were none."""
    stored = query(url, "SELECT address, sequence, pm25 FROM readings JOIN nodes ON key = node_key")
    lost = len(sent - set(stored))
    stored_twice = len(stored) - len(sent & set(stored))
    print(f"{len(sent):,} sent, {len(stored):,} stored, {lost} lost, {stored_twice} stored twice")
    return lost == 0 and stored_twice == 0


def main():
    """Run the benchmark in a scratch database."""
    parser = new_parser(__doc__)
    add_server(parser)
    add_number(parser, "--reports", 100_000, "reports of all nodes together")
    add_number(parser, "--faults", 50, "faults")
    add_number(parser, "--seed", 0, "seed of the faults' order and lengths")
    parser.add_argument("--crash-database", help="a command that kills the server and starts it again")
    options = parser.parse_args()

    generator = random.Random(options.seed)
    senders = HeldNodes(options.reports // NODES)
    coordinator = SimulatedCoordinator(senders.nodes)
    coordinator.mesh.faults = ActiveFaults(retry_share=0.02, noise_share=0.02)
    with (
        scratch_database(options.server_url) as url,
        scratch_services() as services,
        running_radio(coordinator),
    ):
        system = FailingSystem(services, url, coordinator, generator)
        plan = plan_faults(system, options, generator)
        system.start()
        send_through_faults(system, senders, plan)
        fault_counts = Counter(name for name, _ in plan)
        print(", ".join(f"{count} × {name}" for name, count in fault_counts.items()))
        meets_target = compare_with_store(url, senders.all_reports())
    sys.exit(0 if meets_target else 1)


if __name__ == "__main__":
    main()
