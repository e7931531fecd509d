"""The `gateways` command."""

from typing import Annotated

import typer

from hazecast.errors import HazecastError
from hazecast_cli.output import AsJson, note, print_rows
from hazecast_cli.session import changing, reading
from hazecast_store.tables import audit_log

app = typer.Typer()


@app.command()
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
        with changing() as session:
            if not (forget.isprintable() and stored.forget(session.connection, forget)):
                raise HazecastError(f"There is no gateway {forget!r}. `hazecast gateways` lists them.")
            audit_log.record(
                session.connection, session.actor.name, f"forgot the gateway {forget}", session.now
            )
    with reading() as session:
        found = network_health.health(session.connection, session.settings, session.now).gateways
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
