"""Commands that read or write users' files."""

import csv
import shutil
import sys
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hazecast.aqi import STANDARDS
from hazecast.aqi.standard import Language, StandardName
from hazecast.errors import HazecastError
from hazecast.settings import load_settings
from hazecast.times import EARLIEST, parse_zone, utc_now
from hazecast_cli.output import csv_file, note, print_error, progress_bars

if TYPE_CHECKING:
    from hazecast_ingest.importer import Outcome

app = typer.Typer()

_PANEL = "Files"
Encoding = Annotated[str, typer.Option(help="The text encoding, such as gb18030, cp1252 or utf-16.")]
Stamp = Annotated[Literal["start", "end"] | None, typer.Option(help="Which end of the hour a stamp marks.")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="For dates like 01/02/2024.")]
_SKIPS_SHOWN = 10
_PERIOD_NAMES = {"1h": "1 h mean", "8h": "8 h mean", "24h": "24 h mean", "nowcast": "NowCast"}


@app.command("import", rich_help_panel=_PANEL)
def import_files(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, .gz, .zip or folders.")],
    timezone: Annotated[
        str | None, typer.Option(help="The zone of the stamps. Default: the layout's.")
    ] = None,
    stamp: Stamp = None,
    station: Annotated[str | None, typer.Option(help="Store the file's one station under this id.")] = None,
    date_order: DateOrder = None,
    encoding: Encoding = "utf-8",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how each file is read, and store nothing.")
    ] = False,
) -> None:
    """Import history or station lists. Each file is stored whole or not at all."""
    from hazecast_ingest.files.history import ReadOptions
    from hazecast_ingest.files.sources import find_files
    from hazecast_ingest.hourly import refresh_hours
    from hazecast_ingest.importer import import_file
    from hazecast_store.database import StoreUnavailableError
    from hazecast_store.opening import open_database

    settings = load_settings()
    options = ReadOptions(parse_zone(timezone), stamp, station, date_order, encoding)
    files = find_files(paths)
    database = open_database(settings)
    failures = 0
    with progress_bars() as bars:
        for path in bars.track(files, description="Importing"):
            try:
                with database.write(lock="network") as connection:
                    outcome = import_file(connection, path, options, settings.timezone, utc_now())
                    if dry_run:
                        connection.rollback()
            except StoreUnavailableError:
                raise
            except (HazecastError, OSError) as error:
                print_error(f"{error}\nNothing from {path.name} was stored.")
                failures += 1
            else:
                _print_outcome(path, outcome, dry_run=dry_run)
            if not dry_run:
                refresh_hours(database, settings.timezone)
    if dry_run:
        print("This was a dry run: nothing was stored.")
    if failures:
        raise typer.Exit(1)


def _print_outcome(path: Path, outcome: "Outcome", *, dry_run: bool) -> None:
    counts = {
        "new": outcome.new_values,
        "corrected": outcome.corrected_values,
        "already stored": outcome.known_values,
        "out of range and left out of hourly values": outcome.impossible_values,
    }
    values = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    stations = (
        ", ".join(sorted(outcome.stations))
        if len(outcome.stations) < 4
        else f"{len(outcome.stations)} stations"
    )
    print(f"{path.name}: {stations}{f'; values: {values}' if values else ''}")
    for how in dict.fromkeys(outcome.understood_as):
        print(f"  read as {how.layout}" + (f"; {how.columns}" if dry_run and how.columns else ""))
    for skipped in outcome.skipped[:_SKIPS_SHOWN]:
        print(f"  skipped, as it holds no data that Hazecast knows: {skipped}")
    if len(outcome.skipped) > _SKIPS_SHOWN:
        print(f"  and {len(outcome.skipped) - _SKIPS_SHOWN} more")


@app.command(rich_help_panel=_PANEL)
def export(
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    raw: Annotated[
        bool, typer.Option("--raw", help="Every reading of every node, in place of hourly values.")
    ] = False,
) -> None:
    """Write all hourly values, or all readings, as CSV."""
    from hazecast_ingest import export as rows
    from hazecast_store import nodes, stations
    from hazecast_store.opening import open_database

    settings = load_settings()
    zone, header = settings.timezone, rows.RAW_HEADER if raw else rows.HOURLY_HEADER
    with (
        open_database(settings).read() as connection,
        csv_file(out, header) as writer,
        progress_bars() as bars,
    ):
        if raw:
            for node in bars.track(nodes.every(connection), description="Exporting"):
                writer.writerows(rows.raw_rows(connection, node, zone))
        else:
            for station in bars.track(stations.every(connection), description="Exporting"):
                writer.writerows(rows.hourly_rows(connection, station, EARLIEST, utc_now(), zone))
    note(f"Wrote {out}")


@app.command(rich_help_panel=_PANEL)
def aqi(
    file: Annotated[Path, typer.Argument(help="A table with columns such as pm25, pm10, co or 'o3 (ppb)'.")],
    standard: Annotated[StandardName, typer.Option()],
    daily: Annotated[bool, typer.Option("--daily", help="Rows are days, not hours.")] = False,
    language: Annotated[Language, typer.Option(help="Of the category.")] = "en",
    encoding: Encoding = "utf-8",
) -> None:
    """Print a table of concentrations with aqi, category and primary added. Rows are independent."""
    from hazecast_ingest.files.aqi_rows import AqiTable

    table = AqiTable(file, STANDARDS[standard], daily=daily, encoding=encoding)
    # Nothing is printed until every row is read, so that an error leaves no half table behind.
    with SpooledTemporaryFile(10_000_000, "w+", encoding="utf-8", newline="") as spool:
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
