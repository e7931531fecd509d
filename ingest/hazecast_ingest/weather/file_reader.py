"""Reading a table of weather: one forecast, an archive of forecasts, or past hours."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import WEATHER, Quantity, Values
from hazecast.measurements.sampling_interval import is_daily
from hazecast.measurements.weather import WeatherByPlace, WeatherHour, checked_hour
from hazecast.times import HOUR
from hazecast_ingest.files.columns.number_parser import NumberParser
from hazecast_ingest.files.columns.value_parser import FlaggedValue, ValueParser
from hazecast_ingest.files.formats.csv_table import Table
from hazecast_ingest.files.formats.find_header import open_table
from hazecast_ingest.files.formats.table_source import TableSource
from hazecast_ingest.files.headings.heading import Header
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.timestamps.date_parser import TimestampParser
from hazecast_ingest.files.timestamps.localize import Localizer

MAX_ROWS = 2_000_000
# A column's key is its heading in lower case, without spaces, underscores or a unit.
_TIME_KEYS = ("start", "time", "datetime")
_ISSUE_KEY = "issuedat"
_STATION_KEY = "station"
_QUANTITY_BY_KEY: dict[str, Quantity] = {name.replace("_", ""): name for name in WEATHER}
# An archive repeats each time for many issues and stations, so parsed times are remembered.
_REMEMBERED_TIMES = 10_000


def read_weather(
    source: TableSource, options: ReadOptions, issued_at: datetime | None, now: datetime, city_zone: ZoneInfo
) -> WeatherByPlace:
    """Read and check a whole file. Rows without an issue time count as issued at `issued_at`, or else now."""
    expected = f"a column named time, and one or more of {', '.join(WEATHER)}"
    table = open_table(source, _is_header, expected, options.encoding)
    rows = _RowParser(table, options, issued_at or now, city_zone)
    repeats_issue = rows.issue_column is not None and issued_at is not None
    repeats_station = rows.station_column is not None and bool(options.station)
    if repeats_issue or repeats_station:
        raise HazecastError(
            f"{source.name} has a column for what --issued-at or --station gives. Leave out the option."
        )
    by_place = _read_rows(table, rows, now)
    starts = [hour.start for hours in by_place.values() for hour in hours]
    if not starts or is_daily(starts):
        raise HazecastError(
            f"{source.name} has no rows, or one a day. Give the weather for every hour, or every third."
        )
    return by_place


def _is_header(header: Header) -> bool:
    has_time = not header.keys.isdisjoint(_TIME_KEYS)
    has_weather = not header.keys.isdisjoint(_QUANTITY_BY_KEY)
    return has_time and has_weather


def _read_rows(table: Table, rows: "_RowParser", now: datetime) -> WeatherByPlace:
    """Read every row. A row may repeat an earlier one, but not contradict it."""
    by_place: dict[str | None, dict[tuple[datetime, datetime], WeatherHour]] = defaultdict(dict)
    for row_count, (line, cells) in enumerate(table.rows(), start=1):
        try:
            if row_count > MAX_ROWS:
                raise HazecastError(f"the file is over the limit of {MAX_ROWS:,} rows. Split it.")
            station_id = rows.station_id(cells)
            hour = rows.hour(cells, line, station_id, now)
            first_given = by_place[station_id].setdefault((hour.start, hour.issued_at), hour)
            if first_given != hour:
                raise HazecastError(
                    "an earlier row gives other values for the same time and place. Keep one."
                )
        except HazecastError as error:
            raise table.error(line, error) from None
    return {station_id: list(hours.values()) for station_id, hours in by_place.items()}


class _RowParser:
    """Knows the columns of one table, and reads its rows."""

    def __init__(
        self, table: Table, options: ReadOptions, default_issued_at: datetime, city_zone: ZoneInfo
    ) -> None:
        self._options = options
        self._default_issued_at = default_issued_at
        self._city_zone = city_zone
        self._localizer = Localizer(options.timezone or city_zone)
        self._value_parsers = _value_parsers(table)
        time_column = table.find_column(*_TIME_KEYS)
        assert time_column is not None, "_is_header asks for a time"
        self._time_column = time_column
        self.issue_column = table.find_column(_ISSUE_KEY)
        self.station_column = table.find_column(_STATION_KEY)
        self._time_parsers: dict[int, Callable[[str], datetime]] = {
            column: lru_cache(_REMEMBERED_TIMES)(TimestampParser(table, column, options.date_order).parse)
            for column in (time_column, self.issue_column)
            if column is not None
        }

    def station_id(self, cells: list[str]) -> str | None:
        """Return the station that a row holds for, or None if it holds for the whole city."""
        if self.station_column is None:
            return self._options.station
        return cells[self.station_column].strip() or None

    def hour(self, cells: list[str], line: int, station_id: str | None, now: datetime) -> WeatherHour:
        """Return the checked hour of a row."""
        # When the clocks go back, the localizer takes a time that a series repeats for the second of the two
        # hours. Issue times repeat on every row, so each line is a series of its own.
        issued_at = self._default_issued_at
        if self.issue_column is not None:
            issued_at = self._localizer.to_utc(self._written_time(cells, self.issue_column), line)
        series = (station_id, issued_at)
        stamp = self._localizer.to_utc(self._written_time(cells, self._time_column), series)
        start = stamp - HOUR if self._options.stamp == "end" else stamp
        return checked_hour(start, issued_at, self._values(cells), now, self._city_zone)

    def _written_time(self, cells: list[str], column: int) -> datetime:
        return self._time_parsers[column](cells[column])

    def _values(self, cells: list[str]) -> Values:
        values: Values = {}
        for column, parser in self._value_parsers.items():
            value = parser.parse(cells[column])
            if value is not None and not isinstance(value, FlaggedValue):
                values[parser.quantity] = value
        return values


def _value_parsers(table: Table) -> dict[int, ValueParser]:
    """Return, by column, a parser for each weather quantity that the table has."""
    quantities: dict[int, Quantity] = {}
    for key, quantity in _QUANTITY_BY_KEY.items():
        column = table.find_column(key)
        if column is not None:
            quantities[column] = quantity
    numbers = NumberParser(table, list(quantities))
    parsers = {}
    for column, quantity in quantities.items():
        heading = table.headings[column]
        with table.errors_at(table.header_line):
            parsers[column] = ValueParser(heading.text, quantity, heading.unit, numbers)
    return parsers
