"""Reading a table of weather: one forecast, an archive of forecasts, or past hours."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import WEATHER, Quantity, Values, is_possible
from hazecast.measurements.sampling_interval import is_daily
from hazecast.measurements.weather import WeatherByPlace, WeatherHour, checked_hour
from hazecast.times import DAY, HOUR, local_text
from hazecast_ingest.files.checks.rain_totals import RAIN_REMEDY, Total, amounts_between, look_like_totals
from hazecast_ingest.files.columns.number_parser import NumberParser
from hazecast_ingest.files.columns.title_units import title_units
from hazecast_ingest.files.columns.unit_doubts import refuse_implausible_units, sample_of
from hazecast_ingest.files.columns.unit_precedence import choose_unit
from hazecast_ingest.files.columns.value_parser import FlaggedValue, ValueParser
from hazecast_ingest.files.formats.csv_table import Row, Table
from hazecast_ingest.files.formats.find_header import open_table
from hazecast_ingest.files.formats.table_source import TableSource
from hazecast_ingest.files.headings.heading import Header
from hazecast_ingest.files.options import RainKind, ReadOptions
from hazecast_ingest.files.read_report import ReadReport, SkipReason
from hazecast_ingest.files.timestamps.date_parser import TimestampParser
from hazecast_ingest.files.timestamps.localize import Localizer

MAX_ROWS = 2_000_000
# No hourly forecast reaches further, so a time beyond this has a wrong date.
MAX_LEAD = 60 * DAY
# A column's key is its heading in lower case, without spaces, underscores or a unit.
_TIME_KEYS = ("start", "time", "datetime")
_ISSUE_KEY = "issuedat"
_STATION_KEY = "station"
_QUANTITY_BY_KEY: dict[str, Quantity] = {name.replace("_", ""): name for name in WEATHER}
# An archive repeats each time for many issues and stations, so parsed times are remembered.
_REMEMBERED_TIMES = 10_000
# The assumed units, and the columns that have no heading, are judged by so many of the first rows.
_ROWS_JUDGED = 1_000


class WeatherFile(NamedTuple):
    """The weather that a file holds, and how it was read."""

    by_place: WeatherByPlace
    report: ReadReport


def read_weather(
    source: TableSource, options: ReadOptions, issued_at: datetime | None, now: datetime, city_zone: ZoneInfo
) -> WeatherFile:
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
    rows.check_columns(list(islice(table.rows(), _ROWS_JUDGED)))
    by_place = _read_rows(table, rows, now)
    starts = [hour.start for hours in by_place.values() for hour in hours]
    if not starts or is_daily(starts):
        raise HazecastError(
            f"{source.name} has no rows, or one a day. Give the weather for every hour, or every third."
        )
    return WeatherFile(_with_amounts_of_rain(by_place, options.rain, table.report), table.report)


def _with_amounts_of_rain(
    by_place: WeatherByPlace, kind: RainKind | None, report: ReadReport
) -> WeatherByPlace:
    """Turn running totals into amounts if the user says that they are totals, or else leave them out."""
    if kind == "amount":
        return by_place
    series_by_place = {place: _rain_by_series(hours) for place, hours in by_place.items()}
    mended = dict(by_place)
    for place, totals_by_series in series_by_place.items():
        if kind == "total":
            amounts = {series: _amounts(totals) for series, totals in totals_by_series.items()}
            report.warn("The precipitation is the growth of the file's total. The first hour has none.")
        elif look_like_totals([total.total_mm for total in totals] for totals in totals_by_series.values()):
            amounts = {}
            report.warn(f"The precipitation looks like a running total, and is left out. {RAIN_REMEDY}")
        else:
            continue
        mended[place] = [
            _with_rain(hour, amounts.get(_series_of(hour), {}).get(hour.start)) for hour in by_place[place]
        ]
    return mended


def _series_of(hour: WeatherHour) -> datetime | None:
    """Tell the forecasts of one place apart by their issue time. All past hours are one series."""
    return None if hour.is_past else hour.issued_at


def _rain_by_series(hours: Sequence[WeatherHour]) -> dict[datetime | None, list[Total]]:
    totals_by_series = defaultdict(list)
    for hour in hours:
        if "precipitation" in hour.values:
            totals_by_series[_series_of(hour)].append(Total(hour.start, hour.values["precipitation"]))
    return {series: sorted(totals) for series, totals in totals_by_series.items()}


def _amounts(totals: Sequence[Total]) -> dict[datetime, float]:
    """Return the rain of an hour at each time. A forecast for every third hour shares out each step's."""
    step = min((after.time - before.time for before, after in pairwise(totals)), default=HOUR)
    amounts = {time: amount / (step / HOUR) for time, amount in amounts_between(totals, step).items()}
    return {time: amount for time, amount in amounts.items() if is_possible("precipitation", amount)}


