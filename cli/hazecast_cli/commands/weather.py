"""Commands that bring in weather from outside."""

from pathlib import Path
from typing import Annotated

import typer

from hazecast.geo.station import CITY_KEY
from hazecast.measurements.weather import CREDITS, OPEN_METEO
from hazecast.settings.loader import load_settings
from hazecast.times import local_text, parse_time, parse_zone, utc_now
from hazecast_cli.file_options import DateOrderOption, EncodingOption, StampOption

app = typer.Typer()
weather_app = typer.Typer(no_args_is_help=True)
app.add_typer(weather_app, name="weather", rich_help_panel="Forecasts")


@weather_app.command()
def fetch(
    past_days: Annotated[int, typer.Option(min=0, max=92, help="Days of past weather to get too.")] = 1,
) -> None:
    """Get the weather from Open-Meteo now. A running ingest service does so every three hours."""
    from hazecast_ingest.weather.open_meteo import fetch_weather
    from hazecast_store.connect import open_database

    settings = load_settings()
    new = fetch_weather(open_database(settings), settings, utc_now, past_days)
    print(f"Stored {new:,} new hours. {CREDITS[OPEN_METEO]}")


@weather_app.command("import")
def import_weather(
    file: Annotated[
        Path, typer.Argument(help="Columns: time, weather quantities, and optionally station and issued_at.")
    ],
    issued_at: Annotated[str | None, typer.Option(help="When the forecast was issued. Default: now.")] = None,
    station: Annotated[str | None, typer.Option(help="Default: the whole city.")] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Of stamps without an offset. Default: the city's.")
    ] = None,
    stamp: StampOption = "start",
    date_order: DateOrderOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Store a weather forecast, an archive of them, or past weather: the whole file or nothing."""
    from hazecast_ingest.files.formats.archives import first_table_in
    from hazecast_ingest.files.options import ReadOptions
    from hazecast_ingest.weather.file_reader import read_weather
    from hazecast_store.connect import open_database
    from hazecast_store.services import stations
    from hazecast_store.tables import weather

    settings = load_settings()
    zone = settings.timezone
    options = ReadOptions(
        timezone=parse_zone(timezone), stamp=stamp, station=station, date_order=date_order, encoding=encoding
    )
    with first_table_in(file) as source:
        by_place = read_weather(
            source, options, parse_time(issued_at, zone) if issued_at else None, utc_now(), zone
        )
    with open_database(settings).write() as connection:
        keys = {name: CITY_KEY if name is None else stations.get(connection, name).key for name in by_place}
        new = sum(weather.add(connection, "file", keys[name], hours) for name, hours in by_place.items())
    every = [hour for hours in by_place.values() for hour in hours]
    first, last = (local_text(pick(hour.start for hour in every), zone) for pick in (min, max))
    print(f"Stored {new:,} new hours of {len(every):,}, which start from {first} to {last}.")
    if past := sum(hour.is_past for hour in every):
        print(f"{past:,} were over when they were issued, and count as past weather, not as a forecast.")
    print(f"Read: {', '.join(sorted({name for hour in every for name in hour.values})) or 'no value'}.")
