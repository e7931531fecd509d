"""Weather from outside, by issue time. Forecasts stay as issued, so a backtest sees what was known when."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Boolean, Column, Connection, Executable, MetaData, Table, func, or_, select

from hazecast.measurements.quantities import WEATHER
from hazecast.measurements.weather import WeatherHour
from hazecast_store.db.bulk_insert import Insert, insert, insert_rows
from hazecast_store.db.column_types import to_cells
from hazecast_store.db.schema import weather

# A temporary table for the rows of a file. Filling it takes no lock, and moving them on is quick.
_STAGED = Table(
    "staged_weather",
    MetaData(),
    *(Column(column.name, column.type, primary_key=column.primary_key) for column in weather.columns),
    Column("is_past", Boolean),
    prefixes=["TEMPORARY"],
    sqlite_with_rowid=False,
)


class StoredWeather(NamedTuple):
    """One source's weather for one hour and place, as it was issued at one time."""

    start: datetime
    # This is CITY_KEY for weather that holds for the whole city.
    station_key: int
    issued_at: datetime
    source: str
    # The values, in the order of WEATHER.
    cells: list[float | None]


def add(connection: Connection, source: str, station_key: int, hours: Iterable[WeatherHour]) -> int:
    """Store the hours that have a value. Return how many were new, or corrected or completed past weather."""
    forecast_rows: list[list[object]] = []
    past_rows: list[list[object]] = []
    for hour in hours:
        if not hour.values:
            continue
        row = _row(source, station_key, hour)
        if hour.is_past:
            past_rows.append(row)
        else:
            forecast_rows.append(row)
    return insert_rows(connection, weather, forecast_rows) + _merge_rows(connection, past_rows)


def stage(connection: Connection, source: str, by_station_key: Mapping[int, Iterable[WeatherHour]]) -> None:
    """Prepare many hours for `add_staged`, on a fresh connection that never goes back to the pool."""
    connection.detach()
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN")
    _STAGED.create(connection)
    for station_key, hours in by_station_key.items():
        rows = [[*_row(source, station_key, hour), hour.is_past] for hour in hours if hour.values]
        insert_rows(connection, _STAGED, rows)
    connection.commit()


def add_staged(connection: Connection) -> int:
    """Store the staged hours as `add` would, and return the same count."""
    names = weather.columns.keys()
    rows = select(*(_STAGED.c[name] for name in names))
    forecasts = insert(connection, weather).from_select(names, rows.where(~_STAGED.c.is_past))
    past_hours = insert(connection, weather).from_select(names, rows.where(_STAGED.c.is_past))
    count = 0
    for statement in (forecasts.on_conflict_do_nothing(), _merging(past_hours)):
        count += connection.execute(statement.execution_options(preserve_rowcount=True)).rowcount
    return count


def _row(source: str, station_key: int, hour: WeatherHour) -> list[object]:
    return [hour.start, station_key, hour.issued_at, source, *to_cells(hour.values, WEATHER)]


def _merging(statement: Insert) -> Insert:
    """Make an insert put its values over those of stored rows, where that changes anything."""
    merged = {name: func.coalesce(statement.excluded[name], weather.c[name]) for name in WEATHER}
    differs = or_(*(value.is_distinct_from(weather.c[name]) for name, value in merged.items()))
    return statement.on_conflict_do_update(index_elements=weather.primary_key, set_=merged, where=differs)


def _merge_rows(connection: Connection, rows: Sequence[Sequence[object]]) -> int:
    """Insert rows, or put their values over those of stored ones. Return how many rows changed."""
    if not rows:
        return 0
    statement = _merging(insert(connection, weather))
    column_names = weather.columns.keys()
    parameters = [dict(zip(column_names, row, strict=True)) for row in rows]
    return len(connection.execute(statement.returning(weather.c.station_key), parameters).all())


def forecast(
    connection: Connection, start: datetime, end: datetime, issued_after: datetime
) -> list[StoredWeather]:
    """Return the weather for [start, end) that had been issued by `start`, the oldest issue first."""
    column = weather.c
    query = select(weather).where(
        column.start >= start, column.start < end, column.issued_at > issued_after, column.issued_at <= start
    )
    return list(_read(connection, query.order_by(column.issued_at, column.source)))


def past(connection: Connection, start: datetime, end: datetime) -> Iterator[StoredWeather]:
    """Yield each source's newest issue for each hour and place in [start, end), the oldest issue first.

    No stored issue is later than the end of its hour, so all of this was known by `end`.
    """
    column = weather.c
    rank = func.row_number().over(
        partition_by=(column.start, column.station_key, column.source), order_by=column.issued_at.desc()
    )
    ranked = select(weather, rank.label("rank")).where(column.start >= start, column.start < end).subquery()
    newest = select(*(ranked.c[stored.name] for stored in weather.columns)).where(ranked.c.rank == 1)
    return _read(connection, newest.order_by(ranked.c.issued_at, ranked.c.source))


def count_issued(connection: Connection, start: datetime) -> int:
    """Count the rows for the hours from `start` on that had been issued by then."""
    query = select(func.count()).where(weather.c.start >= start, weather.c.issued_at <= start)
    return connection.execute(query).scalar_one()


def newest_issue(
    connection: Connection, start: datetime, issued_by: datetime, source: str | None = None
) -> datetime | None:
    """Return the newest issue time, up to `issued_by`, of any weather for the hours from `start` on."""
    column = weather.c
    query = select(func.max(column.issued_at)).where(column.start >= start, column.issued_at <= issued_by)
    if source is not None:
        query = query.where(column.source == source)
    newest: datetime | None = connection.scalar(query)
    return newest


def _read(connection: Connection, query: Executable) -> Iterator[StoredWeather]:
    """Run a query that selects the table's columns in their order."""
    for start, station_key, issued_at, source, *cells in connection.execute(query):
        yield StoredWeather(start, station_key, issued_at, source, cells)
