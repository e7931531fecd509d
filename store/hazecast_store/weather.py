"""Weather from outside, by issue time. Nothing is overwritten, so a backtest can see what was known when."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Executable, func, select

from hazecast.quantities import WEATHER
from hazecast.weather import WeatherHour
from hazecast_store.columns import to_cells
from hazecast_store.schema import weather
from hazecast_store.statements import insert_rows


class StoredWeather(NamedTuple):
    start: datetime
    # Or stations.CITY_KEY.
    station_key: int
    issued_at: datetime
    source: str
    # In the order of WEATHER.
    cells: list[float | None]


def add(connection: Connection, source: str, station_key: int, hours: Iterable[WeatherHour]) -> int:
    """Returns how many hours were new."""
    rows = [
        [each.start, station_key, each.issued_at, source, *to_cells(each.values, WEATHER)]
        for each in hours
        if each.values
    ]
    return insert_rows(connection, weather, rows)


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
    """The newest issue for each hour and place. No stored issue is later than the end of its hour."""
    column = weather.c
    rank = func.row_number().over(
        partition_by=(column.start, column.station_key), order_by=(column.issued_at.desc(), column.source)
    )
    ranked = select(weather, rank.label("rank")).where(column.start >= start, column.start < end).subquery()
    return _stored(connection, select(ranked).where(ranked.c.rank == 1))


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
