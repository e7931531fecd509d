"""Commands for warnings, operational alerts and their notices."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hazecast.alerts.lifecycle import AlertKind
from hazecast.errors import HazecastError
from hazecast.settings.loader import load_settings
from hazecast.times import utc_now
from hazecast_cli.output import AsJson, print_error, print_rows
from hazecast_cli.session import changing, reading

if TYPE_CHECKING:
    from hazecast_store.tables.alerts import Decision

app = typer.Typer()
warnings_app = typer.Typer(no_args_is_help=True)
notices_app = typer.Typer(no_args_is_help=True)
app.add_typer(warnings_app, name="warnings")
app.add_typer(notices_app, name="notices")

_Id = Annotated[int, typer.Argument(metavar="ID", help="From `warnings list`.")]
_Cleared = Annotated[bool, typer.Option("--all", help="Also those that have cleared.")]
_Level = Annotated[
    Literal["yellow", "orange", "red"] | None, typer.Option(help="Only if it is still at this level.")
]


@warnings_app.command("list")
def list_warnings(cleared: _Cleared = False, as_json: AsJson = False) -> None:
    """The proposals and their states. --json has the evidence."""
    _list("warning", cleared, as_json, "No warning is proposed.")


@warnings_app.command()
def confirm(key: _Id, level: _Level = None) -> None:
    """Make a proposal public as it stands, or bring a public warning up to date with it."""
    _decide(key, "confirm", level)


@warnings_app.command()
def dismiss(key: _Id, level: _Level = None) -> None:
    """Decline a proposal. It comes back only if its level changes."""
    _decide(key, "dismiss", level)


@warnings_app.command()
def withdraw(key: _Id) -> None:
    """Lift a public warning before its end."""
    _decide(key, "withdraw", None)


@app.command()
def alerts(cleared: _Cleared = False, as_json: AsJson = False) -> None:
    """Faults of the network and of the forecaster."""
    _list("operational", cleared, as_json, "No alert is open.")


@notices_app.command("list")
def list_notices(
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20, as_json: AsJson = False
) -> None:
    """The newest deliveries, and why any failed."""
    from hazecast_store.tables import notifications

    with reading() as session:
        rows = [
            each._asdict()
            | {
                "next_at": session.format_time(each.next_at),
                "delivered_at": session.format_time(each.delivered_at),
            }
            for each in notifications.newest(session.connection, limit)
        ]
    print_rows(rows, as_json=as_json, if_empty="No notice has been sent.")


@notices_app.command("test")
def test_channels(name: Annotated[str, typer.Argument(help="The channel's name.")]) -> None:
    """Send a test message to a channel."""
    from hazecast_ingest.notifications.messages import Notification
    from hazecast_ingest.notifications.senders import DeliveryError, send

    channels = {channel.name: channel for channel in load_settings().channels}
    if name not in channels:
        raise HazecastError(
            f"There is no channel {name!r}. hazecast.toml has: {', '.join(channels) or 'none'}."
        )
    try:
        send(
            channels[name],
            Notification("[Hazecast] Test 测试", "This channel works. 通道正常。", {"event": "test"}),
            utc_now(),
        )
    except DeliveryError as error:
        print_error(f"The channel {name} failed: {error}.")
        raise typer.Exit(1) from None
    print(f"The channel {name} took the message.")


def _list(kind: AlertKind, cleared: bool, as_json: bool, if_empty: str) -> None:
    from hazecast_api.context import Context
    from hazecast_api.routes.warnings import alert_reply
    from hazecast_store.tables import alerts as stored

    shown = (
        ["id", "state", "level", "public_level", "probability"]
        if kind == "warning"
        else ["id", "state", "rule"]
    )
    with reading() as session:
        context = Context(session.connection, session.settings, session.now, session.settings.standard)
        found = stored.page(session.connection, kind, 1000, None, cleared=cleared)
        found += [
            each
            for each in stored.published(session.connection, context.now)
            if each not in found and each.kind == kind
        ]
        rows = [alert_reply(each, context).model_dump(mode="json") for each in found]
    brief = [{name: row[name] for name in (*shown, "subject", "simulated", "text")} for row in rows]
    print_rows(rows if as_json else brief, as_json=as_json, if_empty=if_empty)


def _decide(key: int, decision: "Decision", level: _Level) -> None:
    from hazecast_store.tables import alerts as stored

    with changing("alerts") as session:
        alert = stored.decide(session.connection, key, decision, level, *session.actor)
    if decision == "dismiss":
        print(f"The proposal {key} is dismissed. It comes back if its level changes.")
    if alert.public:
        print(
            f"The {alert.public.level} warning {key} is public until {session.format_time(alert.public.until)}. "
            f"{alert.public.text}"
        )
    else:
        print(f"Warning {key} is not public.")
