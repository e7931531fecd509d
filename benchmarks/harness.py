"""What the benchmarks share: running the real command in a scratch home, timed."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from hazecast.settings import Settings
from hazecast.times import HOUR, parse_time, utc_now
from hazecast_forecaster.loading import load_panel
from hazecast_forecaster.panel import Panel
from hazecast_store import hourly, stations
from hazecast_store.opening import open_database


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "hazecast_cli", *map(str, arguments)]


def environment(home: Path, **settings: str) -> dict[str, str]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("HAZECAST_")}
    return clean | {
        f"HAZECAST_{name.upper()}": value for name, value in (settings | {"home": str(home)}).items()
    }


def hazecast(home: Path, *arguments: object, **settings: str) -> tuple[str, float]:
    """Its output, and the seconds it took."""
    start_s = time.perf_counter()
    done = subprocess.run(
        command(*arguments), env=environment(home, **settings), stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout, time.perf_counter() - start_s


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: object) -> None:
    print()
    print_row(names)
    print_row("---" for _ in names)


def imported_panel(data: Path, home: Path) -> Panel:
    """Everything in the files, as the forecaster sees it."""
    hazecast(home, "import", data)
    with closing(open_database(settings := Settings(home=home))) as database, database.read() as connection:
        first, end = hourly.pollutant_extent(connection, utc_now())
        return load_panel(connection, stations.every(connection), first, end, settings.timezone)


def before(panel: Panel, end: datetime) -> Panel:
    return panel.window(end, (end - panel.start) // HOUR)


def beijing_time(text: str) -> datetime:
    return parse_time(text, ZoneInfo("Asia/Shanghai"))
