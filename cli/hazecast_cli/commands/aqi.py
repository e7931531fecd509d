"""The `aqi` command."""

import csv
import shutil
import sys
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Annotated

import typer

from hazecast.aqi import STANDARDS
from hazecast.aqi.standard import StandardName
from hazecast.i18n.catalog import Language
from hazecast_cli.commands.imports import Encoding
from hazecast_cli.output import note

app = typer.Typer()

_PERIOD_NAMES = {"1h": "1 h mean", "8h": "8 h mean", "24h": "24 h mean", "nowcast": "NowCast"}


@app.command()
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
