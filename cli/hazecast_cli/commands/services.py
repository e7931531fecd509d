"""Commands that run until they are stopped."""

import os
import threading
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from hazecast.logs import configure_logging
from hazecast.settings import DEFAULT_MQTT_PORT, load_settings
from hazecast.times import DAY, HOUR, hour_start, utc_now
from hazecast_cli.lifetime import stop_on_signals
from hazecast_cli.output import note

app = typer.Typer()

_PANEL = "Run"
_Port = Annotated[int, typer.Option(min=1, max=65535, help="The port of the HTTP API.")]
_SERIAL_HELP = "The serial port of the coordinator, such as /dev/ttyUSB0."


def _begin(service: str) -> threading.Event:
    configure_logging(service)
    return stop_on_signals()


@app.command(rich_help_panel=_PANEL)
def demo(
    history: Annotated[
        Path | None, typer.Option(help="Replay these hourly files in place of a made-up city.")
    ] = None,
    port: _Port = 8000,
) -> None:
    """The whole system on a simulated radio network, apart from real data."""
    from hazecast_cli.supervisor import require_all_extras

    require_all_extras()
    from hazecast_cli.demo import run_demo

    configure_logging("demo")
    run_demo(load_settings(), history, port)


@app.command(rich_help_panel=_PANEL)
def up(serial: Annotated[str | None, typer.Option(help=_SERIAL_HELP)] = None, port: _Port = 8000) -> None:
    """The whole system on one machine. Without mqtt_url it brings its own broker."""
    from hazecast_cli.supervisor import Supervisor, require_all_extras

    require_all_extras()
    from hazecast_api.server import base_url, listen
    from hazecast_gateway.port import Port
    from hazecast_store.opening import open_database

    settings = load_settings()
    # One clear error now is better than one from each service.
    listen(settings.api_host, port).close()
    if serial:
        Port(serial, settings.baud).close()
    open_database(settings).close()
    stop = _begin("up")
    with closing(Supervisor(os.environ)) as supervisor:
        if settings.mqtt_url is None:
            supervisor.start_broker(DEFAULT_MQTT_PORT)
        supervisor.start("api", "--port", str(port))
        supervisor.start("ingest")
        supervisor.start("forecaster")
        if serial:
            supervisor.start("gateway", "--serial", serial)
        print(
            f"Hazecast is starting at {base_url(settings.api_host, port)}/docs. Ctrl-C stops it.", flush=True
        )
        while not stop.wait(0.5):
            supervisor.check()


@app.command(rich_help_panel=_PANEL)
def gateway(serial: Annotated[str, typer.Option(help=_SERIAL_HELP)]) -> None:
    """Read the coordinator, and publish its reports through a disk outbox."""
    stop = _begin("gateway")
    from hazecast_gateway.service import run_gateway

    run_gateway(load_settings(), serial, stop)


@app.command(rich_help_panel=_PANEL)
def ingest() -> None:
    """Store the reports of all gateways, and keep hourly values up to date."""
    stop = _begin("ingest")
    from hazecast_ingest.worker import run_ingest

    run_ingest(load_settings(), stop)


@app.command(rich_help_panel=_PANEL)
def forecaster() -> None:
    """Issue forecasts each hour, and retrain on a schedule."""
    stop = _begin("forecaster")
    from hazecast_cli.supervisor import require_all_extras

    require_all_extras()
    from hazecast_forecaster.service import run_forecaster

    run_forecaster(load_settings(), stop)


@app.command(rich_help_panel=_PANEL)
def api(port: _Port = 8000) -> None:
    """Serve the HTTP API."""
    stop = _begin("api")
    from hazecast_api.server import run_api

    run_api(load_settings(), port, stop)


@app.command(rich_help_panel=_PANEL)
def broker(port: Annotated[int, typer.Option(min=1, max=65535)] = DEFAULT_MQTT_PORT) -> None:
    """The embedded MQTT broker alone, on loopback."""
    from hazecast_cli.broker import run_broker

    run_broker(port, _begin("broker"))


@app.command(rich_help_panel=_PANEL)
def simulate(
    api_mode: Annotated[Literal["1", "2"], typer.Option(help="The coordinator's AP setting.")] = "2",
    explicit: Annotated[bool, typer.Option("--explicit", help="Send 0x91 frames, as with AO=1.")] = False,
    backlog_hours: Annotated[
        int, typer.Option(min=0, max=720, help="Past hours that the nodes still hold.")
    ] = 3,
) -> None:
    """A simulated radio network alone. Prints its serial port."""
    from hazecast_simulator.city import made_up_city
    from hazecast_simulator.coordinator import Coordinator, nodes_for

    zone = load_settings().timezone
    hour = hour_start(utc_now(), zone)
    city = made_up_city(hour - backlog_hours * HOUR, hour + 60 * DAY, zone)
    nodes = nodes_for(city)
    stop = _begin("simulator")
    with closing(Coordinator(nodes, 1 if api_mode == "1" else 2, explicit=explicit)) as coordinator:
        print(coordinator.port, flush=True)
        note(f"Simulated data. Read it with: hazecast up --serial {coordinator.port}")
        for place, node in zip(city, nodes, strict=True):
            note(f"  node {node.address} plays {place.id}")
        coordinator.run(stop)
