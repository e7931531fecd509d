"""Weather from outside, by issue time. Forecasts stay as issued, so a backtest sees what was known when."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Executable, func, or_, select

from hazecast.measurements.quantities import WEATHER
from hazecast.measurements.weather import WeatherHour
from hazecast_store.db.bulk_insert import insert, insert_rows
from hazecast_store.db.column_types import to_cells
from hazecast_store.db.schema import weather


class StoredWeather(NamedTuple):
    start: datetime
    # Or CITY_KEY.
    station_key: int
    issued_at: datetime
    source: str
    # In the order of WEATHER.
    cells: list[float | None]


def add(connection: Connection, source: str, station_key: int, hours: Iterable[WeatherHour]) -> int:
    """Returns how many hours were new or, of past weather, corrected or completed."""
    forecasts: list[list[object]] = []
    past_hours: list[list[object]] = []
    for hour in (each for each in hours if each.values):
        row: list[object] = [hour.start, station_key, hour.issued_at, source, *to_cells(hour.values, WEATHER)]
        (past_hours if hour.is_past else forecasts).append(row)
    changed = insert_rows(connection, weather, forecasts)
    if past_hours:
        statement = insert(connection, weather)
        merged = {name: func.coalesce(statement.excluded[name], weather.c[name]) for name in WEATHER}
        differs = or_(*(value.is_distinct_from(weather.c[name]) for name, value in merged.items()))
        statement = statement.on_conflict_do_update(
            index_elements=weather.primary_key, set_=merged, where=differs
        )
        rows = [dict(zip(weather.columns.keys(), row, strict=True)) for row in past_hours]
        changed += len(connection.execute(statement.returning(weather.c.station_key), rows).all())
    return changed


def forecast(
    connection: Connection, start: datetime, end: datetime, issued_after: datetime
) -> list[StoredWeather]:
    """For the hours from `start`, what was issued by then. The oldest issue comes first."""
    column = weather.c
    query = select(weather).where(
        column.start >= start, column.start < end, column.issued_at > issued_after, column.issued_at <= start
    )
    return list(_stored(connection, query.order_by(column.issued_at, column.source)))


def past(connection: Connection, start: datetime, end: datetime) -> Iterator[StoredWeather]:
    """Each source's newest issue for each hour and place, oldest first. None is later than its hour's end."""
    column = weather.c
    rank = func.row_number().over(
        partition_by=(column.start, column.station_key, column.source), order_by=column.issued_at.desc()
    )
    ranked = select(weather, rank.label("rank")).where(column.start >= start, column.start < end).subquery()
    return _stored(
        connection, select(ranked).where(ranked.c.rank == 1).order_by(ranked.c.issued_at, ranked.c.source)
    )


def count_issued(connection: Connection, start: datetime) -> int:
    """The rows for the hours from `start` that were issued by then."""
    query = select(func.count()).where(weather.c.start >= start, weather.c.issued_at <= start)
    return connection.execute(query).scalar_one()


def newest_issue(
    connection: Connection, start: datetime, issued_by: datetime, source: str | None = None
) -> datetime | None:
    """Of the weather for hours from `start` on."""
    column = weather.c
    query = select(func.max(column.issued_at)).where(column.start >= start, column.issued_at <= issued_by)
    newest: datetime | None = connection.scalar(
        query if source is None else query.where(column.source == source)
    )
    return newest


def _stored(connection: Connection, query: Executable) -> Iterator[StoredWeather]:
    for start, station_key, issued_at, source, *cells in connection.execute(query):
        yield StoredWeather(start, station_key, issued_at, source, cells[: len(WEATHER)])
