"""The `simulate` command."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

import typer

from hazecast.errors import HazecastError
from hazecast.times import DAY, HOUR, hour_start, utc_now
from hazecast_cli.output import note
from hazecast_cli.runtime.service_start import start_service
from hazecast_simulator.faults import FaultName

app = typer.Typer()


@app.command()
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
    from hazecast_simulator.radio.coordinator import SimulatedCoordinator
    from hazecast_simulator.sensor_node import nodes_for

    if not set(fault or ()) <= set(get_args(FaultName)):
        raise HazecastError(f"A fault is one of: {', '.join(get_args(FaultName))}.")
    settings, stop = start_service("simulator")
    hour = hour_start(utc_now(), settings.timezone)
    city = made_up_city(hour - backlog_hours * HOUR, hour + 60 * DAY, settings.timezone)
    nodes, mode = nodes_for(city, int(interval)), cast(Literal[0, 1, 2], int(api_mode))
    faults = cast(list[FaultName], fault or [])
    with closing(
        SimulatedCoordinator(
            nodes, mode, explicit=explicit, baud=baud, unjoined=unjoined, faults=faults, path=link
        )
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
