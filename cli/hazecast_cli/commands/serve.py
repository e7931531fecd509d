"""Commands that run until they are stopped."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

import typer

from hazecast.errors import HazecastError
from hazecast.runtime.logging import configure_logging
from hazecast.settings.model import DEFAULT_MQTT_PORT, Settings, load_settings
from hazecast.times import DAY, HOUR, hour_start, utc_now
from hazecast_cli.output import note
from hazecast_cli.runtime.signals import stop_on_signals
from hazecast_simulator.faults import FaultName

app = typer.Typer()

_PANEL = "Run"
_Port = Annotated[int, typer.Option(min=1, max=65535, help="The port of the HTTP API.")]
# Each at its own port from that of metrics_address on, so that they can share a machine. The API has
# /metrics.
_WITH_METRICS = ("ingest", "forecaster", "gateway")
_SERIAL_HELP = "The serial port of the coordinator, such as /dev/ttyUSB0."


def _begin(service: str) -> tuple[Settings, threading.Event]:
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


@app.command(rich_help_panel=_PANEL)
def demo(
    history: Annotated[
        Path | None, typer.Option(help="Replay these hourly files in place of a made-up city.")
    ] = None,
    port: _Port = 8000,
) -> None:
    """The whole system on a simulated radio network, apart from real data."""
    from hazecast_cli.runtime.supervisor import require_all_extras

    require_all_extras()
    from hazecast_cli.demo.run import run_demo

    configure_logging("demo", (settings := load_settings()).log_format)
    run_demo(settings, history, port)


@app.command(rich_help_panel=_PANEL)
def up(serial: Annotated[str | None, typer.Option(help=_SERIAL_HELP)] = None, port: _Port = 8000) -> None:
    """The whole system on one machine. Without mqtt_url it brings its own broker."""
    from hazecast_cli.runtime.supervisor import Supervisor, require_all_extras

    require_all_extras()
    from hazecast_api.service import base_url, listen
    from hazecast_gateway.xbee.serial_port import Port
    from hazecast_store.db.connect import open_database

    settings = load_settings()
    # One clear error now is better than one from each service.
    listen(settings.api_host, port).close()
    if serial:
        Port(serial, settings.baud).close()
    open_database(settings).close()
    _, stop = _begin("up")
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


@app.command(rich_help_panel=_PANEL)
def gateway(serial: Annotated[str, typer.Option(help=_SERIAL_HELP)]) -> None:
    """Read the coordinator, and publish its reports through a disk outbox."""
    settings, stop = _begin("gateway")
    from hazecast_gateway.service import run_gateway

    run_gateway(settings, serial, stop)


@app.command(rich_help_panel=_PANEL)
def ingest() -> None:
    """Store the reports of all gateways, and keep hourly values up to date."""
    settings, stop = _begin("ingest")
    from hazecast_ingest.service import run_ingest

    run_ingest(settings, stop)


@app.command(rich_help_panel=_PANEL)
def forecaster() -> None:
    """Issue forecasts each hour, and retrain on a schedule."""
    settings, stop = _begin("forecaster")
    from hazecast_cli.runtime.supervisor import require_all_extras

    require_all_extras()
    from hazecast_forecaster.service import run_forecaster

    run_forecaster(settings, stop)


@app.command(rich_help_panel=_PANEL)
def api(port: _Port = 8000) -> None:
    """Serve the HTTP API."""
    settings, stop = _begin("api")
    from hazecast_api.service import run_api

    run_api(settings, port, stop)


@app.command(rich_help_panel=_PANEL)
def broker(port: Annotated[int, typer.Option(min=1, max=65535)] = DEFAULT_MQTT_PORT) -> None:
    """The embedded MQTT broker alone, on loopback."""
    from hazecast_cli.runtime.embedded_broker import run_broker

    run_broker(port, _begin("broker")[1])


@app.command(hidden=True)
def rehearse(models: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """For the demo: train on earlier data, and issue past forecasts."""
    settings, stop = _begin("rehearsal")
    from hazecast_forecaster.evaluation.hindcast import rehearse as run
    from hazecast_store.db.connect import open_database

    if not settings.demo:
        raise HazecastError("This would put made-up forecasts on record. Only `hazecast demo` runs it.")
    os.nice(5)
    run(open_database(settings), settings, models or [], utc_now(), stop)


@app.command(rich_help_panel=_PANEL)
def simulate(
    api_mode: Annotated[
        Literal["0", "1", "2"], typer.Option(help="The radio's AP. 0 is a factory-fresh radio.")
    ] = "2",
    explicit: Annotated[bool, typer.Option("--explicit", help="Send 0x91 frames, as with AO=1.")] = False,
    baud: Annotated[int | None, typer.Option(min=1200, help="Default: any speed will do.")] = None,
    unjoined: Annotated[int, typer.Option(min=0, help="How many nodes wait for `radio join`.")] = 0,
    interval: Annotated[
        Literal["5", "10", "30", "60", "300"], typer.Option(help="Seconds between reports.")
    ] = "30",
    backlog_hours: Annotated[
        int, typer.Option(min=0, max=720, help="Past hours that the nodes still hold.")
    ] = 3,
    fault: Annotated[
        list[str] | None, typer.Option(help=f"{', '.join(get_args(FaultName))}. Repeat it.")
    ] = None,
    link: Annotated[Path | None, typer.Option(help="Make the serial port at this path.")] = None,
    with_gateway: Annotated[bool, typer.Option("--with-gateway", help="Also run a gateway on it.")] = False,
) -> None:
    """A simulated radio network alone. Prints its serial port."""
    from hazecast_cli.runtime.supervisor import Supervisor
    from hazecast_simulator.data.synthetic_city import made_up_city
    from hazecast_simulator.radio.coordinator import Coordinator
    from hazecast_simulator.sensor_node import nodes_for

    if not set(fault or ()) <= set(get_args(FaultName)):
        raise HazecastError(f"A fault is one of: {', '.join(get_args(FaultName))}.")
    settings, stop = _begin("simulator")
    hour = hour_start(utc_now(), settings.timezone)
    city = made_up_city(hour - backlog_hours * HOUR, hour + 60 * DAY, settings.timezone)
    nodes, mode = nodes_for(city, int(interval)), cast(Literal[0, 1, 2], int(api_mode))
    faults = cast(list[FaultName], fault or [])
    with closing(
        Coordinator(nodes, mode, explicit=explicit, baud=baud, unjoined=unjoined, rehearse=faults, path=link)
    ) as radio:
        print(radio.port, flush=True)
        note(f"Simulated data. Read it with: hazecast up --serial {radio.port}")
        for place, node in zip(city, nodes, strict=True):
            note(f"  node {node.address} plays {place.id}")
        with ThreadPoolExecutor(1) as threads, closing(Supervisor(os.environ)) as supervisor:
            running = threads.submit(radio.run, stop)
            try:
                if with_gateway:
                    supervisor.start("gateway", "--serial", radio.port)
                while not (stop.wait(0.5) or running.done()):
                    supervisor.check()
            finally:
                stop.set()
        running.result()
