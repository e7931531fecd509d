"""Commands that write files: exports, reports, and a table with its AQI."""

from pathlib import Path
from typing import Annotated

import typer

from hazecast.atomic_write import csv_file
from hazecast.csv_escape import BOM
from hazecast.errors import HazecastError
from hazecast.times import EARLIEST
from hazecast_cli.output import note, progress_bars
from hazecast_cli.session import reading

app = typer.Typer()


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    raw: Annotated[
        bool, typer.Option("--raw", help="Every reading of every node, in place of hourly values.")
    ] = False,
    station: Annotated[str | None, typer.Option(help="Only this station's hourly values.")] = None,
) -> None:
    """Write all hourly values, or all readings, as CSV that opens in Excel and imports back."""
    from hazecast_ingest.files import exporter as rows
    from hazecast_store.services import stations
    from hazecast_store.services.instruments import load_instruments
    from hazecast_store.tables import nodes

    if out.suffix.lower() in (".xlsx", ".xls") or (raw and station):
        raise HazecastError(
            "An export is CSV, and --station goes with hourly values. Change the name or the options."
        )
    first, *names = rows.RAW_HEADER if raw else rows.HOURLY_HEADER
    with reading() as session, csv_file(out, [BOM + first, *names]) as writer, progress_bars() as bars:
        connection, zone = session.connection, session.settings.timezone
        if raw:
            for node in bars.track(nodes.list_all(connection), description="Exporting"):
                writer.writerows(
                    rows.raw_rows(connection, load_instruments(connection, [node.key])[node.key], zone)
                )
        else:
            known = [stations.get(connection, station)] if station else stations.list_all(connection)
            for each in bars.track(known, description="Exporting"):
                writer.writerows(rows.hourly_rows(connection, each, EARLIEST, session.now, zone))
    note(f"Wrote {out}")
