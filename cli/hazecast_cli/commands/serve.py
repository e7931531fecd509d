"""Commands that run until they are stopped."""

import os
import threading
from contextlib import closing
from typing import Annotated

import typer

from hazecast.errors import HazecastError
from hazecast.runtime.logging import configure_logging
from hazecast.settings.broker_address import DEFAULT_MQTT_PORT
from hazecast.settings.loader import load_settings
from hazecast.settings.model import Settings
from hazecast_cli.runtime.signals import stop_on_signals

app = typer.Typer()

ApiPort = Annotated[int, typer.Option(min=1, max=65535, help="The port of the HTTP API.")]
# Each at its own port from that of metrics_address on, so that they can share a machine. The API has
# /metrics.
_WITH_METRICS = ("ingest", "forecaster", "gateway")
_SERIAL_HELP = "The serial port of the coordinator, such as /dev/ttyUSB0."


def start_service(service: str) -> tuple[Settings, threading.Event]:
    stop, settings = stop_on_signals(), load_settings()
    configure_logging(service, settings.log_format)
    if settings.metrics_address and service in _WITH_METRICS:
        from prometheus_client import start_http_server

        host, _, port = settings.metrics_address.rpartition(":")
        try:
            start_http_server(int(port) + _WITH_METRICS.index(service), host)
        except (OSError, OverflowError) as error:
            raise HazecastError(
                f"Cannot serve the metrics of {service}: {error}. Check metrics_address."
            ) from None
    return settings, stop


@app.command()
def up(serial: Annotated[str | None, typer.Option(help=_SERIAL_HELP)] = None, port: ApiPort = 8000) -> None:
    """The whole system on one machine. Without mqtt_url it brings its own broker."""
    from hazecast_cli.runtime.supervisor import Supervisor, require_all_extras

    require_all_extras()
    from hazecast_api.service import base_url, listen
    from hazecast_gateway.xbee.serial_port import Port
    from hazecast_store.connect import open_database

    settings = load_settings()
    # One clear error now is better than one from each service.
    listen(settings.api_host, port).close()
    if serial:
        Port(serial, settings.baud).close()
    open_database(settings).close()
    _, stop = start_service("up")
    with closing(Supervisor(os.environ)) as supervisor:
        if settings.mqtt_url is None:
            supervisor.start_broker(DEFAULT_MQTT_PORT)
        supervisor.start("api", "--port", str(port))
        supervisor.start("ingest")
        supervisor.start("forecaster")
        if serial:
            supervisor.start("gateway", "--serial", serial)
        print(f"Hazecast is starting at {base_url(settings.api_host, port)}/. Ctrl-C stops it.", flush=True)
        while not stop.wait(0.5):
            supervisor.check()


@app.command()
def gateway(serial: Annotated[str, typer.Option(help=_SERIAL_HELP)]) -> None:
    """Read the coordinator, and publish its reports through a disk outbox."""
    settings, stop = start_service("gateway")
    from hazecast_gateway.service import run_gateway

    run_gateway(settings, serial, stop)


@app.command()
def ingest() -> None:
    """Store the reports of all gateways, and keep hourly values up to date."""
    settings, stop = start_service("ingest")
    from hazecast_ingest.service import run_ingest

    run_ingest(settings, stop)


@app.command()
def forecaster() -> None:
    """Issue forecasts each hour, and retrain on a schedule."""
    settings, stop = start_service("forecaster")
    from hazecast_cli.runtime.supervisor import require_all_extras

    require_all_extras()
    from hazecast_forecaster.service import run_forecaster

    run_forecaster(settings, stop)


@app.command()
def api(port: ApiPort = 8000) -> None:
    """Serve the HTTP API."""
    settings, stop = start_service("api")
    from hazecast_api.service import run_api

    run_api(settings, port, stop)


@app.command()
def broker(port: Annotated[int, typer.Option(min=1, max=65535)] = DEFAULT_MQTT_PORT) -> None:
    """The embedded MQTT broker alone, on loopback."""
    from hazecast_cli.runtime.embedded_broker import run_broker

    run_broker(port, start_service("broker")[1])
