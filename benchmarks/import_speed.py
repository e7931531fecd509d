"""Measure the time and the memory of `hazecast import` on the Beijing folder.

The baselines read the same files with pandas and bulk-load the same kind of database. They fill one table
that has no key, and make no checks and no hourly values. Their clock starts when pandas has been loaded,
while that of the import starts before Python does. CPU time leaves out a database server's.
"""

import csv
import gzip
import sqlite3
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager

import psycopg

from common.options import add_beijing, add_number, new_parser
from common.postgres import scratch_database
from common.processes import Cost, measure_hazecast, scratch_folder
from common.tables import print_header, print_row

TIME_COLUMNS = ["year", "month", "day", "hour"]
COMPASS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]
DEGREES_BY_POINT = {point: 22.5 * position for position, point in enumerate(COMPASS)}
SQL_TYPES = {"station": "text", "quantity": "text", "time_s": "bigint"}
# Copies of the city lie this far apart, so that each station has its neighbours in its own copy.
COPY_SPACING_DEGREES = 3


def in_own_process(function, *arguments):
    """Call a function in another process, since the import would inherit this one's peak of memory."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


@contextmanager
def empty_store(server_url):
    """Give a scratch home and the URL of a scratch database. An empty URL stands for SQLite."""
    with scratch_folder() as home:
        if server_url:
            with scratch_database(server_url) as url:
                yield home, url
        else:
            yield home, ""


def insert_frame(connection, frame):
    """Load a data frame by COPY into PostgreSQL, or by `executemany` into SQLite."""
    columns = ", ".join(f'"{name}" {SQL_TYPES.get(name, "double precision")}' for name in frame)
    connection.execute(f"CREATE TABLE IF NOT EXISTS baseline ({columns})")
    if isinstance(connection, sqlite3.Connection):
        rows = zip(*(frame[name].tolist() for name in frame), strict=True)
        placeholders = ", ".join("?" for _ in frame.columns)
        connection.executemany(f"INSERT INTO baseline VALUES ({placeholders})", rows)
    else:
        with connection.cursor().copy("COPY baseline FROM STDIN (FORMAT CSV)") as copy:
            copy.write(frame.to_csv(header=False, index=False))


def load_with_pandas(beijing, home, url, row_per_value):
    """Load all files in one transaction, and return the cost."""
    # It is imported here so that its memory stays out of the parent process.
    import pandas as pd

    start_s = time.perf_counter()
    start_cpu_s = time.process_time()
    connection = psycopg.connect(url) if url else sqlite3.connect(home / "baseline.db")
    with closing(connection):
        for path in sorted(beijing.glob("PRSA*")):
            frame = pd.read_csv(path)
            frame["time_s"] = pd.to_datetime(frame[TIME_COLUMNS]).astype("datetime64[s]").astype("int64")
            frame["wd"] = frame["wd"].map(DEGREES_BY_POINT)
            frame = frame.drop(columns=["No", *TIME_COLUMNS])
            if row_per_value:
                frame = frame.melt(["station", "time_s"], var_name="quantity").dropna()
            insert_frame(connection, frame)
        connection.commit()
    return Cost(wall_s=time.perf_counter() - start_s, cpu_s=time.process_time() - start_cpu_s)


def measure_baseline(beijing, server_url, *, row_per_value):
    """Return the cost of a baseline, in an empty database."""
    with empty_store(server_url) as (home, url):
        return in_own_process(load_with_pandas, beijing, home, url, row_per_value)


def measure_import(folder, server_url):
    """Return the cost of the import, in an empty database."""
    with empty_store(server_url) as (home, url):
        return measure_hazecast(home, "import", folder, database_url=url)


def write_history_copies(beijing, path, copy_count):
    """Write copies of all stations' hours into one file, which is the hardest case for memory."""
    with path.open("w") as history:
        writer = csv.writer(history)
        for copy in range(copy_count):
            for source_path in sorted(beijing.glob("PRSA*")):
                with gzip.open(source_path, "rt") as source:
                    header, *rows = csv.reader(source)
                if history.tell() == 0:
                    writer.writerow(header)
                writer.writerows([*cells, f"{station}-{copy}"] for *cells, station in rows)


def write_station_copies(beijing, path, copy_count):
    """Write the list of the copied stations."""
    with (beijing / "stations.csv").open() as source:
        stations = list(csv.DictReader(source))
    with path.open("w") as station_list:
        writer = csv.writer(station_list)
        writer.writerow(["station", "latitude", "longitude"])
        for copy in range(copy_count):
            for station in stations:
                longitude = float(station["longitude"]) - COPY_SPACING_DEGREES * copy
                writer.writerow([f"{station['station']}-{copy}", station["latitude"], longitude])


def print_import(label, cost):
    """Print the row of an import."""
    print_row([label, f"{cost.wall_s:.1f}", f"{cost.cpu_s:.1f}", f"{cost.peak_kib / 1024:.0f}", "", ""])


def print_baseline(label, cost, import_cost):
    """Print the row of a baseline, with the import's times as multiples of its own."""
    ratios = [f"{import_cost.wall_s / cost.wall_s:.1f}", f"{import_cost.cpu_s / cost.cpu_s:.1f}"]
    print_row([label, f"{cost.wall_s:.1f}", f"{cost.cpu_s:.1f}", "", *ratios])


def print_growth(beijing, server_url, copy_count, single_cost):
    """Import several copies of the data, and print how the cost has grown."""
    with scratch_folder() as folder:
        in_own_process(write_history_copies, beijing, folder / "history.csv", copy_count)
        write_station_copies(beijing, folder / "stations.csv", copy_count)
        cost = measure_import(folder, server_url)
    print_import(f"`hazecast import`, {copy_count} times the data", cost)
    wall_ratio = cost.wall_s / single_cost.wall_s
    cpu_ratio = cost.cpu_s / single_cost.cpu_s
    print(f"\nThat is {wall_ratio:.1f} times one copy's wall time, and {cpu_ratio:.1f} times its CPU time.")


def main():
    """Measure the import and its two baselines."""
    parser = new_parser(__doc__)
    add_beijing(parser)
    parser.add_argument("--server", default="", help="a PostgreSQL server to use in place of SQLite")
    add_number(parser, "--times", 1, "also import this many copies of the data")
    options = parser.parse_args()

    database = "PostgreSQL" if options.server else "SQLite"
    print_header(database, "Wall, s", "CPU, s", "Peak, MB", "Import over it, wall", "Import over it, CPU")
    import_cost = measure_import(options.beijing, options.server)
    print_import("`hazecast import`", import_cost)
    long_cost = measure_baseline(options.beijing, options.server, row_per_value=True)
    print_baseline("pandas, a row for each value", long_cost, import_cost)
    wide_cost = measure_baseline(options.beijing, options.server, row_per_value=False)
    print_baseline("pandas, a row for each station and hour", wide_cost, import_cost)
    if options.times > 1:
        print_growth(options.beijing, options.server, options.times, import_cost)


if __name__ == "__main__":
    main()