def _with_rain(hour: WeatherHour, amount_mm: float | None) -> WeatherHour:
    values: Values = {name: value for name, value in hour.values.items() if name != "precipitation"}
    if amount_mm is not None:
        values["precipitation"] = amount_mm
    return hour._replace(values=values)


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
            if first_given is not hour:
                table.report.skip_line(line, SkipReason.REPEAT)
        except HazecastError as error:
            raise table.error(line, error) from None
    return {station_id: list(hours.values()) for station_id, hours in by_place.items()}


class _RowParser:
    """Knows the columns of one table, and reads its rows."""

    def __init__(
        self, table: Table, options: ReadOptions, default_issued_at: datetime, city_zone: ZoneInfo
    ) -> None:
        self._table = table
        self._options = options
        self._default_issued_at = default_issued_at
        self._city_zone = city_zone
        self._localizer = Localizer(options.timezone or city_zone)
        self._value_parsers = _value_parsers(table, options)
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

    def check_columns(self, first_rows: Sequence[Row]) -> None:
        """Report the columns that are not read, and refuse one whose values do not fit its assumed unit."""
        table = self._table
        used_columns = {*self._value_parsers, *self._time_parsers, self.station_column}
        table.note_unread_columns(used_columns, first_rows)
        lines = [line for line, _ in first_rows]
        samples = {}
        for column, parser in self._value_parsers.items():
            if parser.quantity in table.report.assumed_units:
                values = table.parse_columns(lines, parser.parse, [cells[column] for _, cells in first_rows])
                samples[parser.quantity] = sample_of(values)
        refuse_implausible_units(table.source.name, samples)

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
        if start - now > MAX_LEAD:
            raise HazecastError(
                f"{local_text(start, self._city_zone)} is over {MAX_LEAD.days} days in the future. "
                "Correct the date, or check --date-order."
            )
        values = self._values(cells, line)
        # A running total may be more than can fall in an hour, so it is not held to that limit.
        total_mm = values.pop("precipitation", None) if self._options.rain == "total" else None
        hour = checked_hour(start, issued_at, values, now, self._city_zone)
        return hour if total_mm is None else _with_rain(hour, total_mm)

    def _written_time(self, cells: list[str], column: int) -> datetime:
        return self._time_parsers[column](cells[column])

    def _values(self, cells: list[str], line: int) -> Values:
        values: Values = {}
        for column, parser in self._value_parsers.items():
            value = parser.parse(cells[column])
            if isinstance(value, FlaggedValue):
                self._table.report.skip_line(line, SkipReason.INVALID_VALUE)
            elif value is not None:
                values[parser.quantity] = value
        return values


def _value_parsers(table: Table, options: ReadOptions) -> dict[int, ValueParser]:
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
            unit = choose_unit(
                quantity,
                stated_unit=heading.unit,
                option_units=options.units,
                layout_units={},
                title_units=title_units(table.title_lines),
                report=table.report,
            )
            parsers[column] = ValueParser(heading.text, quantity, unit, numbers)
    return parsers
