"""Reading a table of weather: forecasts, an archive of them, or past hours."""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import WEATHER, Quantity
from hazecast.measurements.sampling_interval import is_daily
from hazecast.measurements.weather import WeatherHour, checked_hour
from hazecast.times import HOUR
from hazecast_ingest.files.columns.number_parser import NumberParser
from hazecast_ingest.files.columns.value_parser import FlaggedValue, ValueParser
from hazecast_ingest.files.formats.find_header import open_table
from hazecast_ingest.files.formats.table_source import TableSource
from hazecast_ingest.files.headings.heading import Header
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.timestamps.date_parser import TimestampParser
from hazecast_ingest.files.timestamps.localize import Localizer

MAX_ROWS = 2_000_000
_TIME_KEYS = ("start", "time", "datetime")
_QUANTITY_BY_KEY: dict[str, Quantity] = {name.replace("_", ""): name for name in WEATHER}


def read_weather(
    source: TableSource, options: ReadOptions, issued_at: datetime | None, now: datetime, city_zone: ZoneInfo
) -> dict[str | None, list[WeatherHour]]:
    """By station id, with None for the whole city. Without an issue time, it is issued now."""
    expected = f"a column named time, and one or more of {', '.join(WEATHER)}"
    table = open_table(source, _is_header, expected, options.encoding)
    positions = {
        at: name for key, name in _QUANTITY_BY_KEY.items() if (at := table.find_column(key)) is not None
    }
    numbers = NumberParser(table, list(positions))
    try:
        measures = {
            at: ValueParser(table.headings[at].text, name, table.headings[at].unit, numbers)
            for at, name in positions.items()
        }
    except HazecastError as error:
        raise table.error(table.header_line, error) from None
    time_at, issue_at, station_at = (
        table.find_column(*_TIME_KEYS),
        table.find_column("issuedat"),
        table.find_column("station"),
    )
    assert time_at is not None  # the header has one
    if (issue_at is not None and issued_at) or (station_at is not None and options.station):
        raise HazecastError(
            f"{source.name} has a column for what --issued-at or --station gives. Leave out the option."
        )
    wall_times = {
        at: lru_cache(10_000)(TimestampParser(table, at, options.date_order).parse)
        for at in (time_at, issue_at)
        if at is not None
    }
    zoner = Localizer(options.timezone or city_zone)

    def hours() -> Iterator[tuple[int, str | None, WeatherHour]]:
        for count, (line, cells) in enumerate(table.rows()):
            try:
                if count == MAX_ROWS:
                    raise HazecastError(f"the file is over the limit of {MAX_ROWS:,} rows. Split it.")
                station = options.station if station_at is None else cells[station_at].strip() or None
                issued = (
                    issued_at or now
                    if issue_at is None
                    else zoner.to_utc(wall_times[issue_at](cells[issue_at]), line)
                )
                start = zoner.to_utc(wall_times[time_at](cells[time_at]), (station, issued)) - HOUR * (
                    options.stamp == "end"
                )
                values = {
                    each.quantity: value
                    for at, each in measures.items()
                    if (value := each.parse(cells[at])) is not None and not isinstance(value, FlaggedValue)
                }
                yield line, station, checked_hour(start, issued, values, now, city_zone)
            except HazecastError as error:
                raise table.error(line, error) from None

    found: dict[str | None, dict[tuple[datetime, datetime], WeatherHour]] = {}
    for line, station, hour in hours():
        if found.setdefault(station, {}).setdefault(hour[:2], hour) != hour:
            raise table.error(
                line, "an earlier row gives other values for the same time and place. Keep one."
            )
    starts = [start for own in found.values() for start, _ in own]
    if not starts or is_daily(starts):
        raise HazecastError(
            f"{source.name} has no rows, or one a day. Give the weather for every hour, or every third."
        )
    return {station: list(own.values()) for station, own in found.items()}


def _is_header(header: Header) -> bool:
    return not header.keys.isdisjoint(_TIME_KEYS) and not header.keys.isdisjoint(_QUANTITY_BY_KEY)
