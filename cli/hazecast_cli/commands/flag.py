"""Commands that flag periods by hand."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hazecast.errors import HazecastError
from hazecast.identifiers import printable
from hazecast.measurements.quantities import Pollutant, Weather
from hazecast.times import EARLIEST
from hazecast_cli.output import AsJson, print_rows
from hazecast_cli.session import changing, reading

if TYPE_CHECKING:
    from hazecast_store.tables.manual_flags import Kind

app = typer.Typer()
flag_app = typer.Typer(no_args_is_help=True)
app.add_typer(flag_app, name="flag", rich_help_panel="Files")

_Station = Annotated[str, typer.Argument(help="Its id.")]
_From = Annotated[
    str, typer.Option("--since", "--from", help="ISO 8601. Every hour that the period touches counts.")
]
_To = Annotated[str, typer.Option("--until", "--to")]
_Reason = Annotated[str, typer.Option(help="It is recorded with your name.")]
_Quantity = Annotated[Literal[Pollutant, Weather] | None, typer.Option(help="Default: all.")]


@flag_app.command("set")
def set_flag(
    station: _Station, since: _From, until: _To, reason: _Reason, quantity: _Quantity = None
) -> None:
    """Declare a station's values invalid for a period. They stay stored."""
    _mark("invalid", station, since, until, reason, quantity)


@flag_app.command()
def clear(station: _Station, since: _From, until: _To, reason: _Reason, quantity: _Quantity = None) -> None:
    """Declare a station's values valid for a period, whatever the checks or an earlier `set` say."""
    _mark("valid", station, since, until, reason, quantity)


@flag_app.command()
def revoke(key: Annotated[int, typer.Argument(min=1, max=2**31 - 1, help="From `flag list`.")]) -> None:
    """Take back a `set`, a `clear` or a period of maintenance. It stays on record."""
    from hazecast_store.tables import manual_flags

    with changing() as desk:
        if not manual_flags.revoke(desk.connection, key, desk.by.now):
            raise HazecastError(f"There is no mark {key} in force. `hazecast flag list` shows them.")
        desk.record(f"revoked the mark {key}")
    print(f"Mark {key} is revoked, and hourly values have followed.")


@flag_app.command("list")
def list_marks(as_json: AsJson = False) -> None:
    """What people have set and cleared, and periods of maintenance."""
    from hazecast_store.tables import manual_flags, nodes, stations

    with reading() as desk:
        names = {each.key: each.id for each in stations.list_all(desk.connection)}
        addresses = {each.key: each.address for each in nodes.list_all(desk.connection)}
        rows = [
            {
                "key": mark.key,
                "kind": mark.kind,
                "of": addresses.get(mark.node_key or 0) or names[mark.station_key or 0],
            }
            | {"quantity": mark.quantity, "since": desk.shown(mark.since), "until": desk.shown(mark.until)}
            | {"reason": mark.reason, "author": mark.author, "revoked_at": desk.shown(mark.revoked_at)}
            for mark in manual_flags.list_all(desk.connection)
        ]
    print_rows(rows, as_json=as_json, if_empty="Nobody has marked a period.")


@flag_app.command()
def summary(
    since: Annotated[str | None, typer.Option("--since", "--from", help="Default: all history.")] = None,
    until: Annotated[str | None, typer.Option("--until", "--to")] = None,
    as_json: AsJson = False,
) -> None:
    """Count the flagged hourly values, by station, quantity and flag."""
    from hazecast_store.tables import hourly_values, stations

    rows = []
    with reading() as desk:
        span = desk.time(since) if since else EARLIEST, desk.time(until)
        for station in stations.list_all(desk.connection):
            found = hourly_values.flagged(desk.connection, [station.key], *span)
            counts = Counter(
                (name, flag, name in hour.values) for _, _, hour in found for name, flag in hour.flags.items()
            )
            rows += [
                {
                    "station": station.id,
                    "quantity": name,
                    "flag": flag,
                    "still_valid": is_valid,
                    "hours": count,
                }
                for (name, flag, is_valid), count in sorted(counts.items())
            ]
    print_rows(rows, as_json=as_json, if_empty="No hourly value is flagged.")


def _mark(kind: "Kind", station_id: str, since: str, until: str, reason: str, quantity: _Quantity) -> None:
    from hazecast_store.tables import manual_flags, stations

    if not reason.strip():
        raise HazecastError("Give a --reason. It is the record of why values were changed.")
    with changing() as desk:
        station, period = stations.get(desk.connection, station_id), (desk.time(since), desk.time(until))
        key = manual_flags.add(
            desk.connection,
            manual_flags.ManualFlag(kind, None, station.key, quantity, *period, printable(reason), *desk.by),
        )
        what = (
            f"{quantity or 'all values'} at {station.id} {kind} from "
            f"{desk.shown(period[0])} until {desk.shown(period[1])}"
        )
        desk.record(f"declared {what}: {reason}")
    print(f"Declared {what}. `hazecast flag revoke {key}` takes it back.")
