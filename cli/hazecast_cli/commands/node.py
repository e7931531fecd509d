"""Commands for nodes: where each stands, what it sends, and whether it works."""

from typing import TYPE_CHECKING, Annotated

import typer

from hazecast.errors import HazecastError
from hazecast.identifiers import node_address, printable
from hazecast.measurements.flags import Grade
from hazecast.payloads import Format, PayloadSpec
from hazecast.payloads.channel_map import Channel
from hazecast.times import EARLIEST, LATEST
from hazecast_cli.commands import node_calibrate
from hazecast_cli.output import AsJson, print_rows
from hazecast_cli.session import Address, Session, Since, changing, reading

if TYPE_CHECKING:
    from hazecast_store.services.nodes import Move

app = typer.Typer()
node_app = typer.Typer(no_args_is_help=True)
app.add_typer(node_app, name="node")

Payload = Annotated[Format | None, typer.Option(help="Not needed for hazecast, pms5003 and sds011.")]
Channels = Annotated[
    list[str] | None,
    typer.Option(
        "--channel", help="What an LPP channel, a name or a pin holds: 1=pm25, AD0=co*0.05-1.2. Repeat it."
    ),
]
_Interval = Annotated[
    int | None,
    typer.Option(
        min=0, max=86_400, help="Seconds between its reports. 0 goes back to what they carry or imply."
    ),
]
_Grade = Annotated[Grade | None, typer.Option(help="A node is a sensor unless it is set to reference.")]
_LISTED = ("address", "station", "online", "last_seen", "battery_v", "signal_dbm", "simulated")


def payload_spec(form: Format | None, channels: list[str] | None) -> PayloadSpec | None:
    if (channels and form not in ("lpp", "waspmote", "text", "pins")) or (form == "pins" and not channels):
        raise HazecastError("--channel goes with --payload lpp, waspmote, text or pins, and pins needs it.")
    if len(channels or ()) > 64:
        raise HazecastError("A node has at most 64 channels. Leave some out.")
    return PayloadSpec(format=form, channels=dict(map(Channel.parse, channels or ()))) if form else None


@node_app.command("list")
def list_nodes(as_json: AsJson = False) -> None:
    """List the nodes that were heard or placed, those to visit first. --json has routes and all counts."""
    from hazecast_store.services import network_health

    with reading() as desk:
        found = [
            (node, node.model_dump(mode="json"))
            for node in network_health.health(desk.connection, desk.settings, desk.by.now).nodes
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
    with changing() as desk:
        moved = nodes.move(desk.connection, address, station, desk.time(since), desk.by)
        nodes.configure(desk.connection, address, desk.by, payload=spec, interval_s=interval, grade=grade)
    _print_move(moved, since, desk)


@node_app.command()
def retire(address: Address, since: Since = None) -> None:
    """Take a node away from its station. Its readings stay, and later ones count for no station."""
    from hazecast_store.services import nodes

    with changing() as desk:
        moved = nodes.move(desk.connection, address, None, desk.time(since), desk.by)
    _print_move(moved, since, desk)


@node_app.command()
def swap(
    old: Address, new: Address, since: Since = None, payload: Payload = None, channels: Channels = None
) -> None:
    """Put a new node in the place of an old one.

    The station's series goes on, without the old calibration.
    """
    from hazecast_store.services import nodes

    spec = payload_spec(payload, channels)
    with changing() as desk:
        moved = nodes.swap(desk.connection, old, new, desk.time(since), desk.by)
        nodes.configure(desk.connection, new, desk.by, payload=spec)
    print(f"Node {node_address(old)} leaves {moved.station_id}. Any later placement of it stays.")
    _print_move(moved, since, desk)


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
    with changing() as desk:
        nodes.configure(desk.connection, address, desk.by, payload=spec, interval_s=interval, grade=grade)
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
    with changing() as desk:
        if end:
            nodes.end_maintenance(desk.connection, address, desk.time(until), desk.by)
            said = f"The maintenance ends at {desk.shown(desk.time(until))}."
        else:
            period = desk.time(since), desk.time(until) if until else None
            key = nodes.begin_maintenance(desk.connection, address, *period, printable(reason), desk.by)
            said = (
                f"In maintenance from {desk.shown(period[0])} until "
                f"{desk.shown(period[1]) or 'you add --end'}. "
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


def _print_move(moved: "Move", typed_since: str | None, desk: Session) -> None:
    from hazecast_store.tables import placements, readings

    since = desk.time(typed_since)
    print(f"Node {moved.node.address} is at {moved.station_id or 'no station'} from {desk.shown(since)} on.")
    for earlier in moved.ended:
        change = "is removed" if earlier.since >= since else "ends then"
        print(f"Its placement at {earlier.station_id} since {desk.shown(earlier.since)} {change}.")
    with reading() as now:
        first = readings.first_time(now.connection, moved.node.key, EARLIEST, LATEST)
        placed = placements.placements_of(now.connection, [moved.node.key])
    if first is None:
        print("No reading has come from this address yet.")
    elif len(placed) == 1 and not moved.ended and first < placed[0].since:
        print(f"It has earlier readings. If it stood there already, add --since {desk.shown(first)}")


node_app.command()(node_calibrate.calibrate)
node_app.command()(node_calibrate.calibrations)
