"""Ingest beside two baselines, and the API, with 1,000 simulated stations: at 37 days of data and at 370.

Usage: python benchmarks/growth.py URL_OF_A_TIMESCALEDB_SERVER
"""

import statistics
import sys
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import polling
import psutil
import psycopg
from city import TYPICAL, add_past, deliver, found, query, reports_for, this_hour
from harness import Rig, print_header, print_row, scratch_database, wait_until

from hazecast.times import HOUR
from hazecast_cli.runtime.embedded_broker import free_port, is_listening

DAYS, ROUNDS, MINUTES, COPY_REPORTS = 37, 3, 60, 1_000
_TABLE = "(node text, quantity text, observed_at timestamptz, value float8)"


def baselines(url: str, reports: list[dict]) -> tuple[float, float]:
    """Values a second into a hypertable with one row for each: by COPY, and with a commit for each report."""
    rows = [
        (report["node"], name, at, value)
        for report in reports
        for at in [datetime.fromisoformat(report["observed_at"])]
        for name, value in report["values"].items()
    ]
    size, insert = len(TYPICAL), "INSERT INTO baseline {} ON CONFLICT DO NOTHING"
    with psycopg.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute(
            f"CREATE TABLE baseline {_TABLE}; CREATE TEMP TABLE staging {_TABLE} ON COMMIT DELETE ROWS"
        )
        cursor.execute("ALTER TABLE baseline ADD PRIMARY KEY (node, quantity, observed_at)")
        cursor.execute("SELECT create_hypertable('baseline', 'observed_at')")
        connection.commit()
        start_s = time.monotonic()
        for first in range(0, len(rows), COPY_REPORTS * size):
            with cursor.copy("COPY staging FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(["text", "text", "timestamptz", "float8"])
                for row in rows[first : first + COPY_REPORTS * size]:
                    copy.write_row(row)
            cursor.execute(insert.format("SELECT * FROM staging"))
            connection.commit()
        copied = len(rows) / (time.monotonic() - start_s)
        cursor.execute("TRUNCATE baseline")
        start_s, few = time.monotonic(), 1_000 * size
        for first in range(0, few, size):
            cursor.executemany(insert.format("VALUES (%s, %s, %s, %s)"), rows[first : first + size])
            connection.commit()
        one_by_one = few / (time.monotonic() - start_s)
        cursor.execute("DROP TABLE baseline")
    return copied, one_by_one


def measure(rig: Rig, url: str, port: int, days: int, hours_back: int) -> None:
    """Medians of rounds in which the baselines and Hazecast take turns."""
    rounds = []
    for back in range(hours_back, hours_back + ROUNDS):
        reports = reports_for(this_hour() - back * HOUR, MINUTES)
        values, others = len(reports) * len(TYPICAL), baselines(url, reports[:30_000])
        taken_s, start_s = deliver(rig.broker_port, reports), time.monotonic()
        wait_until(lambda: not query(url, "SELECT 1 FROM touched LIMIT 1"), every_s=0.25)
        rounds.append((values / taken_s, values / (taken_s + time.monotonic() - start_s), *others))
    ours, averaged, copied, one_by_one = map(statistics.median, zip(*rounds, strict=True))
    print_row(
        [
            days,
            *(f"{each:,.0f}" for each in (ours, averaged)),
            f"{copied:,.0f} ({ours / copied:.0%})",
            f"{one_by_one:,.0f} ({ours / one_by_one:.1f}×)",
            f"{polling.uncached_ms(port, '/v1/stations/s7/aqi', 100):.1f}",
            f"{polling.uncached_ms(port, '/v1/aqi', 7):.0f}",
        ]
    )


def print_sizes(rig: Rig, url: str) -> None:
    for table in ("readings", "hourly"):
        [(each,)] = query(url, f"SELECT hypertable_size('{table}') / count(*) FROM {table}")
        print(f"{table}: {each} bytes a row, with indexes")
    for name in ("ingest", "api", "forecaster"):
        print(f"{name}: {psutil.Process(rig.processes[name].pid).memory_info().rss / 1e6:.0f} MB")


def main(server_url: str) -> None:
    with scratch_database(server_url) as url, TemporaryDirectory() as folder:
        settings = {"database_url": url, "models": "persistence", "requests_per_minute": "100000000"}
        with closing(rig := Rig(Path(folder), **settings)):
            found(url, rig.home)
            add_past(url, 0, DAYS)
            rig.start_broker()
            rig.start("ingest", "ingest")
            rig.start("api", "api", "--port", port := free_port())
            wait_until(lambda: is_listening(port) and "Connected" in rig.log("ingest"))
            print_header(
                *("Days", "Ingest, values/s", "With hourly values", "COPY", "A commit each"),
                *("One AQI, ms", "All AQI, ms"),
            )
            measure(rig, url, port, DAYS, 2)
            add_past(url, DAYS + 1, 10 * DAYS)
            measure(rig, url, port, 10 * DAYS, 2 + ROUNDS)
            rig.start("forecaster", "forecaster")
            wait_until(lambda: "Issued" in rig.log("forecaster"))
            time.sleep(10)  # while it proposes warnings
            polling.print_rates(port)
            polling.print_overview(port)
            print_sizes(rig, url)
            polling.print_lag(rig, port)


if __name__ == "__main__":
    main(*sys.argv[1:])
