"""The `report` command, which writes a compliance report to a file."""

from pathlib import Path
from typing import Annotated

import typer

from hazecast.atomic_write import whole_bytes
from hazecast.errors import HazecastError
from hazecast.i18n.catalog import ENGLISH, Language
from hazecast_api.reports.html import as_html
from hazecast_api.reports.reply import file_stem, report_reply
from hazecast_api.schemas.reports import Report
from hazecast_cli.output import note
from hazecast_cli.session import derive_pending_hours, reading
from hazecast_store.services import areas, compliance, stations
from hazecast_store.services.compliance import ComplianceReport

_SUFFIXES = (".html", ".xlsx", ".json")

app = typer.Typer()


@app.command()
def report(
    period: Annotated[
        str | None, typer.Argument(help="2026-03-01, 2026-03 or 2026. Default: yesterday.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="An .html, .xlsx or .json file. Default: air-quality-[PLACE-]PERIOD.html."),
    ] = None,
    station: Annotated[str | None, typer.Option(help="Default: the city and every station.")] = None,
    area: Annotated[str | None, typer.Option(help="A district. Default: the city.")] = None,
    language: Language = ENGLISH,
) -> None:
    """A day, month or year: daily AQI, good days, exceedances, percentiles and completeness."""
    if out is not None and out.suffix.lower() not in _SUFFIXES:
        raise HazecastError("End the name in --out with .html, .xlsx or .json.")
    if station and area:
        raise HazecastError("Give either --station or --area.")
    compliance_report = _make_report(period, station, area)
    period_name = compliance_report.period.name
    if not compliance_report.has_data:
        note(f"Warning: no station has a valid day in {period_name}.")
    reply = report_reply(compliance_report)
    path = out or Path(f"{file_stem(reply)}.html")
    with whole_bytes(path) as stream:
        stream.write(_file_content(reply, path.suffix.lower(), language))
    note(f"Wrote {path}")


def _make_report(typed_period: str | None, station_id: str | None, area_name: str | None) -> ComplianceReport:
    derive_pending_hours()
    with reading() as session:
        period = compliance.read_period(session.view, typed_period)
        if station_id:
            station = stations.get(session.connection, station_id)
            return compliance.report_of_station(session.view, station, period)
        return compliance.report_of_area(session.view, areas.get(session.connection, area_name), period)


def _file_content(reply: Report, suffix: str, language: Language) -> bytes:
    if suffix == ".xlsx":
        # This loads openpyxl, which the other forms do not need.
        from hazecast_api.reports.xlsx import as_workbook

        return as_workbook(reply, language)
    if suffix == ".json":
        return reply.model_dump_json().encode()
    return as_html(reply, language).encode()
