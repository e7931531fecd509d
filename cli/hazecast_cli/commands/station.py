"""Commands for stations and gateways, and what the gateways have sent."""

from typing import Annotated

import typer

from hazecast.geo.station import checked_place
from hazecast_cli.output import AsJson, print_rows
from hazecast_cli.session import changing, reading
from hazecast_store.tables import audit_log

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
    from hazecast_store.tables import stations

    place = checked_place(station_id, name, lat, lon)
    with changing() as session:
        station = stations.save(session.connection, place)
        where = (
            "an unknown location" if station.latitude is None else f"{station.latitude}, {station.longitude}"
        )
        audit_log.record(
            session.connection, session.actor.name, f"saved the station {station.id} at {where}", session.now
        )
    print(f"Station {station.id} is at {where}.")


@station_app.command("list")
def list_stations(as_json: AsJson = False) -> None:
    """List the stations."""
    from hazecast_store.tables import stations

    with reading() as session:
        rows = [
            {k: v for k, v in vars(each).items() if k != "key"}
            for each in stations.list_all(session.connection)
        ]
    print_rows(rows, as_json=as_json, if_empty="No stations yet. Add one with `hazecast station add`.")
