"""Hourly values of stations. They are derived from readings, and replaced whole."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, cast, delete, func, literal, or_, select

from hazecast.averaging import Flag, Hour
from hazecast.quantities import AMBIENT, POLLUTANTS, POSSIBLE_RANGE, Pollutant, Quantity, Values
from hazecast.times import EARLIEST, HOUR
from hazecast_store.columns import from_cells, to_cells
from hazecast_store.schema import hourly, readings, stations
from hazecast_store.statements import insert_rows

_HAS_POLLUTANT = or_(*(hourly.c[pollutant].is_not(None) for pollutant in POLLUTANTS))


class StoredHour(NamedTuple):
    start: datetime
    values: Values
    flags: dict[Quantity, Flag]


def clear(connection: Connection, station_key: int, start: datetime, end: datetime) -> None:
    connection.execute(delete(hourly).where(*_within(station_key, start, end)))


def add_hours(connection: Connection, station_key: int, hours: Mapping[datetime, Hour]) -> None:
    rows = [
        [station_key, start, _flags_text(flags), *to_cells(values, AMBIENT)]
        for start, (values, flags) in hours.items()
        if values or flags
    ]
    insert_rows(connection, hourly, rows)


def copy_whole_hours(
    connection: Connection, station_key: int, node_key: int, start: datetime, end: datetime
) -> bool:
    """For an import node whose every reading is one valid hour, so that there is nothing to average.

    If any reading in the range is not, this copies nothing and returns False.
    """
    time = readings.c.observed_at
    within = (readings.c.node_key == node_key, time >= start, time < end)
    unfit = or_(
        readings.c.interval_s != HOUR.seconds,
        *(~readings.c[name].between(*POSSIBLE_RANGE[name]) for name in AMBIENT),
    )
    exceptions = func.count() - func.count(time.distinct()) + func.count().filter(unfit)
    if connection.scalar(select(exceptions).where(*within)):
        return False
    rows = select(literal(station_key), time, *(readings.c[name] for name in AMBIENT)).where(*within)
    connection.execute(hourly.insert().from_select(["station_key", "start", *AMBIENT], rows))
    return True


def between(connection: Connection, station_key: int, start: datetime, end: datetime) -> Iterator[StoredHour]:
    """The hours that lie wholly in [start, end), oldest first."""
    query = select(hourly).where(*_within(station_key, start, end)).order_by(hourly.c.start)
    for _, hour_start, flags, *cells in connection.execute(query):
        pairs = dict(flag.split(":") for flag in flags.split()) if flags else {}
        yield StoredHour(hour_start, from_cells(cells, AMBIENT), pairs)


def table(
    connection: Connection, station_key: int, start: datetime, end: datetime
) -> list[tuple[float | None, ...]]:
    """Like `between`, for arrays: the hours since `start`, then a cell for each of AMBIENT."""
    query = select(hourly.c.start, *(hourly.c[name] for name in AMBIENT)).where(
        *_within(station_key, start, end)
    )
    return [((row[0] - start) // HOUR, *row[1:]) for row in connection.execute(query).all()]


def newest_start(connection: Connection) -> datetime | None:
    newest: datetime | None = connection.scalar(select(func.max(hourly.c.start)))
    return newest


def pollutant_extent(connection: Connection, until: datetime) -> tuple[datetime, datetime] | None:
    """The start of the first and the end of the last hour with a pollutant, among those ended by `until`."""
    starts = select(hourly.c.start).where(hourly.c.start <= until - HOUR, _HAS_POLLUTANT).limit(1)
    first = connection.scalar(starts.order_by(hourly.c.start))
    last = connection.scalar(starts.order_by(hourly.c.start.desc()))
    return None if first is None or last is None else (first, last + HOUR)


def latest_starts(
    connection: Connection, until: datetime, station_key: int | None = None
) -> dict[int, datetime]:
    """By station, the newest hour with a pollutant among those ended by `until`."""
    latest = select(hourly.c.start).where(*_within(stations.c.key, EARLIEST, until), _HAS_POLLUTANT)
    query = select(stations.c.key, latest.order_by(hourly.c.start.desc()).limit(1).scalar_subquery())
    if station_key is not None:
        query = query.where(stations.c.key == station_key)
    return {key: start for key, start in connection.execute(query) if start is not None}


def last_sensed(
    connection: Connection, station_key: int, start: datetime, end: datetime
) -> dict[Pollutant, datetime]:
    """For each pollutant, the newest hour in the range that had a reading of it, valid or not."""
    newest = (
        func.max(hourly.c.start).filter(or_(hourly.c[name].is_not(None), hourly.c.flags.contains(f"{name}:")))
        for name in POLLUTANTS
    )
    row = connection.execute(select(*newest).where(*_within(station_key, start, end))).one()
    return {pollutant: hour for pollutant, hour in zip(POLLUTANTS, row, strict=True) if hour is not None}


def checksum(connection: Connection, start: datetime, end: datetime) -> int:
    """Of the pollutant values of all stations in [start, end). It changes when one is added or corrected."""
    terms = (
        func.coalesce(cast(hourly.c[name] * 1000, BigInteger) + 1, 0) * (2 * index + 1)
        for index, name in enumerate(POLLUTANTS)
    )
    query = select(func.sum(reduce(add, terms))).where(hourly.c.start >= start, hourly.c.start < end)
    return int(connection.scalar(query) or 0)


def _within(station_key: Any, start: datetime, end: datetime) -> tuple[Any, ...]:
    return hourly.c.station_key == station_key, hourly.c.start >= start, hourly.c.start <= end - HOUR


def _flags_text(flags: Mapping[Quantity, Flag]) -> str | None:
    return " ".join(f"{quantity}:{flag}" for quantity, flag in flags.items()) if flags else None
