"""`hazecast import` of the Beijing folder, beside reading it with pandas and loading it into SQLite.

Usage: python benchmarks/importing.py BEIJING_FOLDER [URL_OF_AN_EMPTY_POSTGRESQL_DATABASE]
"""

import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import hazecast, print_header, print_row


def baseline_s(beijing: Path, home: Path) -> float:
    """One table without keys, checks or hourly values."""
    start_s = time.perf_counter()
    with closing(sqlite3.connect(home / "baseline.db")) as connection:
        for path in sorted(beijing.glob("PRSA*")):
            pd.read_csv(path).to_sql("rows", connection, if_exists="append", index=False)
    return time.perf_counter() - start_s


def main(beijing: str, postgresql_url: str = "") -> None:
    print_header("Importing Beijing", "Seconds")
    with TemporaryDirectory() as folder:
        home = Path(folder)
        print_row(["Baseline: pandas into SQLite", f"{baseline_s(Path(beijing), home):.1f}"])
        for name, url in [("SQLite", ""), *([("PostgreSQL", postgresql_url)] if postgresql_url else [])]:
            for run in (name, f"{name}, again"):
                _, seconds = hazecast(home, "import", beijing, database_url=url)
                print_row([run, f"{seconds:.1f}"])


if __name__ == "__main__":
    main(*sys.argv[1:])
