"""Commands for stations, nodes and what the gateways have sent."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from hazecast.errors import HazecastError
from hazecast.names import node_address
from hazecast.places import checked_place
from hazecast.settings import load_settings
from hazecast.times import LATEST, local_text, parse_time, utc_now
from hazecast_cli.output import AsJson, print_rows

_PANEL = "Network"
app = typer.Typer()
station_app = typer.Typer(no_args_is_help=True, help="Places where air is measured.")
node_app = typer.Typer(no_args_is_help=True, help="Radios with sensors, and where they stand.")
app.add_typer(station_app, name="station", rich_help_panel=_PANEL)
app.add_typer(node_app, name="node", rich_help_panel=_PANEL)

_Address = Annotated[str, typer.Argument(help="The 16 hex digits on the radio's label.")]
_Since = Annotated[
    str | None, typer.Option(help="ISO 8601, in the city's time unless it has an offset. Default: now.")
]


def _shown(moment: datetime | None, zone: ZoneInfo) -> str | None:
    return local_text(moment.replace(microsecond=0), zone) if moment else None


@station_app.command("add")
def add_station(
    station_id: Annotated[str, typer.Argument(metavar="ID")],
    name: Annotated[str | None, typer.Option(help="The name to show. Default: the id.")] = None,
    lat: Annotated[float | None, typer.Option(help="Degrees north.")] = None,
    lon: Annotated[float | None, typer.Option(help="Degrees east.")] = None,
) -> None:
    """Add a station, or change its name or coordinates."""
    from hazecast_store import stations
    from hazecast_store.opening import open_database

    place = checked_place(station_id, name, lat, lon)
    with open_database(load_settings()).write(lock="network") as connection:
        station = stations.save(connection, place)
    where = "an unknown location" if station.latitude is None else f"{station.latitude}, {station.longitude}"
    print(f"Station {station.id} is at {where}.")


@station_app.command("list")
def list_stations(as_json: AsJson = False) -> None:
    """List the stations."""
    from hazecast_store import stations
    from hazecast_store.opening import open_database

    with open_database(load_settings()).read() as connection:
        rows = [{k: v for k, v in vars(each).items() if k != "key"} for each in stations.every(connection)]
    print_rows(rows, as_json=as_json, if_empty="No stations yet. Add one with `hazecast station add`.")


@node_app.command("list")
def list_nodes(as_json: AsJson = False) -> None:
    """List the nodes that were heard or placed."""
    from hazecast_store import nodes
    from hazecast_store.opening import open_database

    settings, now = load_settings(), utc_now()
    with open_database(settings).read() as connection:
        radios = [node for node in nodes.every(connection) if not node.is_import]
        placements = nodes.placements_of(connection, [node.key for node in radios])
    current = {each.node_key: each for each in placements if each.since <= now < (each.until or LATEST)}
    rows = [
        {
            "address": node.address,
            "station": current[node.key].station_id if node.key in current else None,
            "since": _shown(current[node.key].since, settings.timezone) if node.key in current else None,
            "last_reading": _shown(node.last_observed_at, settings.timezone),
            "simulated": node.simulated,
        }
        for node in radios
    ]
    print_rows(rows, as_json=as_json, if_empty="No node has been heard or placed yet.")


@node_app.command()
def place(
    address: _Address, station: Annotated[str, typer.Argument(help="Its id.")], since: _Since = None
) -> None:
    """Put a node at a station from a time on. Hourly values follow, also into the past."""
    _move(address, station, since)


@node_app.command()
def retire(address: _Address, since: _Since = None) -> None:
    """Take a node away from its station. Its readings stay, and later ones count for no station."""
    _move(address, None, since)


def _move(typed_address: str, station_id: str | None, typed_since: str | None) -> None:
    from hazecast_ingest.hourly import refresh_hours
    from hazecast_store import nodes, stations
    from hazecast_store.opening import open_database

    settings, address = load_settings(), node_address(typed_address)
    zone = settings.timezone
    since = parse_time(typed_since, zone) if typed_since else utc_now().replace(microsecond=0)
    database = open_database(settings)
    with database.write(lock="network") as connection:
        station = stations.get(connection, station_id) if station_id is not None else None
        key = nodes.register(connection, {address: False})[address]
        is_first = not nodes.placements_of(connection, [key])
        ended = nodes.place(connection, key, station.key if station else None, since)
        if not station and not ended:
            raise HazecastError(
                f"Node {address} is at no station then. `hazecast node list` shows the nodes."
            )
        first = next(node.first_observed_at for node in nodes.every(connection) if node.key == key)
    refresh_hours(database, zone)
    print(f"Node {address} is at {station.id if station else 'no station'} from {_shown(since, zone)} on.")
    for earlier in ended:
        change = "is removed" if earlier.since >= since else "ends then"
        print(f"Its placement at {earlier.station_id} since {_shown(earlier.since, zone)} {change}.")
    if first is None:
        print("No reading has come from this address yet.")
    elif is_first and first < since:
        print(f"It has earlier readings. If it stood there already, add --since {_shown(first, zone)}")


@app.command(rich_help_panel=_PANEL)
def gateways(as_json: AsJson = False) -> None:
    """The latest status of each gateway."""
    from hazecast_store import gateways as stored
    from hazecast_store.opening import open_database

    settings = load_settings()
    with open_database(settings).read() as connection:
        statuses = stored.every(connection)
    rows = [
        {"id": name}
        | status.model_dump()
        | {"online": status.is_online_at(utc_now()), "sent_at": _shown(status.sent_at, settings.timezone)}
        for name, status in sorted(statuses.items())
    ]
    print_rows(rows, as_json=as_json, if_empty="No gateway has sent a status yet.")


@app.command(rich_help_panel=_PANEL)
def rejected(limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20, as_json: AsJson = False) -> None:
    """Messages that were kept but could not be stored as readings, newest first. --json shows them whole."""
    from hazecast_store import rejected as stored
    from hazecast_store.opening import open_database

    settings = load_settings()
    with open_database(settings).read() as connection:
        found = stored.newest(connection, limit)
    rows = [
        {
            "received_at": _shown(each.received_at, settings.timezone),
            "topic": each.topic,
            "node": each.node_address,
        }
        | {"reason": each.reason}
        | ({"content": each.content.decode(errors="backslashreplace")} if as_json else {})
        for each in found
    ]
    print_rows(rows, as_json=as_json, if_empty="Nothing has been rejected.")
