"""From a frame's last byte on the serial line to the API's latest reading, with 1,000 simulated nodes.

Usage: python benchmarks/latency.py URL_OF_A_TIMESCALEDB_SERVER
"""

import itertools
import json
import random
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from city import STATIONS, add_past, address_of, found, query, reports_for, this_hour, values_at
from harness import Rig, print_header, print_row, scratch_database, wait_until
from polling import get

from hazecast.payloads.native import NodeSample, encode_sample
from hazecast.times import HOUR, utc_now
from hazecast_cli.runtime.embedded_broker import free_port, is_listening
from hazecast_gateway.xbee.framing import encode_frame
from hazecast_simulator.radio.virtual_port import Line

# Every report is stored. Every fourth is also awaited in the API, which is asked ten times a second.
AWAIT_EVERY, POLL_EVERY_S = 4, 0.1


class Air:
    """Each node reports once a minute, evenly spread."""

    def __init__(self, line: Line, port: int) -> None:
        self._line, self._port = line, port
        self._numbers, self._random = itertools.count(), random.Random(0)

    def delays_s(self, goes_on) -> list[float]:
        awaited, due_s = [], time.monotonic()
        with ThreadPoolExecutor(64) as threads:
            while goes_on():
                time.sleep(max((due_s := due_s + 60 / STATIONS) - time.monotonic(), 0))
                sequence, index = divmod(next(self._numbers), STATIONS)
                # No other report has such a low value, and the node's next has another.
                values = values_at(utc_now(), self._random) | {"pm25": sequence % 30}
                header = bytes.fromhex(f"90{address_of(index)}000101")
                self._line.write(
                    encode_frame(header + encode_sample(NodeSample(1, sequence, 60, 0, values)), 2)
                )
                self._line.read(0)
                if index % AWAIT_EVERY == 0:
                    awaited.append(threads.submit(self._await, index, values["pm25"], time.monotonic()))
        return [each.result() for each in awaited]

    def _await(self, index: int, pm25: float, sent_s: float) -> float:
        def is_shown() -> bool:
            values = get(self._port, f"/v1/stations/s{index}/latest").json()["values"]
            return values.get("pm25", {}).get("value") == pm25

        time.sleep(POLL_EVERY_S)
        wait_until(is_shown, 50, POLL_EVERY_S)
        return time.monotonic() - sent_s


def for_s(seconds: float):
    until_s = time.monotonic() + seconds
    return lambda: time.monotonic() < until_s


def print_delays(label: str, delays_s: list[float]) -> None:
    print_row([label, len(delays_s), *(f"{each:.2f}" for each in np.percentile(delays_s, [50, 99, 100]))])


def fill_outbox(path: Path) -> None:
    """With the day that ended two hours ago."""
    with closing(sqlite3.connect(path)) as outbox, outbox:
        for back in range(26, 2, -1):
            rows = ((each["id"], json.dumps(each)) for each in reports_for(this_hour() - back * HOUR, 60))
            outbox.executemany("INSERT INTO reports (id, json) VALUES (?, ?)", rows)
        outbox.execute("UPDATE accounts SET json = json_set(json, '$.waiting', 1440)")


def run(rig: Rig, url: str, line: Line) -> None:
    found(url, rig.home)
    add_past(url, 0, 30, readings=False)
    rig.start_broker()
    rig.start("ingest", "ingest")
    rig.start("api", "api", "--port", port := free_port())
    wait_until(lambda: is_listening(port) and "Connected" in rig.log("ingest"))

    def start_gateway(times: int) -> None:
        rig.start("gateway", "gateway", "--serial", line.path)
        wait_until(lambda: rig.log("gateway").count("Connected") == times)

    start_gateway(1)
    air = Air(line, port)
    print_header("While", "Reports awaited", "Median, s", "p99, s", "Longest, s")
    print_delays("nothing else runs", air.delays_s(for_s(62)))
    rig.kill("gateway")
    fill_outbox(rig.home / "outbox.db")
    start_gateway(2)
    drained, start_s = threading.Event(), time.monotonic()

    def watch() -> None:
        wait_until(lambda: query(url, "SELECT sum(stored) FROM node_states")[0][0] > 1_440_000, 1800, 2)
        drained.set()

    threading.Thread(target=watch, daemon=True).start()
    delays_s = air.delays_s(lambda: not drained.is_set())
    print_delays(f"a day's backlog drains, in {time.monotonic() - start_s:.0f} s", delays_s)
    rig.start("forecaster", "forecaster", models="auto")
    wait_until(lambda: "Training" in rig.log("forecaster"))
    print_delays("auto retrains", air.delays_s(for_s(120)))
    rig.processes["forecaster"].terminate()  # which ends its training too
    rig.processes["forecaster"].wait()


if __name__ == "__main__":
    with (
        scratch_database(sys.argv[1]) as own_url,
        TemporaryDirectory() as folder,
        closing(Rig(Path(folder), database_url=own_url)) as own_rig,
        closing(Line(None)) as own_line,
    ):
        run(own_rig, own_url, own_line)
