"""The commands that bring in weather from outside."""

from contextlib import closing
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from hazecast.measurements.weather import CREDITS, OPEN_METEO, WeatherByPlace
from hazecast.settings.loader import load_settings
from hazecast.times import local_text, parse_time, parse_zone, utc_now
from hazecast_cli.options.files import (
    DateOrderOption,
    EncodingOption,
    RainOption,
    StampOption,
    UnitOption,
)
from hazecast_cli.output import note_unread_sheet
from hazecast_cli.session import current_actor
from hazecast_ingest.files.formats.archives import first_table_in
from hazecast_ingest.files.options import ReadOptions, parse_unit_option
from hazecast_ingest.weather.fetch import fetch_weather
from hazecast_ingest.weather.file_reader import read_weather
from hazecast_store.connect import open_database
from hazecast_store.services import weather
from hazecast_store.services.weather import SavedWeather

# Open-Meteo's forecast API reaches back this far.
MAX_PAST_DAYS = 92

app = typer.Typer()
weather_app = typer.Typer(no_args_is_help=True)
app.add_typer(weather_app, name="weather", rich_help_panel="Forecasts")


@weather_app.command()
def fetch(
    past_days: Annotated[
        int, typer.Option(min=0, max=MAX_PAST_DAYS, help="Days of past weather to get too.")
    ] = 1,
) -> None:
    """Get the weather from Open-Meteo now. A running ingest service does so every three hours."""
    settings = load_settings()
    with closing(open_database(settings)) as database:
        new_hours = fetch_weather(database, settings, utc_now, past_days, current_actor())
    print(f"Stored {new_hours:,} new hours. {CREDITS[OPEN_METEO]}")


@weather_app.command("import")
def import_weather(
    file: Annotated[
        Path, typer.Argument(help="Columns: time, weather quantities, and optionally station and issued_at.")
    ],
    issued_at: Annotated[str | None, typer.Option(help="When the forecast was issued. Default: now.")] = None,
    station: Annotated[
        str | None, typer.Option(help="The station that it holds for. Default: the whole city.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="The zone of times without an offset. Default: the city's.")
    ] = None,
    stamp: StampOption = "start",
    date_order: DateOrderOption = None,
    encoding: EncodingOption = None,
    unit: UnitOption = None,
    rain: RainOption = None,
) -> None:
    """Store a weather forecast, an archive of them, or past weather: the whole file or nothing."""
    settings = load_settings()
    zone = settings.timezone
    options = ReadOptions(
        timezone=parse_zone(timezone),
        stamp=stamp,
        station=station,
        date_order=date_order,
        encoding=encoding,
        units=dict(map(parse_unit_option, unit or ())),
        rain=rain,
    )
    issue_time = parse_time(issued_at, zone) if issued_at else None
    with first_table_in(file, note_unread_sheet) as source:
        by_place, report = read_weather(source, options, issue_time, utc_now(), zone)
    with closing(open_database(settings)) as database:
        saved = weather.save_imported(database, current_actor(), by_place, file.name)
    _print_imported(by_place, saved, zone)
    print(
        f"Times mark the {stamp} of their hour, and are in {options.timezone or zone} if they have no offset."
    )
    if None in by_place:
        print("Rows that name no station hold for the whole city.")
    for sentence in report.describe_doubts():
        print(sentence)


def _print_imported(by_place: WeatherByPlace, saved: SavedWeather, zone: ZoneInfo) -> None:
    """Say what was read, so that a wrong zone or a missed column is noticed."""
    hours = [hour for place_hours in by_place.values() for hour in place_hours]
    first = local_text(min(hour.start for hour in hours), zone)
    last = local_text(max(hour.start for hour in hours), zone)
    print(f"Stored {saved.new_hours:,} new hours of {len(hours):,}, which start from {first} to {last}.")
    if saved.past_hours:
        print(
            f"{saved.past_hours:,} were over when they were issued, "
            "and count as past weather, not as a forecast."
        )
    quantities = sorted({name for hour in hours for name in hour.values})
    print(f"Read: {', '.join(quantities) or 'no value'}.")
