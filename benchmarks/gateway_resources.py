"""Measure the memory and the processor time of a real gateway process on a simulated radio. Linux only.

The baseline is the idle gateway with an empty outbox. It is measured again with a million reports waiting,
and while it delivers them. The script fails if a target is missed.
"""

import os
import re
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from common.options import add_number, new_parser
from common.processes import running_radio, scratch_services, wait_until
from common.tables import print_header, print_row
from hazecast.protocol.mqtt_messages import NodeReport
from hazecast.times import utc_now
from hazecast_gateway.clock.timestamps import GatewayTime
from hazecast_gateway.outbox.queue import Outbox
from hazecast_gateway.reports.decode import Arrival
from hazecast_simulator.radio.coordinator import SimulatedCoordinator

TARGET_MEMORY_MB = 60
TARGET_MEMORY_GROWTH_MB = 10
TARGET_IDLE_CORE_SHARE = 0.01

NODES = 100
VALUES = {"pm25": 35.5, "pm10": 61.2, "temperature": 21.4, "humidity": 48.5, "battery": 3.3}
REPORTS_PER_PUT = 10_000
# By then the gateway has started, and has stopped waiting for the server's time.
SETTLE_S = 15


class Usage(NamedTuple):
    """What the gateway used in one state."""

    peak_memory_mb: float
    core_share: float


def cpu_time_s(process):
    """Read a process's user and system time, which are the fields 14 and 15 in proc_pid_stat(5)."""
    _, _, after_name = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")
    fields = dict(enumerate(after_name.split(), start=3))
    return (int(fields[14]) + int(fields[15])) / os.sysconf("SC_CLK_TCK")


def peak_memory_mb(process):
    """Read the most resident memory that a process has had since it started."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    peak_kib = int(re.search(r"VmHWM:\s*(\d+)", status)[1])
    return peak_kib * 1024 / 1e6


def fill_outbox(path, report_count):
    """Put reports into the outbox of a gateway that is not running."""
    now = GatewayTime(utc_now(), 0, True)
    template = NodeReport(id="-", node="0" * 16, observed_at=now.at, interval_s=60, values=VALUES)
    with closing(Outbox(path, report_count + 1, "benchmark")) as outbox:
        for first in range(0, report_count, REPORTS_PER_PUT):
            arrivals = []
            for number in range(first, min(first + REPORTS_PER_PUT, report_count)):
                sequence, node_index = divmod(number, NODES)
                identity = {"node": f"0013A200{node_index:08X}", "sequence": sequence}
                arrivals.append(Arrival(template.model_copy(update=identity), now))
            outbox.put(arrivals, now)


def count_waiting(path):
    """Count the reports in an outbox, from its counters for each node."""
    statement = "SELECT coalesce(sum(json_extract(json, '$.waiting')), 0) FROM accounts"
    with closing(sqlite3.connect(path)) as outbox:
        [(count,)] = outbox.execute(statement)
    return count


def start_settled_gateway(services, serial_port):
    """Start the gateway, and return its process when the work of starting is over."""
    gateway = services.start("gateway", "--serial", serial_port)
    time.sleep(SETTLE_S)
    return gateway


def measure_state(label, gateway, seconds):
    """Watch the gateway for some time, and print and return what it used."""
    cpu_before_s = cpu_time_s(gateway)
    time.sleep(seconds)
    core_share = (cpu_time_s(gateway) - cpu_before_s) / seconds
    usage = Usage(peak_memory_mb(gateway), core_share)
    print_row([label, f"{usage.peak_memory_mb:.1f}", f"{usage.core_share:.2%}"])
    return usage


def measure(services, serial_port, report_count, seconds):
    """Measure the three states, and return whether the targets are met."""
    outbox = services.home / "outbox.db"
    services.start_broker()
    print_header("State", "Peak resident memory, MB", "Share of a core")
    print_row(["Target", f"under {TARGET_MEMORY_MB}", f"under {TARGET_IDLE_CORE_SHARE:.0%} when idle"])
    idle = measure_state("Idle, outbox empty", start_settled_gateway(services, serial_port), seconds)

    services.kill("gateway")
    fill_outbox(outbox, report_count)
    bytes_per_report = outbox.stat().st_size / report_count
    gateway = start_settled_gateway(services, serial_port)
    measure_state(f"{report_count:,} reports wait, no ingest", gateway, seconds)

    services.start("ingest")
    wait_until(lambda: count_waiting(outbox) < report_count)
    delivering = measure_state("Delivering them", gateway, seconds)
    delivered = report_count - count_waiting(outbox)
    print(f"\n{delivered:,} were delivered. Each took {bytes_per_report:.0f} bytes of disk.")

    memory_limit_mb = min(TARGET_MEMORY_MB, idle.peak_memory_mb + TARGET_MEMORY_GROWTH_MB)
    return delivering.peak_memory_mb < memory_limit_mb and idle.core_share < TARGET_IDLE_CORE_SHARE


def main():
    """Run the benchmark in a scratch home."""
    parser = new_parser(__doc__)
    add_number(parser, "--reports", 1_000_000, "reports that wait in the outbox")
    add_number(parser, "--seconds", 30, "seconds for which each state is measured")
    options = parser.parse_args()
    with scratch_services() as services, running_radio(SimulatedCoordinator([])) as radio:
        meets_targets = measure(services, radio.port, options.reports, options.seconds)
    sys.exit(0 if meets_targets else 1)


if __name__ == "__main__":
    main()
