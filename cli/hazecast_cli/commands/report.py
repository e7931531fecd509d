"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from hazecast.atomic_write import whole_bytes
from hazecast.errors import HazecastError
from hazecast.i18n.catalog import Language
from hazecast_cli.output import note
from hazecast_cli.session import reading

app = typer.Typer()


@app.command()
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
    from hazecast_store.services import stations

    if out and out.suffix.lower() not in (".html", ".xlsx", ".json"):
        raise HazecastError("End the name in --out with .html, .xlsx or .json.")
    with reading() as session:
        context = Context(session.connection, session.settings, session.now, session.settings.standard)
        chosen = figures.ReportPeriod.parse(period, context.local(context.now).date())
        known = (
            [stations.get(session.connection, station)] if station else stations.list_all(session.connection)
        )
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
