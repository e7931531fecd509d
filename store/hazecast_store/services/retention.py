"""Deleting the old raw readings of radio nodes, where the operator asks for it with `keep_raw_days`.

Their hourly values stay. They cannot be derived again, so they are frozen: nothing may clear them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from hazecast.errors import HazecastError
from hazecast.settings.model import Settings
from hazecast.times import DAY, EARLIEST, Period, hour_start, local_text
from hazecast_store.db.engine import Database
from hazecast_store.tables import (
    hourly_values,
    nodes,
    prunings,
    reading_compression,
    readings,
    recompute_queue,
)


def tidy_readings(database: Database, settings: Settings, now: datetime) -> int:
    """Compress old readings where possible, delete those past `keep_raw_days`, and return how many went."""
    with database.write() as connection:
        reading_compression.enable(connection)
    if settings.keep_raw_days is None:
        return 0
    before = hour_start(now - settings.keep_raw_days * DAY, settings.timezone)
    with database.write(lock="hourly") as connection:
        if recompute_queue.pending(connection, before, limit=1):
            # Some of those readings have yet to reach their hours, so they are kept until the next time.
            return 0
        radio_keys = [node.key for node in nodes.of_kind(connection, nodes.NodeKind.RADIO)]
        node_keys = readings.nodes_with_any(connection, radio_keys, EARLIEST, before)
        if not node_keys:
            return 0
        # The hours are frozen first, so that none is derived from what is left of its readings.
        prunings.add(connection, before)
    return _delete_readings(database, node_keys, Period(EARLIEST, before))


def _delete_readings(database: Database, node_keys: Collection[int], period: Period) -> int:
    counts: list[int] = []

    def steps(connection: Connection) -> Iterator[None]:
        for node_key in sorted(node_keys):
            for count in readings.delete_live(connection, node_key, period):
                counts.append(count)
                yield

    with database.connect() as connection:
        database.write_in_steps(connection, steps(connection))
    return sum(counts)


def frozen_periods(
    connection: Connection, station_keys: Collection[int] | None = None
) -> dict[int, list[Period]]:
    """Find when radio nodes whose readings are deleted stood at each station, by key and oldest first."""
    pruned_before = prunings.pruned_before(connection)
    if pruned_before is None:
        return {}
    by_station = defaultdict(list)
    for placement in prunings.radio_placements_before(connection, pruned_before, station_keys):
        end = min(placement.until or pruned_before, pruned_before)
        by_station[placement.station_key].append(Period(placement.since, end))
    return dict(by_station)


def overlapping(frozen: Iterable[Period], period: Period) -> list[Period]:
    """Select the frozen periods that reach into a period."""
    return [
        candidate for candidate in frozen if candidate.start < period.end and period.start < candidate.end
    ]


def clear_unfrozen_hours(connection: Connection, station_keys: Collection[int], period: Period) -> None:
    """Delete the hourly values of some stations in a period, except those that cannot be derived again."""
    never_frozen = set(station_keys)
    for station_key, all_frozen in frozen_periods(connection, station_keys).items():
        if frozen := overlapping(all_frozen, period):
            never_frozen.remove(station_key)
            _clear_around(connection, station_key, period, frozen)
    hourly_values.clear(connection, never_frozen, period.start, period.end)


@contextmanager
def keeping_frozen_hours(connection: Connection, zone: ZoneInfo) -> Iterator[None]:
    """Refuse a change of placements in the time whose readings are deleted, as it could not be undone.

    The error is raised when the block ends, so that the caller's transaction is rolled back.
    """
    frozen_before_change = frozen_periods(connection)
    yield
    frozen_after_change = frozen_periods(connection)
    none_lost = _contains(frozen_after_change, frozen_before_change)
    none_added = _contains(frozen_before_change, frozen_after_change)
    if none_lost and none_added:
        return
    if pruned_before := prunings.pruned_before(connection):
        raise HazecastError(
            f"Raw radio readings before {local_text(pruned_before, zone)} are deleted (keep_raw_days), so "
            "their hours cannot move to a station or from one. Let the change begin then or later, "
            "and declare wrong hours invalid with `hazecast flag set`."
        )


def _clear_around(connection: Connection, station_key: int, period: Period, frozen: list[Period]) -> None:
    """Delete a station's hours before, between and after its frozen periods, which come oldest first."""
    start = period.start
    for frozen_period in frozen:
        hourly_values.clear(connection, [station_key], start, frozen_period.start)
        start = max(start, frozen_period.end)
    hourly_values.clear(connection, [station_key], start, period.end)


def _contains(outer: Mapping[int, list[Period]], inner: Mapping[int, list[Period]]) -> bool:
    """Tell whether each inner period lies within one outer period of the same station."""
    for station_key, periods in inner.items():
        candidates = outer.get(station_key, ())
        for period in periods:
            if not any(around.start <= period.start and period.end <= around.end for around in candidates):
                return False
    return True
