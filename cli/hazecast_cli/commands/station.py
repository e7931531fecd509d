"""The `station` commands, which add, change and list stations."""

from typing import Annotated

import typer

from hazecast_cli.output import AsJson, print_rows
from hazecast_cli.session import changing, reading
from hazecast_store.services import stations

app = typer.Typer()
station_app = typer.Typer(no_args_is_help=True)
app.add_typer(station_app, name="station")


@station_app.command("add")
def add_station(
    station_id: Annotated[str, typer.Argument(metavar="ID")],
    name: Annotated[str | None, typer.Option(help="The name to show. Default: the id.")] = None,
    lat: Annotated[float | None, typer.Option(help="Degrees north.")] = None,
    lon: Annotated[float | None, typer.Option(help="Degrees east.")] = None,
) -> None:
    """Add a station, or change its name or coordinates."""
    with changing() as session:
        station = stations.add_or_change(
            session.connection, station_id, session.actor, name=name, latitude=lat, longitude=lon
        )
    print(f"Station {station.id} is at {stations.describe_location(station)}.")


@station_app.command("list")
def list_stations(as_json: AsJson = False) -> None:
    """List the stations."""
    with reading() as session:
        every_station = stations.list_all(session.connection)
    rows = [
        {
            "id": station.id,
            "name": station.name,
            "latitude": station.latitude,
            "longitude": station.longitude,
            "simulated": station.simulated,
        }
        for station in every_station
    ]
    print_rows(rows, as_json=as_json, if_empty="No stations yet. Add one with `hazecast station add`.")
