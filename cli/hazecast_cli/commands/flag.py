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
from hazecast_store.tables import audit_log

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

    with changing() as session:
        if not manual_flags.revoke(session.connection, key, session.now):
            raise HazecastError(f"There is no mark {key} in force. `hazecast flag list` shows them.")
        audit_log.record(session.connection, session.actor.name, f"revoked the mark {key}", session.now)
    print(f"Mark {key} is revoked, and hourly values have followed.")


@flag_app.command("list")
def list_marks(as_json: AsJson = False) -> None:
    """What people have set and cleared, and periods of maintenance."""
    from hazecast_store.services import stations
    from hazecast_store.tables import manual_flags, nodes

    with reading() as session:
        names = {each.key: each.id for each in stations.list_all(session.connection)}
        addresses = {each.key: each.address for each in nodes.list_all(session.connection)}
        rows = [
            {
                "key": mark.key,
                "kind": mark.kind,
                "of": addresses.get(mark.node_key or 0) or names[mark.station_key or 0],
            }
            | {
                "quantity": mark.quantity,
                "since": session.format_time(mark.since),
                "until": session.format_time(mark.until),
            }
            | {
                "reason": mark.reason,
                "author": mark.author,
                "revoked_at": session.format_time(mark.revoked_at),
            }
            for mark in manual_flags.list_all(session.connection)
        ]
    print_rows(rows, as_json=as_json, if_empty="Nobody has marked a period.")


@flag_app.command()
def summary(
    since: Annotated[str | None, typer.Option("--since", "--from", help="Default: all history.")] = None,
    until: Annotated[str | None, typer.Option("--until", "--to")] = None,
    as_json: AsJson = False,
) -> None:
    """Count the flagged hourly values, by station, quantity and flag."""
    from hazecast_store.services import stations
    from hazecast_store.tables import hourly_values

    rows = []
    with reading() as session:
        span = session.parse_time(since) if since else EARLIEST, session.parse_time(until)
        for station in stations.list_all(session.connection):
            found = hourly_values.flagged(session.connection, [station.key], *span)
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
    from hazecast_store.services import stations
    from hazecast_store.tables import manual_flags

    if not reason.strip():
        raise HazecastError("Give a --reason. It is the record of why values were changed.")
    with changing() as session:
        station, period = (
            stations.get(session.connection, station_id),
            (session.parse_time(since), session.parse_time(until)),
        )
        key = manual_flags.add(
            session.connection,
            manual_flags.ManualFlag(
                kind, None, station.key, quantity, *period, printable(reason), *session.actor
            ),
        )
        what = (
            f"{quantity or 'all values'} at {station.id} {kind} from "
            f"{session.format_time(period[0])} until {session.format_time(period[1])}"
        )
        audit_log.record(session.connection, session.actor.name, f"declared {what}: {reason}", session.now)
    print(f"Declared {what}. `hazecast flag revoke {key}` takes it back.")
