"""The real services on a simulated radio network, in a folder apart from real data."""

import logging
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import tomli_w
from filelock import FileLock, Timeout

from hazecast.atomic_write import write_private
from hazecast.errors import HazecastError
from hazecast.i18n.disclaimers import MADE_UP_CITY, REPLAYED_HISTORY
from hazecast.settings.loader import ENV_PREFIX
from hazecast.settings.model import Settings
from hazecast.times import HOUR, utc_now
from hazecast_api.service import base_url, listen
from hazecast_cli.demo import data
from hazecast_cli.runtime.signals import stop_on_signals
from hazecast_cli.runtime.supervisor import Supervisor
from hazecast_cli.session import current_actor
from hazecast_simulator.radio.coordinator import SimulatedCoordinator
from hazecast_simulator.sensor_node import SimulatedNode
from hazecast_store.connect import open_database
from hazecast_store.db.engine import Database
from hazecast_store.services import tokens
from hazecast_store.tables import forecasts, readings, recompute_queue

log = logging.getLogger(__name__)

_MARK = "# Written by `hazecast demo`, which empties this folder each time it starts."
_INHERITED = ("timezone", "standard", "api_host", "training_seed")
BACKLOG_TIMEOUT_S = 30
# A quarter of the usual training, so that a newcomer sees the networks within minutes and 3 GB.
TRAINING_STEPS = 300


def run_demo(users: Settings, history: Path | None, port: int) -> None:
    listen(users.api_host, port).close()
    notice = REPLAYED_HISTORY.text if history else MADE_UP_CITY.text
    url = base_url(users.api_host, port)
    with ExitStack() as stack:
        settings = stack.enter_context(_fresh_home(users, notice, history))
        database = stack.enter_context(closing(open_database(settings)))
        print(f"{notice}\nThe demo will be at {url}/. Ctrl-C stops it.", flush=True)
        nodes = _prepare(database, settings, history)
        with database.write(lock="tokens") as connection:
            token = tokens.create(connection, "demo", ["operate", "warnings"], current_actor())
        write_private(settings.home / "token", f"{token}\n")
        print(f"Its buttons that change things need the token in {settings.home / 'token'}", flush=True)

        stop = stop_on_signals()
        coordinator = stack.enter_context(closing(SimulatedCoordinator(nodes)))
        radio = stack.enter_context(ThreadPoolExecutor(1)).submit(coordinator.run, stop)
        environment = {name: value for name, value in os.environ.items() if not name.startswith(ENV_PREFIX)}
        supervisor = stack.enter_context(
            closing(Supervisor(environment | {"HAZECAST_HOME": str(settings.home)}))
        )
        stack.callback(stop.set)
        if not history:
            coordinator.mesh.faults.battery_v = data.LOW_BATTERY_V
        supervisor.start_broker()
        supervisor.start("api", "--port", str(port))
        supervisor.start("ingest")
        supervisor.start("gateway", "--serial", coordinator.port)
        for _ in _story(supervisor, database, nodes, url, users.models):
            supervisor.check()
            if radio.done():
                radio.result()
            if stop.wait(0.5):
                break
        log.info("Stopping")


def _prepare(database: Database, settings: Settings, history: Path | None) -> list[SimulatedNode]:
    log.info("Reading %s", history or "a made-up history")
    zone = settings.timezone
    blocks = data.replayed(history, utc_now(), zone) if history else data.made_up(utc_now(), zone)
    log.info("Importing the older history of %d stations", len({block.place for block in blocks}))
    return data.install(database, blocks, utc_now(), settings)


def _story(
    supervisor: Supervisor, database: Database, nodes: list[SimulatedNode], url: str, models: Sequence[str]
) -> Iterator[None]:
    """The demo's stages. It yields whenever it has to wait."""
    log.info("Sending the last 48 hours as XBee frames through gateway, MQTT and ingest")
    give_up_s = time.monotonic() + BACKLOG_TIMEOUT_S
    while time.monotonic() < give_up_s and not _backlog_is_stored(database, nodes):
        yield
    log.info("%d reports have come by radio", sum(node.acknowledged for node in nodes))
    print(f"Current AQI: {url}/v1/aqi", flush=True)
    supervisor.start("forecaster")
    supervisor.start("rehearse", *models, once=True)
    awaited = ["persistence", *models]
    while not all(node.finished for node in nodes):
        with database.read() as connection:
            runs = {name: forecasts.find_run(connection, utc_now(), name) for name in awaited}
        issued = [name for name, found in runs.items() if found and utc_now() - found[1].origin < 2 * HOUR]
        for name in issued:
            awaited.remove(name)
            print(f"Forecast by {name}: {url}/v1/forecast?model={name}", flush=True)
        yield
    log.info("The history has played to its end. From here on the data goes stale.")
    while True:
        yield


def _backlog_is_stored(database: Database, nodes: list[SimulatedNode]) -> bool:
    if not all(node.is_caught_up(utc_now()) for node in nodes):
        return False
    with database.read() as connection:
        stored = readings.count_live(connection)
        return stored >= sum(node.acknowledged for node in nodes) and not recompute_queue.pending(
            connection, utc_now() - HOUR, limit=1
        )


@contextmanager
def _fresh_home(users: Settings, notice: str, history: Path | None) -> Iterator[Settings]:
    home = users.home_file("demo")
    try:
        lock = FileLock(users.home_file("demo.lock")).acquire(timeout=0)
    except Timeout:
        raise HazecastError(
            f"A demo already runs in {home}. Stop it, or set another HAZECAST_HOME."
        ) from None
    with lock:
        file = home / "hazecast.toml"
        if home.exists() and any(home.iterdir()):
            if not (file.is_file() and file.read_bytes().startswith(_MARK.encode())):
                raise HazecastError(
                    f"The demo would empty {home}, but did not make it. Move that folder away."
                )
            shutil.rmtree(home)
        home.mkdir(exist_ok=True)
        chosen = users.model_dump(mode="json", include=set(_INHERITED)) | {
            "notice": notice,
            "gateway_id": "demo",
            "demo": True,
            "city": users.city if history else "Demo City 演示市",
            "models": [],  # they are trained once, on data from before the past forecasts
            "training_steps": min(users.training_steps, TRAINING_STEPS),
        }
        file.write_text(f"{_MARK}\n{tomli_w.dumps(chosen)}", encoding="utf-8")
        yield Settings(home=home, **chosen)
