"""Reports flow from simulated nodes to TimescaleDB while every part is killed or cut off, in a seeded order.

Usage: python benchmarks/soak.py URL_OF_A_SERVER [--crash-database '.ci/postgres crash']
"""

import argparse
import random
import select
import shlex
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psycopg
from harness import Rig, hazecast, scratch_database, wait_until

from hazecast.times import utc_now
from hazecast_simulator.faults import Faults
from hazecast_simulator.radio.coordinator import Coordinator
from hazecast_simulator.sensor_node import Node

NODES = 20
LONG_SILENCE_S = 60


class Wire:
    """A TCP relay that can be cut, or can swallow everything while both ends believe in it."""

    def __init__(self, host, port):
        self._target, self._listener = (host, port), socket.create_server(("127.0.0.1", 0))
        self.port, self.state = self._listener.getsockname()[1], "whole"
        threading.Thread(target=self._accept, daemon=True).start()

    def fail(self, state, seconds):
        self.state = state
        time.sleep(seconds)
        self.state = "whole"

    def _accept(self):
        while True:
            threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True).start()

    def _relay(self, near):
        with near, suppress(OSError), socket.create_connection(self._target) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.state != "cut":
                for source in select.select([near, far], [], [], 0.1)[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    if self.state == "whole":
                        (far if source is near else near).sendall(data)


def soak(url, reports, fault_count, seed, crash_database, stack):
    generator, server = random.Random(seed), urlsplit(url)
    rig = stack.enter_context(closing(Rig(Path(stack.enter_context(TemporaryDirectory())))))
    uplink, to_database = Wire("127.0.0.1", rig.broker_port), Wire(server.hostname, server.port or 5432)
    relayed_url = url.replace(server.netloc.rpartition("@")[2], f"127.0.0.1:{to_database.port}")
    each_node, start = reports // NODES, utc_now().replace(microsecond=0) - timedelta(days=1)
    samples = [(start + timedelta(seconds=second), {"pm25": second % 900}) for second in range(each_node)]
    nodes = [Node(f"0013A200000000{index:02X}", 1, samples) for index in range(NODES)]
    # Each node may send this many. It is raised before each fault, so that the fault strikes reports on their
    # way.
    released = [0]
    for node in nodes:
        node.has_due = lambda now, node=node: node.acknowledged < released[0]
    radio, stop = stack.enter_context(closing(Coordinator(nodes))), threading.Event()
    radio.mesh.faults = Faults(retry_share=0.02, noise_share=0.02)
    thread = threading.Thread(target=radio.run, args=[stop])
    thread.start()
    stack.callback(lambda: (stop.set(), thread.join()))
    starts = {
        "broker": rig.start_broker,
        "worker": lambda: rig.start("worker", "ingest", database_url=relayed_url),
        "gateway": lambda: rig.start(
            "gateway", "gateway", "--serial", radio.port, mqtt_url=f"mqtt://127.0.0.1:{uplink.port}"
        ),
    }

    def restart(name):
        rig.kill(name)
        time.sleep(generator.uniform(0, 1))
        starts[name]()

    def pull_cable():
        radio.mesh.faults.cable_pulled = True
        time.sleep(1)
        radio.mesh.faults.cable_pulled = False

    def query(statement):
        with suppress(psycopg.OperationalError), psycopg.connect(url) as connection:
            return connection.execute(statement).fetchall()
        return [(0,)]

    def count_stored():
        for name, begin in starts.items():  # as systemd would, for one that met a fault while it started
            if rig.processes[name].poll() is not None:
                begin()
        return query("SELECT coalesce(sum(stored), 0) FROM node_states")[0][0]

    faults = {f"{name} killed": lambda name=name: restart(name) for name in starts} | {
        "database cut off": lambda: to_database.fail("cut", generator.uniform(0.5, 3)),
        "uplink cut": lambda: uplink.fail("cut", generator.uniform(0.5, 3)),
        "cable pulled": pull_cable,
    }
    if crash_database:
        faults["database killed"] = lambda: subprocess.run(
            shlex.split(crash_database), check=True, capture_output=True
        )
    order = (list(faults) * fault_count)[: fault_count - 1]
    faults["uplink silent for 60 s"] = lambda: uplink.fail("silent", LONG_SILENCE_S)
    order.append("uplink silent for 60 s")
    generator.shuffle(order)
    hazecast(rig.home, "station", "list", database_url=url)
    for begin in starts.values():
        begin()
    for step, name in enumerate(order, 1):
        before, released[0] = NODES * released[0], each_node * step // (len(order) + 1)
        wait_until(lambda before=before: count_stored() > before, every_s=0.05)
        faults[name]()
    released[0] = each_node
    wait_until(lambda: count_stored() >= 0 and all(node.finished for node in nodes), 600, 0.5)
    with suppress(TimeoutError):
        wait_until(lambda: count_stored() >= NODES * each_node, 120, 0.5)
    time.sleep(12)  # past the next resending, which would bring any second copy
    rows = Counter(query("SELECT address, sequence, pm25 FROM readings JOIN nodes ON key = node_key"))
    sent = {(node.address, number, number % 900) for node in nodes for number in range(each_node)}
    lost, twice = len(sent - rows.keys()), rows.total() - len(rows.keys() & sent)
    print(", ".join(f"{count} × {name}" for name, count in Counter(order).items()))
    print(f"{len(sent):,} sent, {rows.total():,} stored, {lost} lost, {twice} stored twice")
    return not (lost or twice)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server_url")
    parser.add_argument("--reports", type=int, default=100_000)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--crash-database", help="A command that kills the server and starts it again.")
    given = parser.parse_args()
    with scratch_database(given.server_url) as own_url, ExitStack() as cleanup:
        passed = soak(own_url, given.reports, given.faults, given.seed, given.crash_database, cleanup)
    sys.exit(not passed)
