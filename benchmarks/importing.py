"""`hazecast import` of the Beijing folder, beside reading it with pandas and bulk-loading the same database.

Usage: python benchmarks/importing.py BEIJING_FOLDER [--server POSTGRESQL_URL] [--times 10]

The baselines fill one table that has no key, and make no checks and no hourly values. Their clock starts
when pandas is loaded, and that of the import before Python starts. CPU time leaves out a database server's.
"""

import argparse
import csv
import gzip
import os
import sqlite3
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psycopg
from harness import command, environment, print_header, print_row, scratch_database

TIME_COLUMNS = ["year", "month", "day", "hour"]
COMPASS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float | None = None


def baseline(beijing: Path, home: Path, url: str, *, is_long: bool) -> Cost:
    """COPY for PostgreSQL, and one transaction of `executemany` for SQLite."""
    import pandas as pd

    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    with closing(psycopg.connect(url) if url else sqlite3.connect(home / "baseline.db")) as connection:
        for path in sorted(beijing.glob("PRSA*")):
            frame = pd.read_csv(path)
            frame["time_s"] = pd.to_datetime(frame[TIME_COLUMNS]).astype("datetime64[s]").astype("int64")
            frame["wd"] = frame["wd"].map({point: 22.5 * at for at, point in enumerate(COMPASS)})
            frame = frame.drop(columns=["No", *TIME_COLUMNS])
            if is_long:
                frame = frame.melt(["station", "time_s"], var_name="quantity").dropna()
            kinds = {"station": "text", "quantity": "text", "time_s": "bigint"}
            columns = ", ".join(f'"{name}" {kinds.get(name, "double precision")}' for name in frame)
            connection.execute(f"CREATE TABLE IF NOT EXISTS baseline ({columns})")
            if url:
                with connection.cursor().copy("COPY baseline FROM STDIN (FORMAT CSV)") as copy:
                    copy.write(frame.to_csv(header=False, index=False))
            else:
                rows = zip(*(frame[name].tolist() for name in frame), strict=True)
                connection.executemany(
                    f"INSERT INTO baseline VALUES ({', '.join('?' * frame.shape[1])})", rows
                )
        connection.commit()
    return Cost(time.perf_counter() - start_s, time.process_time() - start_cpu_s)


def imported(folder: Path, home: Path, url: str) -> Cost:
    start_s = time.perf_counter()
    variables = environment(home, database_url=url)
    process = subprocess.Popen(command("import", folder), env=variables, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit("The import failed.")
    return Cost(time.perf_counter() - start_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measured(what: str, folder: Path, server: str) -> Cost:
    """Each in a database of its own. A baseline has its own process, as a child inherits a peak of memory."""
    with TemporaryDirectory() as home, scratch_database(server) if server else nullcontext("") as url:
        if what == "import":
            return imported(folder, Path(home), url)
        with ProcessPoolExecutor(1) as pool:
            return pool.submit(baseline, folder, Path(home), url, is_long=what == "long").result()


def write_copies(beijing: Path, folder: Path, times: int) -> None:
    """As one file, the hardest case for memory. Each copy is a city of its own, so that it has neighbours."""
    with (folder / "history.csv").open("w") as history:
        for copy in range(times):
            for path in sorted(beijing.glob("PRSA*")):
                with gzip.open(path, "rt") as source:
                    header, *rows = csv.reader(source)
                writer = csv.writer(history)
                writer.writerows([header] * (history.tell() == 0))
                writer.writerows([*row[:-1], f"{row[-1]}-{copy}"] for row in rows)
    with (beijing / "stations.csv").open() as source, (folder / "stations.csv").open("w") as listed:
        stations = list(csv.DictReader(source))
        csv.writer(listed).writerows(
            [("station", "latitude", "longitude")]
            + [
                (f"{each['station']}-{copy}", each["latitude"], float(each["longitude"]) - 3 * copy)
                for copy in range(times)
                for each in stations
            ]
        )


def show(name: str, cost: Cost, own: Cost | None = None) -> None:
    """`own` is the cost of the import that it is held against."""
    ratios = [f"{mine / its:.1f}" for mine, its in zip(own[:2], cost, strict=False)] if own else ["", ""]
    print_row(
        [
            name,
            f"{cost.wall_s:.1f}",
            f"{cost.cpu_s:.1f}",
            f"{cost.peak_mb:.0f}" if cost.peak_mb else "",
            *ratios,
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("beijing", type=Path)
    parser.add_argument("--server", default="", help="a PostgreSQL server, in place of SQLite")
    parser.add_argument("--times", type=int, default=1, help="also import this many copies")
    given = parser.parse_args()
    database = "PostgreSQL" if given.server else "SQLite"
    print_header(database, "Wall, s", "CPU, s", "Peak, MB", "Import over it, wall", "Import over it, CPU")
    own = measured("import", given.beijing, given.server)
    show("`hazecast import`", own)
    show("pandas, a row for each value", measured("long", given.beijing, given.server), own)
    show("pandas, a row for each station and hour", measured("wide", given.beijing, given.server), own)
    if given.times > 1:
        with TemporaryDirectory() as folder:
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_copies, given.beijing, Path(folder), given.times).result()
            large = measured("import", Path(folder), given.server)
        show(f"`hazecast import`, {given.times} times the data", large)
        wall, cpu = large.wall_s / own.wall_s, large.cpu_s / own.cpu_s
        print(f"\nThat is {wall:.1f} times the wall time of one copy, and {cpu:.1f} times its CPU time.")


if __name__ == "__main__":
    main()
