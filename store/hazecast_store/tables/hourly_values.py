"""Hourly values of stations. They are derived from readings, and replaced whole."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from functools import lru_cache, reduce
from operator import add
from typing import Any

from sqlalchemy import (
    BigInteger,
    Connection,
    Integer,
    case,
    cast,
    delete,
    func,
    literal,
    literal_column,
    or_,
    select,
)

from hazecast.measurements.flags import SENTINELS, Basis, Flags
from hazecast.measurements.hourly_mean import Hour, Withheld
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS, POSSIBLE_RANGE, Pollutant, Quantity, Values
from hazecast.times import EARLIEST, HOUR, hours_between
from hazecast_store.db.bulk_insert import insert, insert_rows
from hazecast_store.db.column_types import from_cells, from_pairs, hours_since, to_cells, to_pairs
from hazecast_store.db.schema import hourly, readings, stations

_HAS_POLLUTANT = or_(*(hourly.c[pollutant].is_not(None) for pollutant in POLLUTANTS))
_DETAILS = ("flags", "withheld", "basis")
_SELECT = select(hourly.c.station_key, hourly.c.start, *(hourly.c[name] for name in (*_DETAILS, *AMBIENT)))
_REPLACE = "(station_key, start) DO UPDATE SET " + ", ".join(
    f"{name} = excluded.{name}" for name in (*_DETAILS, *AMBIENT)
)
# PostgreSQL takes 65,535 parameters in a statement, and SQLite half as many.
STARTS_PER_QUERY = 10_000
# A bit for each of POLLUTANTS, the first lowest. It reads what _basis_text writes, the usual texts first.
# It is text because SQLAlchemy would walk so large an expression at every query.
_REFERENCE_BITS = literal_column(
    f"CASE WHEN coalesce(basis, 'reference') = 'reference' THEN {2 ** len(POLLUTANTS) - 1} "
    "WHEN basis NOT LIKE '%reference%' THEN 0 ELSE "
    + " + ".join(
        f"CASE WHEN basis LIKE '% {name}:reference%' "
        f"OR basis LIKE 'reference%' AND basis NOT LIKE '% {name}:%' THEN {2**bit} ELSE 0 END"
        for bit, name in enumerate(POLLUTANTS)
    )
    + " END",
    Integer,
)


def clear(connection: Connection, station_keys: Collection[int], start: datetime, end: datetime) -> None:
    connection.execute(delete(hourly).where(*_within(station_keys, start, end)))


def add_hours(
    connection: Connection, hours: Mapping[tuple[int, datetime], Hour], *, replace: bool = False
) -> None:
    """By station and start."""
    rows = [
        (
            *place,
            to_pairs(hour.flags),
            *to_cells(hour.values, AMBIENT),
            json.dumps(hour.withheld) if hour.withheld else None,
            _basis_text(hour.basis),
        )
        for place, hour in hours.items()
        if hour.values or hour.flags
    ]
    insert_rows(connection, hourly, rows, _REPLACE if replace else "DO NOTHING")


def copy_whole_hours(
    connection: Connection, station_key: int, node_key: int, start: datetime, end: datetime
) -> bool:
    """For an imported reference whose every reading is one valid hour, so that there is nothing to average.

    If any reading in the range is not, this copies nothing and returns False.
    """
    time = readings.c.observed_at
    within = (readings.c.node_key == node_key, time >= start, time < end)
    unfit = or_(
        readings.c.interval_s != HOUR.seconds,
        readings.c.flags.is_not(None),
        *(~readings.c[name].between(*POSSIBLE_RANGE[name]) for name in AMBIENT),
        *(
            readings.c[name] == each
            for name in AMBIENT
            for each in SENTINELS
            if 0 < each < POSSIBLE_RANGE[name][1]
        ),
    )
    exceptions = func.count() - func.count(time.distinct()) + func.count().filter(unfit)
    if connection.scalar(select(exceptions).where(*within)):
        return False
    # An average gives north as 0.
    direction = case((readings.c.wind_direction == 360, 0.0), else_=readings.c.wind_direction)
    cells = (direction if name == "wind_direction" else readings.c[name] for name in AMBIENT)
    rows = select(literal(station_key), time, literal("reference"), *cells)
    statement = insert(connection, hourly).from_select(
        ["station_key", "start", "basis", *AMBIENT], rows.where(*within)
    )
    connection.execute(statement.on_conflict_do_nothing())
    return True


def between(
    connection: Connection, station_keys: Collection[int], start: datetime, end: datetime
) -> dict[int, dict[datetime, Hour]]:
    """By station, the hours that lie wholly in [start, end), oldest first."""
    found: dict[int, dict[datetime, Hour]] = defaultdict(dict)
    query = _SELECT.where(*_within(station_keys, start, end)).order_by(hourly.c.station_key, hourly.c.start)
    for key, hour_start, hour in _hours(connection, query):
        found[key][hour_start] = hour
    return found


def values_between(
    connection: Connection,
    station_keys: Collection[int],
    start: datetime,
    end: datetime,
    quantities: tuple[Quantity, ...],
) -> dict[int, dict[datetime, Values]]:
    """Like `between` for the valid values of some quantities, several times faster."""
    found: dict[int, dict[datetime, Values]] = defaultdict(dict)
    starts = hours_between(start, end)
    for key, hour, _, *cells in table(connection, station_keys, start, end, quantities) if quantities else ():
        found[key][starts[hour]] = from_cells(cells, quantities)
    return found


def at(connection: Connection, station_key: int, starts: Collection[datetime]) -> dict[datetime, Hour]:
    ordered, found = sorted(starts), dict[datetime, Hour]()
    for first in range(0, len(ordered), STARTS_PER_QUERY):
        some = ordered[first : first + STARTS_PER_QUERY]
        query = _SELECT.where(*_within([station_key], some[0], some[-1] + HOUR), hourly.c.start.in_(some))
        found |= {start: hour for _, start, hour in _hours(connection, query)}
    return found


def flagged(
    connection: Connection, station_keys: Collection[int], start: datetime, end: datetime
) -> Iterator[tuple[int, datetime, Hour]]:
    return _hours(connection, _SELECT.where(*_within(station_keys, start, end), hourly.c.flags.is_not(None)))


def table(
    connection: Connection,
    station_keys: Collection[int],
    start: datetime,
    end: datetime,
    quantities: Collection[Quantity] = AMBIENT,
) -> list[tuple[Any, ...]]:
    """For arrays: the station, the hours since `start`, _REFERENCE_BITS, then each quantity."""
    cells = (hourly.c[name] for name in quantities)
    query = select(
        hourly.c.station_key, hours_since(connection, hourly.c.start, start), _REFERENCE_BITS, *cells
    )
    # Straight from the driver: these need no conversion, and there may be millions.
    return list(connection.execute(query.where(*_within(station_keys, start, end))).cursor.fetchall())


def newest_flags(connection: Connection, start: datetime, end: datetime) -> dict[int, Flags]:
    """By station, those of its newest hour in the range."""
    query = select(hourly.c.station_key, hourly.c.flags).where(
        hourly.c.start >= start, hourly.c.start <= end - HOUR
    )
    return {key: from_pairs(flags) for key, flags in connection.execute(query.order_by(hourly.c.start))}


def newest_start(connection: Connection) -> datetime | None:
    newest: datetime | None = connection.scalar(select(func.max(hourly.c.start)))
    return newest


def first_start(connection: Connection, start: datetime, end: datetime) -> datetime | None:
    """Of any station."""
    query = select(hourly.c.start).where(hourly.c.start >= start, hourly.c.start < end)
    first: datetime | None = connection.scalar(query.order_by(hourly.c.start).limit(1))
    return first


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
    own = (
        hourly.c.station_key == stations.c.key,
        hourly.c.start.between(EARLIEST, until - HOUR),
        _HAS_POLLUTANT,
    )
    latest = select(hourly.c.start).where(*own).order_by(hourly.c.start.desc()).limit(1)
    query = select(stations.c.key, latest.scalar_subquery())
    if station_key is not None:
        query = query.where(stations.c.key == station_key)
    return {key: start for key, start in connection.execute(query) if start is not None}


def last_sensed(
    connection: Connection, station_keys: Collection[int], start: datetime, end: datetime
) -> dict[int, dict[Pollutant, datetime]]:
    """By station and pollutant, the newest hour in the range that had a reading of it, valid or not."""
    newest = (
        func.max(hourly.c.start).filter(or_(hourly.c[name].is_not(None), hourly.c.flags.contains(f"{name}:")))
        for name in POLLUTANTS
    )
    query = select(hourly.c.station_key, *newest).where(*_within(station_keys, start, end))
    return {
        key: {pollutant: hour for pollutant, hour in zip(POLLUTANTS, hours, strict=True) if hour is not None}
        for key, *hours in connection.execute(query.group_by(hourly.c.station_key))
    }


def checksum(connection: Connection, start: datetime, end: datetime) -> int:
    """Of the pollutant values of all stations in [start, end). It changes when one is added or corrected."""
    terms = (
        func.coalesce(cast(hourly.c[name] * 1000, BigInteger) + 1, 0) * (2 * index + 1)
        for index, name in enumerate(POLLUTANTS)
    )
    query = select(func.sum(reduce(add, terms))).where(hourly.c.start >= start, hourly.c.start < end)
    return int(connection.scalar(query) or 0)


def _within(station_keys: Collection[int], start: datetime, end: datetime) -> tuple[Any, ...]:
    return hourly.c.station_key.in_(station_keys), hourly.c.start >= start, hourly.c.start <= end - HOUR


def _hours(connection: Connection, query: Any) -> Iterator[tuple[int, datetime, Hour]]:
    for key, start, flags, withheld, basis, *cells in connection.execute(query).all():
        kept = {name: Withheld(*each) for name, each in json.loads(withheld).items()} if withheld else {}
        yield key, start, Hour(from_cells(cells, AMBIENT), from_pairs(flags), kept, _bases(basis))


def _basis_text(basis: Mapping[Quantity, Basis]) -> str | None:
    """The basis of the first quantity, then those that differ: "raw pm25:calibrated"."""
    usual = next(iter(basis.values()), None)
    others = to_pairs({name: each for name, each in basis.items() if each != usual})
    return f"{usual} {others}" if others else usual


@lru_cache(256)
def _bases(text: str | None) -> Mapping[Quantity, Basis]:
    """For every quantity, whether or not it has a value."""
    usual, _, others = (text or "").partition(" ")
    return from_pairs(" ".join(f"{name}:{usual}" for name in AMBIENT if usual)) | from_pairs(others)
