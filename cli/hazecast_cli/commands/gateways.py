"""The `gateways` command, which shows the state of each gateway."""

from typing import Annotated

import typer

from hazecast.health.gateway import GatewayHealth
from hazecast_cli.output import AsJson, note, print_rows
from hazecast_cli.session import changing, reading
from hazecast_store.services import gateways, network_health

app = typer.Typer()

_TABLE_FIELDS = {"id", "online", "last_seen", "clock_skew_s", "nodes"}
_IF_EMPTY = "No gateway has sent a status yet."


@app.command("gateways")
def list_gateways(
    forget: Annotated[
        str | None, typer.Option(metavar="ID", help="Remove a gateway that is gone for good.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the state of each gateway, and what became of its reports."""
    if forget is not None:
        with changing() as session:
            gateways.forget(session.connection, forget, session.actor)
    with reading() as session:
        network = network_health.health(session.connection, session.settings, session.now)

    if as_json:
        rows = [gateway.model_dump(mode="json") for gateway in network.gateways]
        print_rows(rows, as_json=True, if_empty=_IF_EMPTY)
        return
    print_rows([_table_row(gateway) for gateway in network.gateways], as_json=False, if_empty=_IF_EMPTY)
    for gateway in network.gateways:
        for fault in gateway.faults():
            note(f"{gateway.id}: {fault.describe()}")


def _table_row(gateway: GatewayHealth) -> dict[str, object]:
    return gateway.model_dump(mode="json", include=_TABLE_FIELDS) | gateway.reports.model_dump()
