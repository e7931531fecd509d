"""The `rejected` command."""

from typing import Annotated

import typer

from hazecast_cli.output import AsJson, print_rows
from hazecast_cli.session import reading

app = typer.Typer()


@app.command()
def rejected(limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20, as_json: AsJson = False) -> None:
    """Messages that were kept but could not be stored as readings, newest first. --json shows them whole."""
    from hazecast_store.tables import rejected_messages as stored

    with reading() as session:
        rows = [
            {
                "received_at": session.format_time(each.received_at),
                "topic": each.topic,
                "node": each.node_address,
            }
            | {"reason": each.reason}
            | ({"content": each.content.decode(errors="backslashreplace")} if as_json else {})
            for each in stored.newest(session.connection, limit)
        ]
    print_rows(rows, as_json=as_json, if_empty="Nothing has been rejected.")
