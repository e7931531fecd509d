"""Commands for nodes: where each stands, what it sends, and whether it works."""

from typing import TYPE_CHECKING, Annotated

import typer

from hazecast.errors import HazecastError
from hazecast.identifiers import node_address, printable
from hazecast.measurements.flags import Grade
from hazecast.times import EARLIEST, LATEST
from hazecast_cli.commands import node_calibrate
from hazecast_cli.output import AsJson, print_rows
from hazecast_cli.payload_options import Channels, Payload, payload_spec
from hazecast_cli.session import Session, changing, reading

if TYPE_CHECKING:
    from hazecast_store.services.nodes import Move

app = typer.Typer()
node_app = typer.Typer(no_args_is_help=True)
app.add_typer(node_app, name="node")

Address = Annotated[str, typer.Argument(help="The 16 hex digits on the radio's label.")]
Since = Annotated[
    str | None, typer.Option(help="ISO 8601, in the city's time unless it has an offset. Default: now.")
]
_Interval = Annotated[
    int | None,
    typer.Option(
        min=0, max=86_400, help="Seconds between its reports. 0 goes back to what they carry or imply."
    ),
]
_Grade = Annotated[Grade | None, typer.Option(help="A node is a sensor unless it is set to reference.")]
_LISTED = ("address", "station", "online", "last_seen", "battery_v", "signal_dbm", "simulated")


@node_app.command("list")
def list_nodes(as_json: AsJson = False) -> None:
    """List the nodes that were heard or placed, those to visit first. --json has routes and all counts."""
    from hazecast_store.services import network_health

    with reading() as session:
        found = [
            (node, node.model_dump(mode="json"))
            for node in network_health.health(session.connection, session.settings, session.now).nodes
        ]
    rows = [
        fields
        if as_json
        else {name: fields[name] for name in _LISTED}
        | {"stored": node.reports.stored, "lost": node.reports.lost_on_air}
        | {
            "concerns": ", ".join(["in maintenance"] * node.in_maintenance + [*node.concerns]).replace(
                "_", " "
            )
        }
        for node, fields in found
    ]
    print_rows(rows, as_json=as_json, if_empty="No node has been heard or placed yet.")


@node_app.command()
def place(
    address: Address,
    station: Annotated[str, typer.Argument(help="Its id.")],
    since: Since = None,
    payload: Payload = None,
    channels: Channels = None,
    interval: _Interval = None,
    grade: _Grade = None,
) -> None:
    """Put a node at a station from a time on, or move it there. Hourly values follow, also into the past."""
    from hazecast_store.services import nodes

    spec = payload_spec(payload, channels)
    with changing() as session:
        moved = nodes.move(session.connection, address, station, session.parse_time(since), session.actor)
        nodes.configure(
            session.connection, address, session.actor, payload=spec, interval_s=interval, grade=grade
        )
    _print_move(moved, since, session)


@node_app.command()
def retire(address: Address, since: Since = None) -> None:
    """Take a node away from its station. Its readings stay, and later ones count for no station."""
    from hazecast_store.services import nodes

    with changing() as session:
        moved = nodes.move(session.connection, address, None, session.parse_time(since), session.actor)
    _print_move(moved, since, session)


@node_app.command()
def swap(
    old: Address, new: Address, since: Since = None, payload: Payload = None, channels: Channels = None
) -> None:
    """Put a new node in the place of an old one.

    The station's series goes on, without the old calibration.
    """
    from hazecast_store.services import nodes

    spec = payload_spec(payload, channels)
    with changing() as session:
        moved = nodes.swap(session.connection, old, new, session.parse_time(since), session.actor)
        nodes.configure(session.connection, new, session.actor, payload=spec)
    print(f"Node {node_address(old)} leaves {moved.station_id}. Any later placement of it stays.")
    _print_move(moved, since, session)


@node_app.command("set")
def set_node(
    address: Address,
    payload: Payload = None,
    channels: Channels = None,
    interval: _Interval = None,
    grade: _Grade = None,
) -> None:
    """Set a node's format, or its interval or grade for its whole history.

    A format applies to new payloads, and to those kept as undecodable. Stored readings never change, so try
    a scale with `radio watch` first, and leave out a wrong period with `node maintenance`.
    """
    from hazecast_store.services import nodes

    if not ((spec := payload_spec(payload, channels)) or grade or interval is not None):
        raise HazecastError("Say what to set, with --payload, --interval or --grade.")
    with changing() as session:
        nodes.configure(
            session.connection, address, session.actor, payload=spec, interval_s=interval, grade=grade
        )
    print("It is set.")


@node_app.command()
def maintenance(
    address: Address,
    since: Since = None,
    until: Annotated[str | None, typer.Option(help="Default: until you end it.")] = None,
    end: Annotated[bool, typer.Option("--end", help="End the running period, now or at --until.")] = False,
    reason: Annotated[str, typer.Option()] = "maintenance",
) -> None:
    """Leave a node's readings out of hourly values for a period.

    They stay stored, and it raises no alerts.
    """
    from hazecast_store.services import nodes

    if end and since:
        raise HazecastError("--end goes with --until, not with --since.")
    with changing() as session:
        if end:
            nodes.end_maintenance(session.connection, address, session.parse_time(until), session.actor)
            said = f"The maintenance ends at {session.format_time(session.parse_time(until))}."
        else:
            period = session.parse_time(since), session.parse_time(until) if until else None
            key = nodes.begin_maintenance(
                session.connection, address, *period, printable(reason), session.actor
            )
            said = (
                f"In maintenance from {session.format_time(period[0])} until "
                f"{session.format_time(period[1]) or 'you add --end'}. "
            )
            said += f"`hazecast flag revoke {key}` takes it back."
    print(said)


@node_app.command()
def check(
    address: Address,
    gateway: Annotated[str | None, typer.Option(help="Default: the one that last heard it.")] = None,
    api: Annotated[
        str | None, typer.Option(help="The API's URL. Default: where it says that it listens.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Follow a node's next report from its radio to the API, and give one verdict.

    It fails with exit code 1.
    """
    from hazecast_cli.commands.node_check import check_node

    if not check_node(node_address(address), gateway, api, as_json=as_json):
        raise typer.Exit(1)


def _print_move(moved: "Move", typed_since: str | None, session: Session) -> None:
    from hazecast_store.tables import placements, readings

    since = session.parse_time(typed_since)
    print(
        f"Node {moved.node.address} is at {moved.station_id or 'no station'} from {session.format_time(since)} on."
    )
    for earlier in moved.ended:
        change = "is removed" if earlier.since >= since else "ends then"
        print(f"Its placement at {earlier.station_id} since {session.format_time(earlier.since)} {change}.")
    with reading() as now:
        first = readings.first_time(now.connection, moved.node.key, EARLIEST, LATEST)
        placed = placements.placements_of(now.connection, [moved.node.key])
    if first is None:
        print("No reading has come from this address yet.")
    elif len(placed) == 1 and not moved.ended and first < placed[0].since:
        print(f"It has earlier readings. If it stood there already, add --since {session.format_time(first)}")


node_app.command()(node_calibrate.calibrate)
node_app.command()(node_calibrate.calibrations)
