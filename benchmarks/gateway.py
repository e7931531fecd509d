"""Memory and processor use of a real gateway process on a simulated radio. Linux only.

Usage: python benchmarks/gateway.py [--reports N] [--seconds N]
"""

import argparse
import os
import re
import sqlite3
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Rig, print_header, print_row, wait_until

from hazecast.protocol.mqtt_messages import NodeReport
from hazecast.times import utc_now
from hazecast_gateway.clock.timestamps import Stamp
from hazecast_gateway.outbox.queue import Outbox
from hazecast_gateway.reports.decode import Arrival
from hazecast_simulator.radio.coordinator import Coordinator

MAX_MEMORY_MB, MAX_IDLE_SHARE, MAX_GROWTH_MB = 60, 0.01, 10
NODES = 100
# Past the start, and the wait for the server's time.
SETTLE_S = 15
VALUES = {"pm25": 35.5, "pm10": 61.2, "temperature": 21.4, "humidity": 48.5, "battery": 3.3}


def cpu_s(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_memory_mb(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6


def fill(path, count):
    now = Stamp(utc_now(), 0, True)
    first = NodeReport(id="-", node="0" * 16, observed_at=now.at, interval_s=60, values=VALUES)
    with closing(Outbox(path, count + 1, "benchmark")) as outbox:
        for start in range(0, count, 10_000):
            changes = (
                {"node": f"0013A200{number % NODES:08X}", "sequence": number // NODES}
                for number in range(start, min(start + 10_000, count))
            )
            outbox.put([Arrival(first.model_copy(update=each), now) for each in changes], now)


def waiting(path):
    with closing(sqlite3.connect(path)) as outbox:
        return outbox.execute(
            "SELECT coalesce(sum(json_extract(json, '$.waiting')), 0) FROM accounts"
        ).fetchone()[0]


def measure(name, process, seconds):
    before_s = cpu_s(process)
    time.sleep(seconds)
    share, memory_mb = (cpu_s(process) - before_s) / seconds, peak_memory_mb(process)
    print_row([name, f"{memory_mb:.1f}", f"{share:.2%}"])
    return memory_mb, share


def run(reports, seconds, stack):
    rig = stack.enter_context(closing(Rig(Path(stack.enter_context(TemporaryDirectory())))))
    radio, stop, path = (
        stack.enter_context(closing(Coordinator([]))),
        threading.Event(),
        rig.home / "outbox.db",
    )
    thread = threading.Thread(target=radio.run, args=[stop])
    thread.start()
    stack.callback(lambda: (stop.set(), thread.join()))
    rig.start_broker()

    def settled_gateway():
        process = rig.start("gateway", "gateway", "--serial", radio.port)
        time.sleep(SETTLE_S)
        return process

    print_header("State", "Peak resident memory, MB", "Share of a core")
    print_row(["Target", f"under {MAX_MEMORY_MB}", f"under {MAX_IDLE_SHARE:.0%} when idle"])
    empty_mb, idle_share = measure("Idle, outbox empty", settled_gateway(), seconds)
    rig.kill("gateway")
    fill(path, reports)
    size_bytes, gateway = path.stat().st_size, settled_gateway()
    measure(f"{reports:,} reports wait, no ingest", gateway, seconds)
    rig.start("worker", "ingest")
    wait_until(lambda: waiting(path) < reports)
    full_mb, _ = measure("Delivering them", gateway, seconds)
    print(
        f"\n{reports - waiting(path):,} were delivered. Each took {size_bytes / reports:.0f} bytes of disk."
    )
    return full_mb < min(MAX_MEMORY_MB, empty_mb + MAX_GROWTH_MB) and idle_share < MAX_IDLE_SHARE


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=int, default=30, help="How long each state is measured.")
    given = parser.parse_args()
    with ExitStack() as cleanup:
        passed = run(given.reports, given.seconds, cleanup)
    sys.exit(not passed)
