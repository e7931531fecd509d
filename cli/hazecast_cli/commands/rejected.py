"""The `rejected` command, which lists the messages that could not be read."""

from typing import Annotated

import typer

from hazecast_cli.output import AsJson, print_rows
from hazecast_cli.session import reading
from hazecast_store.services import rejected_messages

app = typer.Typer()


@app.command()
def rejected(
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many messages to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List the messages that could not be stored as readings, newest first. --json shows their content."""
    with reading() as session:
        rejections = rejected_messages.newest(session.connection, limit)
    rows = []
    for rejection in rejections:
        row = {
            "received_at": session.format_time(rejection.received_at),
            "topic": rejection.topic,
            "node": rejection.node_address,
            "reason": rejection.reason,
        }
        if as_json:
            row["content"] = rejection.content.decode(errors="backslashreplace")
        rows.append(row)
    print_rows(rows, as_json=as_json, if_empty="Nothing has been rejected.")
