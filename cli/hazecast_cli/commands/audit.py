"""The `audit` command."""

from typing import Annotated

import typer

from hazecast_cli.output import AsJson, print_rows
from hazecast_cli.session import reading

app = typer.Typer()


@app.command()
def audit(limit: Annotated[int, typer.Option(min=1, max=1_000_000)] = 50, as_json: AsJson = False) -> None:
    """Who changed what, newest first."""
    from hazecast_store.tables import audit_log as stored

    with reading() as session:
        rows = [
            {"at": session.format_time(each.at), "author": each.author, "action": each.action}
            for each in stored.newest(session.connection, limit, with_proposals=True)
        ]
    print_rows(rows, as_json=as_json, if_empty="Nothing has been changed yet.")
