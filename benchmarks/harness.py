"""What the benchmarks share: running the real command in a scratch home, timed."""

import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import psycopg

from hazecast.settings.model import Settings
from hazecast.times import HOUR, parse_time, utc_now
from hazecast_cli.runtime.embedded_broker import free_port, is_listening
from hazecast_forecaster.data.load import load_panel
from hazecast_forecaster.data.panel import Panel
from hazecast_store.connect import open_database
from hazecast_store.services import areas
from hazecast_store.tables import hourly_values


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


def imported_panel(data: Path, home: Path, *, quality_checks: bool = False) -> Panel:
    """As the forecaster sees the files. Unchecked, every value is scored, as other work on them does."""
    hazecast(home, "import", data, quality_checks=str(quality_checks))
    with closing(open_database(settings := Settings(home=home))) as database, database.read() as connection:
        first, end = hourly_values.pollutant_extent(connection, utc_now())
        return load_panel(connection, areas.city(connection), first, end, settings.timezone)


def before(panel: Panel, end: datetime) -> Panel:
    return panel.window(end, (end - panel.start) // HOUR)


def beijing_time(text: str) -> datetime:
    return parse_time(text, ZoneInfo("Asia/Shanghai"))


class Rig:
    """Real services as child processes, in a scratch home and on a Mosquitto of their own."""

    def __init__(self, home: Path, **settings: str) -> None:
        self.home, self.broker_port = home, free_port()
        self.settings = {"mqtt_url": f"mqtt://127.0.0.1:{self.broker_port}"} | settings
        self.processes: dict[str, subprocess.Popen] = {}
        home.mkdir(exist_ok=True)

    def start(self, name: str, *arguments: object, **settings: str) -> subprocess.Popen:
        return self._spawn(name, command(*arguments), environment(self.home, **self.settings | settings))

    def start_broker(self) -> None:
        configuration = self.home / "mosquitto.conf"
        configuration.write_text(
            f"listener {self.broker_port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
        )
        self._spawn(
            "broker",
            [shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin"), "-c", configuration],
            None,
        )
        wait_until(lambda: is_listening(self.broker_port))

    def log(self, name: str) -> str:
        return (self.home / f"{name}.log").read_text()

    def kill(self, name: str) -> None:
        self.processes[name].kill()
        self.processes[name].wait()

    def close(self) -> None:
        for name in self.processes:
            self.kill(name)

    def _spawn(self, name: str, program: list, variables: dict[str, str] | None) -> subprocess.Popen:
        with (self.home / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(program, env=variables, stdout=log, stderr=log)
        return self.processes[name]


def wait_until(check, timeout_s: float = 300, every_s: float = 0.1):
    give_up_s = time.monotonic() + timeout_s
    while not (result := check()):
        if time.monotonic() > give_up_s:
            raise TimeoutError(f"waited {timeout_s} s")
        time.sleep(every_s)
    return result


@contextmanager
def scratch_database(server_url: str) -> Iterator[str]:
    """A new database on the server that `server_url` is on. It is dropped afterwards."""
    name = f"hazecast_benchmark_{secrets.token_hex(4)}"

    def execute(statement: str) -> None:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(statement)

    execute(f"CREATE DATABASE {name} TEMPLATE template0")
    try:
        yield f"{server_url.rpartition('/')[0]}/{name}"
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")
