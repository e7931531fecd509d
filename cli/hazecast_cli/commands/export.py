"""Commands that write files: exports, reports, and a table with its AQI."""

import csv
import shutil
import sys
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Annotated

import typer

from hazecast.aqi import STANDARDS
from hazecast.aqi.standard import Language, StandardName
from hazecast.csv_escape import BOM
from hazecast.errors import HazecastError
from hazecast.times import EARLIEST
from hazecast_cli.commands.imports import PANEL, Encoding
from hazecast_cli.output import csv_file, note, progress_bars, whole_bytes
from hazecast_cli.session import reading

app = typer.Typer()

_PERIOD_NAMES = {"1h": "1 h mean", "8h": "8 h mean", "24h": "24 h mean", "nowcast": "NowCast"}


@app.command(rich_help_panel=PANEL)
def export(
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    raw: Annotated[
        bool, typer.Option("--raw", help="Every reading of every node, in place of hourly values.")
    ] = False,
    station: Annotated[str | None, typer.Option(help="Only this station's hourly values.")] = None,
) -> None:
    """Write all hourly values, or all readings, as CSV that opens in Excel and imports back."""
    from hazecast_ingest.files import exporter as rows
    from hazecast_ingest.hourly.recompute import instruments
    from hazecast_store.tables import nodes, stations

    if out.suffix.lower() in (".xlsx", ".xls") or (raw and station):
        raise HazecastError(
            "An export is CSV, and --station goes with hourly values. Change the name or the options."
        )
    first, *names = rows.RAW_HEADER if raw else rows.HOURLY_HEADER
    with reading() as desk, csv_file(out, [BOM + first, *names]) as writer, progress_bars() as bars:
        connection, zone = desk.connection, desk.settings.timezone
        if raw:
            for node in bars.track(nodes.every(connection), description="Exporting"):
                writer.writerows(
                    rows.raw_rows(connection, instruments(connection, [node.key])[node.key], zone)
                )
        else:
            known = [stations.get(connection, station)] if station else stations.every(connection)
            for each in bars.track(known, description="Exporting"):
                writer.writerows(rows.hourly_rows(connection, each, EARLIEST, desk.by.now, zone))
    note(f"Wrote {out}")


@app.command(rich_help_panel=PANEL)
def report(
    period: Annotated[
        str | None, typer.Argument(help="2026-03-01, 2026-03 or 2026. Default: yesterday.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="An .html, .xlsx or .json file. Default: air-quality-PERIOD.html.")
    ] = None,
    station: Annotated[str | None, typer.Option(help="Default: the city and every station.")] = None,
    language: Language = "en",
) -> None:
    """A day, month or year: daily AQI, good days, exceedances, percentiles and completeness."""
    from hazecast_api.context import Context
    from hazecast_api.reports import figures, layout
    from hazecast_store.tables import stations

    if out and out.suffix.lower() not in (".html", ".xlsx", ".json"):
        raise HazecastError("End the name in --out with .html, .xlsx or .json.")
    with reading() as desk:
        context = Context(desk.connection, desk.settings, desk.by.now, desk.settings.standard)
        chosen = figures.Period.parse(period, context.local(context.now).date())
        known = [stations.get(desk.connection, station)] if station else stations.every(desk.connection)
        made = figures.make_report(context, known, chosen, with_city=not station)
    if not any(day.values for place in made.places for day in place.days):
        note(f"Warning: no station has a valid day in {made.period}.")
    out = out or Path(f"air-quality-{made.period}.html")
    with whole_bytes(out) as stream:
        if out.suffix.lower() == ".xlsx":
            stream.write(layout.as_workbook(made, language))
        else:
            stream.write(
                (
                    made.model_dump_json()
                    if out.suffix.lower() == ".json"
                    else layout.as_html(made, language)
                ).encode()
            )
    note(f"Wrote {out}")


@app.command(rich_help_panel=PANEL)
def aqi(
    file: Annotated[Path, typer.Argument(help="A table with columns such as pm25, pm10, co or 'o3 (ppb)'.")],
    standard: Annotated[StandardName, typer.Option()],
    daily: Annotated[bool, typer.Option("--daily", help="Rows are days, not hours.")] = False,
    language: Annotated[Language, typer.Option(help="Of the category.")] = "en",
    encoding: Encoding = None,
) -> None:
    """Print a table of concentrations with aqi, category and primary added. Rows are independent."""
    from hazecast_ingest.files.aqi_calculator import AqiTable
    from hazecast_ingest.files.formats.archives import first_source

    # Nothing is printed until every row is read, so that an error leaves no half table behind.
    with (
        first_source(file) as source,
        SpooledTemporaryFile(10_000_000, "w+", encoding="utf-8", newline="") as spool,
    ):
        table = AqiTable(source, STANDARDS[standard], daily=daily, encoding=encoding)
        csv.writer(spool, lineterminator="\n").writerows(table.rows(language))
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout)
    peak = {True: "highest ", False: ""}
    columns = (
        f"{name} as the {peak[daily and period != '24h']}{_PERIOD_NAMES[period]}"
        for name, period, *_ in table.columns
    )
    note(f"Read {', '.join(columns)}.")
    if unread := table.unread():
        note(f"Not read: {', '.join(unread)}.")
    note(f"Rows: {', '.join(f'{count} {status}' for status, count in table.statuses.items()) or 'none'}.")
