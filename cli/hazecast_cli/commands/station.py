"""Commands for stations and gateways, and what the gateways have sent."""

from typing import Annotated

import typer

from hazecast.errors import HazecastError
from hazecast.geo.station import checked_place
from hazecast_cli.output import AsJson, note, print_rows
from hazecast_cli.session import changing, reading

PANEL = "Network"
app = typer.Typer()
station_app = typer.Typer(no_args_is_help=True, help="Places where air is measured.")
app.add_typer(station_app, name="station", rich_help_panel=PANEL)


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
    with changing() as desk:
        station = stations.save(desk.connection, place)
        where = (
            "an unknown location" if station.latitude is None else f"{station.latitude}, {station.longitude}"
        )
        desk.record(f"saved the station {station.id} at {where}")
    print(f"Station {station.id} is at {where}.")


@station_app.command("list")
def list_stations(as_json: AsJson = False) -> None:
    """List the stations."""
    from hazecast_store.tables import stations

    with reading() as desk:
        rows = [
            {k: v for k, v in vars(each).items() if k != "key"} for each in stations.every(desk.connection)
        ]
    print_rows(rows, as_json=as_json, if_empty="No stations yet. Add one with `hazecast station add`.")


@app.command(rich_help_panel=PANEL)
def gateways(
    forget: Annotated[
        str | None, typer.Option(metavar="ID", help="Remove one that is gone for good.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """The state of each gateway, and what became of its reports."""
    from hazecast_store.services import network_health
    from hazecast_store.tables import gateways as stored

    if forget is not None:
        with changing() as desk:
            if not (forget.isprintable() and stored.forget(desk.connection, forget)):
                raise HazecastError(f"There is no gateway {forget!r}. `hazecast gateways` lists them.")
            desk.record(f"forgot the gateway {forget}")
    with reading() as desk:
        found = network_health.health(desk.connection, desk.settings, desk.by.now).gateways
    shown = {"id", "online", "last_seen", "clock_skew_s", "nodes"}
    rows = [
        each.model_dump(mode="json")
        if as_json
        else each.model_dump(mode="json", include=shown) | dict(each.reports)
        for each in found
    ]
    print_rows(rows, as_json=as_json, if_empty="No gateway has sent a status yet.")
    for each in () if as_json else found:
        for fault in each.faults():
            note(f"{each.id}: {fault}")


@app.command(rich_help_panel=PANEL)
def rejected(limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20, as_json: AsJson = False) -> None:
    """Messages that were kept but could not be stored as readings, newest first. --json shows them whole."""
    from hazecast_store.tables import rejected_messages as stored

    with reading() as desk:
        rows = [
            {"received_at": desk.shown(each.received_at), "topic": each.topic, "node": each.node_address}
            | {"reason": each.reason}
            | ({"content": each.content.decode(errors="backslashreplace")} if as_json else {})
            for each in stored.newest(desk.connection, limit)
        ]
    print_rows(rows, as_json=as_json, if_empty="Nothing has been rejected.")
